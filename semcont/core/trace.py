"""What came out of a run."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import with_config
from scipy.special import expit

from semcont.metrics.faithfulness import RIVALS, SHARES

# Letters of any script, but none of the ASCII signs that mean something in HTML, LaTeX or a spreadsheet.
_NAME = re.compile(r"(?![0-9_])[A-Za-z0-9_\x80-\U0010ffff]+")


@with_config(arbitrary_types_allowed=True)
@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Everything that scoring and drawing need, so that neither calls a model."""

    frames: np.ndarray  # (N, H, W, C) float32 in 0..1, as the model saw them before scaling
    thetas: np.ndarray
    log_odds: np.ndarray  # (N, K)
    maps: dict[str, np.ndarray]  # by explainer: (N, H, W), raw
    target: int
    labels: list[str] | None
    failures: dict[str, str]  # why an explainer has no maps
    warnings: list[str]
    # The rest is the record that run.json keeps.
    experiment: dict[str, Any]  # with every default written out
    axis: str
    changes_class: bool
    device: str
    versions: dict[str, str]
    fingerprints: dict[str, str]
    # The evidence for verdicts, by explainer, where it was gathered.
    repeats: dict[str, np.ndarray] = field(default_factory=dict)  # (R, H, W): the reference under other seeds
    deletion: dict[str, np.ndarray] = field(default_factory=dict)  # curves, for the controls too

    @property
    def probabilities(self) -> np.ndarray:
        return expit(self.log_odds)

    @property
    def deletion_frame(self) -> int:
        """The reference, unless the class that is explained is only arrived at: then there is nothing yet to hide."""
        fixed = self.experiment["settings"]["explain.target"] == "fixed"
        return len(self.frames) - 1 if self.changes_class and fixed and self.log_odds[0].argmax() != self.target else 0

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"class {index}"

    def checked(self) -> "Trace":
        """Itself, once it is sure that the parts belong together, as those from a file may not."""
        count, height, width, channels = self.frames.shape
        classes = self.log_odds.shape[1]
        arrays = (
            self.frames,
            self.thetas,
            self.log_odds,
            *self.maps.values(),
            *self.repeats.values(),
            *self.deletion.values(),
        )
        if not (
            count > 1
            and channels in (1, 3)
            and self.thetas.shape == (count,)
            and self.log_odds.shape == (count, classes)
            and 0 <= self.target < classes
            and (self.labels is None or len(self.labels) == classes)
            and all(maps.shape == (count, height, width) for maps in self.maps.values())
            and all(maps.size and maps.shape[1:] == (height, width) for maps in self.repeats.values())
            and all(curves.shape == (1 + RIVALS, len(SHARES)) for curves in self.deletion.values())
            and all(name.isprintable() and _NAME.fullmatch(name) for name in self.maps)
            and all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays)
        ):
            raise ValueError("its arrays do not fit together")
        return self

    def __repr__(self) -> str:
        return f"<Trace of {len(self.frames)} frames, explaining {self.label(self.target)} with {', '.join(self.maps)}>"
