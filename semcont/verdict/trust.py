"""Whether an explainer can be trusted, from its marks and its series. `run`, `study` and `choose` all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from typing_extensions import TypedDict

from semcont.verdict.label import FAVOURABLE, Label
from semcont.verdict.merit import Mark, Mean, impostor_merits
from semcont.verdict.terms import OF_CLASSES, Terms

# What each test's figure must reach: the lead in merit over impostors, the specificity, and the agreement of two seeds.
BARS = {"faithful": 0.1, "about_class": 0.2, "repeatable": 0.6}
_FEWEST_TO_FAIL = 3  # marks


class Test(TypedDict):
    passed: bool | None  # None where it could not be run, or could not decide
    value: float | None
    words: str  # what it found, with the figure that decided


def _untested(why: str) -> Test:
    return Test(passed=None, value=None, words=why)


@dataclass(frozen=True)
class Evidence:
    """All that is known of one explainer."""

    marks: Sequence[Mark] = ()
    labels: Sequence[Label] = ()  # one for each series
    agreements: Sequence[float] = ()  # between two seeds' maps, for each series where that was measured
    series_needed: int = 1
    terms: Terms = OF_CLASSES

    @cached_property
    def merits(self) -> np.ndarray:
        """For each mark, NaN where it told nothing."""
        return np.array([np.nan if mark.fidelity is None else mark.merit for mark in self.marks])

    @cached_property
    def _told(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.fidelity is not None]

    @cached_property
    def merit(self) -> Mean | None:
        return Mean.of([mark.merit for mark in self._told]) if self._told else None

    @property
    def fidelity(self) -> float | None:
        return float(np.mean([mark.fidelity or 0 for mark in self._told])) if self._told else None

    @cached_property
    def specificity(self) -> Mean | None:
        values = [mark.specificity for mark in self._told if mark.specificity is not None]
        return Mean.of(values) if values else None

    @property
    def line(self) -> float | None:
        """The merit that impostors reach."""
        return float(impostor_merits(self._told).mean()) if self._told else None

    @property
    def leads(self) -> np.ndarray:
        """Over the impostors, on each input that told anything."""
        return np.array([mark.merit for mark in self._told]) - impostor_merits(self._told)

    @cached_property
    def tests(self) -> dict[str, Test]:
        return {"faithful": self._faithful(), "about_class": self._about_class(), "repeatable": self._repeatable()}

    def _passes(self, figure: Mean, bar: float) -> bool | None:
        """It must reach the bar, and be above zero beyond doubt. It fails if its whole interval is under the bar."""
        if figure.value >= bar and figure.low > 0:
            return True
        return False if figure.high < bar and len(self._told) >= _FEWEST_TO_FAIL else None

    def _faithful(self) -> Test:
        if not self.marks:
            return _untested("it was not set against the model")
        if self.merit is None:
            return _untested(f"hiding parts of the input does not move the model's {self.terms.score}")
        lead, bar = Mean.of(self.leads, 2), BARS["faithful"]
        passed = self._passes(lead, bar)
        short = f"is not {bar} above" if lead.value > 0 else "does not exceed"
        stands = {True: "is clear of", False: short, None: "cannot be told from"}[passed]
        words = f"its merit of {self.merit.value:z.2f} {stands} the {self.line:.2f} of a map that ignores the model"
        return Test(passed=passed, value=lead.value, words=words)

    def _about_class(self) -> Test:
        if (figure := self.specificity) is None:
            return _untested(f"it could not be set against its map for {self.terms.rival}")
        passed = self._passes(figure, bar := BARS["about_class"])
        does = {True: "changes", False: "does not change", None: "is not shown to change"}[passed]
        words = f"its map {does} for {self.terms.rival} as the model does: specificity {figure}, where {bar} is needed"
        return Test(passed=passed, value=figure.value, words=words)

    def _repeatable(self) -> Test:
        if not len(self.agreements):
            return _untested("it was not run with another seed")
        value, bar = float(np.mean(self.agreements)), BARS["repeatable"]
        shown = np.floor(100 * value + 1e-9) / 100  # so that a failing figure is never rounded up to the bar
        words = f"its map correlates by {shown:z.2f} with another seed's, where {bar} is needed"
        return Test(passed=bool(value >= bar), value=value, words=words)

    @property
    def steady_on(self) -> tuple[int, int]:
        """How many series had a favourable label, and how many could tell."""
        return sum(label in FAVOURABLE for label in self.labels), sum(label != "cannot tell" for label in self.labels)

    @property
    def is_steady(self) -> bool | None:
        """True on two thirds of the series that could tell, and False on under half. A failure must be made up for."""
        steady, told = self.steady_on
        if steady >= self.series_needed + (told - steady) and 3 * steady >= 2 * told:
            return True
        return False if 2 * steady < told and told - steady >= min(2, self.series_needed) else None

    @property
    def is_clear(self) -> bool | None:
        """Whether it passes the two tests of its marks."""
        return _all_of([self.tests[name]["passed"] for name in ("faithful", "about_class")])

    @property
    def trusted(self) -> bool | None:
        return _all_of([self.is_steady, *(test["passed"] for test in self.tests.values())])

    @property
    def reason(self) -> str:
        """For `trusted`, as a clause: the tests that decided it."""
        if self.trusted:
            return f"{self.tests['faithful']['words']}, and it is about this {self.terms.subject} and repeatable"
        found = [test["words"] for test in self.tests.values() if test["passed"] is self.trusted]
        if self.is_steady is self.trusted:
            found.insert(0, self._steadiness())
        return "; ".join(dict.fromkeys(found))

    def _steadiness(self) -> str:
        steady, told = self.steady_on
        if not told:
            return "its continuity cannot be told" if self.labels else "its continuity was not tested"
        if len(self.labels) == 1 and not steady:
            return "similar inputs do not get similar maps"
        return f"it was steady on {steady} of {told} series"


def _all_of(outcomes: Sequence[bool | None]) -> bool | None:
    return False if False in outcomes else None if None in outcomes else True
