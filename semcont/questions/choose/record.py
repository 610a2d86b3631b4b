"""What answer.json and exhibits.json hold. They may be damaged or edited, so every value is checked on reading."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from semcont.core.drawing import Drawing, Word, colour_span
from semcont.core.request import RequestForMany
from semcont.engine.catalogue import catalogue
from semcont.engine.signature import Signature
from semcont.store.record import Arguments, InMemory, Setting
from semcont.tasks.known import task_of
from semcont.verdict.label import Label
from semcont.verdict.merit import Mark
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.terms import Terms

FORMAT_VERSION = 1
# Only stored answers have the last two.
Fault = Literal["jump", "fall_back", "repeatable", "noise", "untold", "error", "faithful", "about_class"]


class Part(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Case(Part):
    """One series."""

    picture: str
    variation: str
    settings: dict[str, Setting]  # the variation's


class Panel(Part):
    """A frame and its map, small. The map's 256 greys span `low` to `high`."""

    caption: str
    frame: str = ""  # a JPEG, in base64
    map: str = ""  # a PNG, in base64
    seen: tuple[float, float, float, float] | None = None  # the part that the model gets, in shares
    outline: str = ""  # a PNG, in base64: where the target is, if it has a place
    words: list[Word] = []  # of a sentence, in place of those
    names: list[str] = []  # of a signal's channels, or a row's columns
    shown: list[str] = []  # for each of those, its range or its value
    changed: list[int] = []  # the columns that differ from the reference's
    marks: list[str] = []  # along a signal
    values: list[float] = []  # of words, or of columns
    low: float
    high: float

    @property
    def is_wide(self) -> bool:
        return bool(self.words or self.names)

    @classmethod
    def of(cls, drawing: Drawing, caption: str, span: tuple[float, float] | None = None) -> "Panel":
        low, high = span or colour_span(drawing)
        return cls(caption=caption, low=low, high=high, **drawing.packed(low, high))


class Marked(Part):
    """One candidate on one input."""

    mark: Mark | None = None
    error: str | None = None  # why it has none
    map: Panel | None = None
    pair: list[Panel] = []  # for the two classes of the input and another, side by side
    passes: float | None = None  # as many as its map took the time of, if it was timed


class TrialResult(Part):
    """One candidate on one series."""

    case: Case
    settings: dict[str, Setting]  # the explainer's
    trusted: bool | None  # as far as a series goes: it is steady and repeatable
    label: Label | None = None
    agreement: float | None = None  # between two seeds' maps
    on_subject: str | None = None  # what the map did, if one thing in the scene was varied
    fault: Fault | None = None  # the gravest, unless it is trusted
    words: str = ""  # on that fault
    gravity: float = 0  # among faults of its kind
    panels: list[Panel] = []  # the fault's witness


class Exhibits(Part):
    format_version: int = FORMAT_VERSION
    inputs: list[str] = []  # the first few
    marked: dict[str, list[Marked]] = {}  # each explainer's on those, as far as it came
    witnesses: dict[str, TrialResult] = {}  # each explainer's worst
    maps: list[TrialResult] = []  # the winner's, in an answer from before merit was measured


class Tally(Part):
    """How one choice of an explainer's settings has done."""

    settings: dict[str, Setting]
    merit: float | None = None
    merit_interval: tuple[float, float] | None = None
    fidelity: float | None = None
    specificity: float | None = None
    marked: int = 0  # how many marks those are the means of
    tried: int  # series
    passed: int  # those on which it was steady and repeatable
    unknown: int  # those that told nothing
    pictures: int  # that they were made from
    interval: tuple[float, float]  # for the share of such series on which it passes
    tests: dict[str, tuple[int, int]]  # how often it reached each test's bar, and how often that could be told


class Finding(Tally):
    """All that is known of an explainer. Its tally is that of the settings that `reason` speaks of."""

    title: str
    trusted: bool | None
    label: Label
    reason: str
    remedy: str | None  # only one that was tried, and worked
    seconds_per_input: float | None
    is_settled: bool = True  # more time would not change `trusted`
    attempts: list[Tally]

    @property
    def trusted_as_given(self) -> bool:
        """With the settings that it was asked with, and no remedy. This is what a pipeline must require."""
        return bool(self.trusted) and self.remedy is None


class Asked(Arguments):
    shape = RequestForMany
    variations: list[str] | None = None
    seconds: float | None = None
    require: str | None = None


class Objects:
    """No part of an answer's value: it is neither compared nor pickled."""

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Objects)

    def __reduce__(self) -> tuple[Any, ...]:
        return Objects, ()


class Answer(Part, DrawsItself):
    """Which explainer to use. `semcont.save` writes it with its report."""

    format_version: int = FORMAT_VERSION
    use: str | None
    settings: dict[str, Setting]
    sentence: str
    firm: bool
    explainers: dict[str, Finding]
    leader: str | None  # the most promising, while none is trusted
    ties: list[str]  # not told apart from the winner in merit
    tie_settings: dict[str, dict[str, Setting]] = {}  # which choice of its settings ties, where several competed
    quicker: str | None = None  # a much quicker explainer that is trusted too
    impostors: float | None = None  # the merit of the best map that ignores the model
    variations: str  # in words
    series: list[Case]
    on_subject: list[str] = []  # what the winner's map did on those that varied one thing in the scene
    pictures: dict[str, str | InMemory]  # those that were used
    left_out: dict[str, str]
    notes: list[str]
    seconds: float
    trials: int
    request: Asked
    fingerprints: dict[str, str]
    versions: dict[str, str]
    weights: dict[str, str] = {}  # the SHA-256 of each of the user's files that hold them, by its name
    signature: Signature | None = None
    exhibits: Exhibits = Field(Exhibits(), exclude=True)
    _objects: Objects = PrivateAttr(default_factory=Objects)

    @property
    def in_memory(self) -> dict[str, Any]:
        """The model and the explainers that were given as Python objects, for `explain`."""
        return self._objects.by_name

    @property
    def terms(self) -> Terms:
        return task_of(self.request.settings).terms

    @property
    def kind(self) -> str:
        return self.request.modality

    @property
    def noun(self) -> str:
        return catalogue(self.kind).modality.noun

    def __repr__(self) -> str:
        return f"<Answer: {self.sentence}>"

    def __str__(self) -> str:
        others = (f"{one.title}: {one.reason}" for name, one in self.explainers.items() if name != self.use)
        return "\n".join([self.sentence, *others])


def plain(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With lists and Python's numbers, where a program gave NumPy's."""
    return {key: np.asarray(value).tolist() for key, value in settings.items()}
