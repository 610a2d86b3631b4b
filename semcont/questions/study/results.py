"""What came out of a study: a few facts and a number per measure for each series."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, Self, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from semcont.core.request import Request
from semcont.questions.study.exhibits import Exhibits
from semcont.questions.study.plan import Member, request_for
from semcont.questions.study.truth import CASES
from semcont.store.migrations import study_entry
from semcont.store.record import Arguments, InMemory
from semcont.tasks.known import task_of
from semcont.verdict.label import Label
from semcont.verdict.merit import Mark
from semcont.verdict.terms import Terms

ALL = "all"


class Measure(NamedTuple):
    driver: str
    distance: str
    correlation: str


class Group(NamedTuple):
    variation: str = ALL
    case: str = ALL


@dataclass(frozen=True, slots=True)
class Entry(Member):
    """A series in study.json. One with neither a target nor an error has not been run yet."""

    source: str | InMemory
    error: str | None = None
    target: int | None = None
    predicted: int | None = None  # in the last frame
    confidence: tuple[float, float] | None = None  # in the target, in the first frame and the last
    values: tuple[float, float] | None = None  # a regression's, in place of those two
    truth: int | None = None
    case: str | None = None
    changes_class: bool = False
    verdicts: dict[str, str] = field(default_factory=dict)
    trusted: dict[str, bool | None] = field(default_factory=dict)  # the first release had none
    marks: dict[str, Mark] = field(default_factory=dict)
    agreements: dict[str, float] = field(default_factory=dict)  # between two seeds' maps
    passes: dict[str, int] = field(default_factory=dict)  # for one map
    samples: dict[str, int] = field(default_factory=dict)  # for one map, of the explainers that draw any
    frames: int | None = None
    bisected: bool = False
    edges: dict[str, float | None] = field(default_factory=dict)  # by driver: the control's Kendall on MSD
    failures: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    device: str | None = None


class Options(Arguments):
    explainers: list[str | InMemory]


class StudyRecord(BaseModel):
    """What study.json must hold. It may be damaged or edited, so every value is checked before it is used."""

    model_config = ConfigDict(allow_inf_nan=False)

    options: Options
    labels: list[str] | None
    positive: int | None
    notes: list[str]
    versions: dict[str, str] = {}
    fingerprints: dict[str, str] = {}
    series: list[Annotated[Entry, BeforeValidator(study_entry)]]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if len({entry.name for entry in self.series}) < len(self.series):
            raise ValueError("two series have one name")
        counts = {len(mark.impostors) for entry in self.series for mark in entry.marks.values()}
        if len(counts) > 1 or 0 in counts:
            raise ValueError("its marks do not fit together")
        self._check_class(self.positive)
        for entry in self.series:
            for index in (entry.target, entry.predicted, entry.truth):
                self._check_class(index)
            if entry.error and entry.target is not None:
                raise ValueError(f"{entry.name} has both a result and an error")
            if entry.case not in (None, *CASES) or not set(entry.verdicts.values()) <= set(get_args(Label)):
                raise ValueError(f"{entry.name} has an unknown case or verdict")
        return self

    def _check_class(self, index: int | None) -> None:
        if index is not None and (index < 0 or (self.labels and index >= len(self.labels))):
            raise ValueError(f"there is no class {index}")


@dataclass(frozen=True)
class Results:
    options: Request
    labels: list[str] | None
    positive: int | None  # the class that "positive" means; None if it is each series' target
    notes: list[str]
    finished: list[Entry]
    failed: list[Entry]
    pending: int
    explainers: list[str]  # those that were asked for, and any whose maps came with a series
    measures: list[Measure]
    values: np.ndarray  # (finished series, measures, explainers), NaN where undefined
    versions: dict[str, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    exhibits: Exhibits = field(default_factory=Exhibits)
    # What saving it elsewhere needs besides.
    series: Sequence[Entry] = ()  # finished or not
    series_csv: bytes = b""  # compressed

    @property
    def lead(self) -> Measure:
        changes_class = all(entry.changes_class for entry in self.finished)
        return Measure("confidence" if changes_class else "theta", "msd", "kendall")

    @property
    def terms(self) -> Terms:
        return task_of(self.options.settings).terms

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"class {index}"

    def request(self, entry: Entry) -> Request:
        return request_for(self.options, entry)

    def variations(self) -> list[Group]:
        return [Group(variation=name) for name in dict.fromkeys(entry.variation for entry in self.finished) if name]

    def cases(self) -> list[Group]:
        return [Group(case=case) for case in CASES if any(entry.case == case for entry in self.finished)]

    def groups(self) -> list[Group]:
        variations = self.variations()
        return [Group(), *(variations if len(variations) > 1 else ()), *self.cases()]

    def rows(self, group: Group) -> list[int]:
        return [
            row
            for row, entry in enumerate(self.finished)
            if group.variation in (ALL, entry.variation) and group.case in (ALL, entry.case)
        ]

    def scores(self, group: Group, measure: Measure, explainer: str) -> list[tuple[Entry, float]]:
        """The defined scores, the worst first."""
        column = self.values[:, self.measures.index(measure), self.explainers.index(explainer)]
        defined = [(self.finished[row], float(column[row])) for row in self.rows(group) if not np.isnan(column[row])]
        return sorted(defined, key=lambda pair: pair[1])

    def verdicts(self, group: Group, explainer: str) -> Counter[str]:
        found = (self.finished[row].verdicts.get(explainer) for row in self.rows(group))
        return Counter(label for label in found if label)
