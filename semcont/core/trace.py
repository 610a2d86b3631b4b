"""What came out of a run."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from semcont.core.digests import digest
from semcont.core.drawing import Drawing
from semcont.core.modality import Modality
from semcont.core.request import Request
from semcont.core.task import Target, Task
from semcont.verdict.findings import Findings
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.probes import shown
from semcont.verdict.recommendation import Recommendation
from semcont.verdict.subject import Scene
from semcont.verdict.terms import Terms
from semcont.verdict.trajectory import firsts
from semcont.verdict.verdict import Verdict

# Letters of any script, but none of the ASCII signs that mean something in HTML, LaTeX or a spreadsheet.
_NAME = re.compile(r"(?![0-9_])[A-Za-z0-9_\x80-\U0010ffff]+")


class Saved(NamedTuple):
    """What a run keeps that was judged by an earlier edition of the rules."""

    rule: int
    verdicts: dict[str, Verdict]  # the controls' too
    answer: Recommendation | None
    arrays: dict[str, np.ndarray]  # its evidence that today's rules do not read, by the names in trace.npz


@dataclass(frozen=True, eq=False, repr=False)
class Trace(DrawsItself):
    """Everything that scoring and drawing need, so that neither calls a model."""

    modality: Modality
    task: Task
    frames: np.ndarray  # N of them. Pictures are in float32, as the model saw them before scaling
    thetas: np.ndarray
    log_odds: np.ndarray  # (N, K). The task's scores: for a regression, its values
    maps: dict[str, np.ndarray]  # by explainer: N of them, raw
    target: int
    labels: list[str] | None
    failures: dict[str, str]  # why an explainer has no maps
    warnings: list[str]
    # The rest is the record that run.json keeps.
    request: Request  # with every default written out
    axis: str
    changes_class: bool
    device: str
    versions: dict[str, str]
    fingerprints: dict[str, str]
    # The evidence for verdicts, by explainer, where it was gathered.
    repeats: dict[str, np.ndarray] = field(default_factory=dict)  # the reference's map under other seeds
    findings: dict[str, Findings] = field(default_factory=dict)
    probes: np.ndarray | None = None  # as verdict/probes.py describes them
    by_edits: bool = False  # nothing lies between its frames
    saved: Saved | None = None
    unseen: str | None = None  # if the model cannot see the variation: what to try instead
    subject: np.ndarray | None = None  # if one thing in the scene was varied: its place on each frame's map
    # Where the model's targets have places.
    outlines: np.ndarray | None = None  # the target's, on each frame's map
    boxes: np.ndarray | None = None  # (N, K, 4): a detector's objects, as left, top, right, bottom in shares

    @cached_property
    def scene(self) -> Scene | None:
        kind = self.modality.variations.get(self.request.variation or "")
        if self.subject is None or not (kind and kind.story):
            return None
        # Of two classes, the names tell a state, such as "healthy", more often than a thing.
        classes = self.log_odds.shape[1]
        is_named = self.labels and (self.outlines is not None or (self.task.has_classes and classes > 2))
        seen = self.label(int(self.predicted[0])).split(", ")[0] if is_named else "subject"
        name = (self.modality.subject_name(self.request.settings) or seen).removeprefix("the ")
        return Scene(
            kind.story, f"the {name}", self.subject, self.label(self.target), self.outputs, self.terms, classes
        )

    @property
    def terms(self) -> Terms:
        return self.task.terms

    @property
    def shown(self) -> np.ndarray:
        """(N, K): the scores as probabilities, or in their own units."""
        return self.terms.shown(self.log_odds)

    @property
    def probabilities(self) -> np.ndarray:
        if self.task.shown_as != "probabilities":
            raise AttributeError(f"This model gives no probabilities. Its trace has `{self.task.shown_as}`.")
        return self.shown

    @property
    def values(self) -> np.ndarray | None:
        return self.shown if self.task.shown_as == "values" else None

    @property
    def outputs(self) -> np.ndarray:
        """What the model gives for the target on each frame: its probability, or its value."""
        return self.terms.shown(self.log_odds[:, self.target])

    @property
    def predicted(self) -> np.ndarray:
        """Each frame's class. Without classes, it is the target throughout."""
        return self.task.predicted(self.log_odds, self.target)

    @cached_property
    def distinct(self) -> np.ndarray:
        """For each frame: whether the model gets an input that no earlier frame gave it."""
        return np.arange(len(self.frames)) == 0 if self.unseen else firsts(map(digest, self.frames))

    @property
    def unfinished(self) -> list[str]:
        """The explainers that were asked for and have not ended, as in a run that was cancelled."""
        return [name for name in self.asked_for if name not in self.maps and name not in self.failures]

    @property
    def asked_for(self) -> list[str]:
        return [one["in_memory"] if isinstance(one, dict) else one for one in self.request.explainers]

    def explained(self, log_odds: np.ndarray) -> int:
        """The class that is explained on a frame with these scores."""
        follows = self.request.settings["explain.target"] == "predicted"
        return int(self.task.predicted(log_odds[None], self.target)[0]) if follows else self.target

    def explained_odds(self, numbers: Any) -> np.ndarray:
        """The explained class's log-odds on these frames."""
        return np.array([row[self.explained(row)] for row in self.log_odds[numbers]])

    def drawing(self, frame: np.ndarray, values: np.ndarray | None = None) -> Drawing:
        return self.modality.drawing(frame, values, self.frames[0], self.request.settings)

    def drawing_of(self, number: int, values: np.ndarray | None = None) -> Drawing:
        """A frame of the series, with the target outlined if that has a place."""
        return self.drawing(self.frames[number], values).around(
            None if self.outlines is None else self.outlines[number]
        )

    @property
    def first_drawing(self) -> Drawing:
        return self.drawing(self.frames[0])

    if not TYPE_CHECKING:  # or a type checker would pass any name

        def __getattr__(self, name: str) -> np.ndarray:
            """The modality's `axis_arrays`, such as the `words` of a sentence."""
            arrays = {} if name.startswith("_") else self.modality.axis_arrays(self.frames)
            return arrays[name] if name in arrays else object.__getattribute__(self, name)

    def noted(self, code: str) -> bool:
        return any(getattr(note, "code", None) == code for note in self.warnings)

    def label(self, target: Target | int) -> str:
        return self.task.label(self.labels, target, self.log_odds.shape[1])

    def checked(self) -> "Trace":
        """Raises ValueError unless the arrays fit together, as those from a file may not. Returns the trace."""
        count, shape = len(self.frames), self.modality.map_shape(self.frames[0])
        classes, places = self.log_odds.shape[1], (self.subject, self.outlines)
        arrays = (
            *([self.frames] if self.frames.dtype.names is None else []),
            *([] if self.probes is None else [self.probes]),
            self.thetas,
            self.log_odds,
            *self.maps.values(),
            *self.repeats.values(),
        )
        if not (
            count > 1
            and self.thetas.shape == (count,)
            and self.log_odds.shape == (count, classes)
            and (not self.by_edits if self.probes is None else self.probes.shape == (count, len(shown(shape))))
            and all(one is None or (one.shape, one.dtype) == ((count, *shape), bool) for one in places)
            and (self.boxes is None or self.boxes.shape == (count, classes, 4))
            and 0 <= self.target < classes
            and (self.labels is None or len(self.labels) == classes)
            and all(maps.shape == (count, *shape) for maps in self.maps.values())
            and all(maps.size and maps.shape[1:] == shape for maps in self.repeats.values())
            and all(found.fits(self.frames, self.log_odds, shape) for found in self.findings.values())
            and all(map(self._has_its_witnesses, self.maps))
            and all(name.isprintable() and _NAME.fullmatch(name) for name in self.maps)
            and all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays)
        ):
            raise ValueError("its arrays do not fit together")
        return self

    def _has_its_witnesses(self, name: str) -> bool:
        """Whether the steps that a saved verdict names lie between frames that are here."""
        verdict, added = self.saved and self.saved.verdicts.get(name), self.findings.get(name, Findings()).thetas
        thetas = {*self.thetas.tolist(), *([] if added is None else added.tolist())}
        return all(
            len(step["thetas"]) == 2 and set(step["thetas"]) <= thetas and 0 < step["frame"] <= len(self.frames)
            for step in ([*verdict.jumps, *verdict.excused] if verdict else ())
        )

    def __repr__(self) -> str:
        return f"<Trace of {len(self.frames)} frames, explaining {self.label(self.target)} with {', '.join(self.maps)}>"
