"""What came out of a run."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit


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

    @property
    def probabilities(self) -> np.ndarray:
        return expit(self.log_odds)

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"class {index}"

    def __repr__(self) -> str:
        return f"<Trace of {len(self.frames)} frames, explaining {self.label(self.target)} with {', '.join(self.maps)}>"
