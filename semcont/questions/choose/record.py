"""What answer.json and exhibits.json hold. They may be damaged or edited, so every value is checked on reading."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from semcont.core.drawing import Word
from semcont.core.request import RequestForMany
from semcont.engine.catalogue import catalogue
from semcont.store.record import Arguments, InMemory, Setting
from semcont.tasks.known import task_of
from semcont.verdict.label import Label
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.terms import Terms

FORMAT_VERSION = 1
Fault = Literal["jump", "fall_back", "faithful", "about_class", "repeatable", "noise", "untold", "error"]
TESTS = ("continuous", "faithful", "about_class", "repeatable")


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
    words: list[Word] = []  # of a sentence, in place of those two
    values: list[float] = []
    low: float
    high: float


class TrialResult(Part):
    """One explainer, with one choice of settings, on one series."""

    case: Case
    settings: dict[str, Setting]  # the explainer's
    trusted: bool | None
    label: Label | None = None  # None if a cheaper test had failed already
    tests: dict[str, bool | None] = {}
    fault: Fault | None = None  # the gravest, unless it is trusted
    words: str = ""  # on that fault
    gravity: float = 0  # among faults of its kind
    panels: list[Panel] = []  # the fault's witness, or else the input's map
    needed_float32: bool = False  # 16 bits made its maps jump
    seconds: float = 0
    seconds_per_input: float = 0


class Exhibits(Part):
    format_version: int = FORMAT_VERSION
    maps: list[TrialResult] = []  # the winner's
    witnesses: dict[str, TrialResult] = {}  # each explainer's worst


class Tally(Part):
    """How one choice of an explainer's settings has done."""

    settings: dict[str, Setting]
    tried: int  # series
    passed: int  # those on which it was trusted
    unknown: int  # those that told nothing
    pictures: int
    interval: tuple[float, float]  # for the share of such inputs on which it is trusted
    confirmed: tuple[int, int]  # passed and tried, of the series after those that picked it
    tests: dict[str, tuple[int, int]]  # passed, and decided


class Finding(Tally):
    """All that is known of an explainer. Its tally is that of the settings that `reason` speaks of."""

    title: str
    trusted: bool | None
    label: Label
    reason: str
    remedy: str | None  # only one that was tried, and worked
    seconds_per_input: float | None
    seconds_to_settle: float | None  # None once it is settled
    attempts: list[Tally]

    @property
    def trusted_as_given(self) -> bool:
        """With the settings that it was asked with, and no remedy. This is what a pipeline must require."""
        return bool(self.trusted) and self.remedy is None


class Asked(Arguments):
    shape = RequestForMany
    variations: list[str] | None = None
    seconds: float
    require: str | None = None


class Answer(Part, DrawsItself):
    """Which explainer to use. `semcont.save` writes it with its report."""

    format_version: int = FORMAT_VERSION
    use: str | None
    settings: dict[str, Setting]
    sentence: str
    firm: bool
    explainers: dict[str, Finding]
    leader: str | None  # the most promising, while none is trusted
    ties: list[str]  # trusted too, and not told apart from the winner
    variations: str  # in words
    series: list[Case]
    pictures: dict[str, str | InMemory]  # those of the series
    left_out: dict[str, str]
    notes: list[str]
    seconds: float
    trials: int
    request: Asked
    fingerprints: dict[str, str]
    versions: dict[str, str]
    weights: dict[str, str] = {}  # the SHA-256 of each of the user's files that hold them, by its name
    exhibits: Exhibits = Field(Exhibits(), exclude=True)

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
