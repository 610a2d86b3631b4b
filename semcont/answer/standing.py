"""How one explainer is doing, with one choice of its settings. docs/choosing.md states the rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import floor, log
from typing import Any, Literal

import numpy as np

from semcont.answer.record import TESTS, Fault, Tally, Trial
from semcont.core.explainer import Explainer
from semcont.metrics import shares

State = Literal["open", "trusted", "lost", "unconfirmed"]
BAR = 2 / 3  # of the series
# Chances that it ends above the bar.
LIKELY = 0.9
_PICKED, _STILL_LIKELY, _LOST = 0.75, 0.7, 0.02
_FEWEST_FAILURES = 3
_CONFIRMING = 3  # series, at least, where there are enough
_LEAST_PRICE, _BAND = 10, 1.5  # prices within such a factor count as one
_chance = lru_cache(maxsize=4096)(shares.chance_to_reach)


@dataclass(eq=False)
class Attempt:
    name: str
    given: Any  # its name, or the user's function
    explainer: Explainer
    settings: dict[str, Any]  # those that were chosen for it here
    trials: list[Trial] = field(default_factory=list)  # on the deck's first cards
    seconds_per_input: float | None = None
    timed_passes: float = 0  # a function declares no cost, so its time is counted in passes

    @property
    def price(self) -> float:
        """In passes of the model. The clock has no say, so that a choice can be repeated."""
        return _LEAST_PRICE + self.timed_passes if callable(self.given) else max(_LEAST_PRICE, self.explainer.cost)

    @property
    def band(self) -> int:
        return floor(log(self.price / _LEAST_PRICE, _BAND))

    @property
    def passes(self) -> list[bool]:
        return [trial.trusted is True for trial in self.trials]

    def chances(self, total: int) -> list[float]:
        """Before the first trial, and after each."""
        return [_chance(BAR, int(passed), tried, total) for tried, passed in enumerate(np.cumsum([0, *self.passes]))]

    def confirming(self, pictures: Sequence[str]) -> list[bool]:
        """Its results after it was picked, on other pictures where there are any. `pictures` are the cards'."""
        total = len(pictures)
        promising = (tried for tried, chance in enumerate(self.chances(total)) if tried and chance >= _PICKED)
        picked = min(next(promising, total), total - _held_back(total))
        if picked and pictures[picked - 1] != pictures[-1]:
            picked = next(place for place in range(picked, total) if pictures[place] != pictures[picked - 1])
        return self.passes[picked:]

    def state(self, pictures: Sequence[str]) -> State:
        total = len(pictures)
        chances, fresh = self.chances(total), self.confirming(pictures)
        if chances[-1] == 0 or (chances[-1] <= _LOST and self.passes.count(False) >= _FEWEST_FAILURES):
            return "lost"
        is_over = len(self.trials) >= total
        is_confirmed = (is_over or len(fresh) >= _held_back(total)) and 2 * sum(fresh) >= len(fresh)
        if is_confirmed and max(chances) >= LIKELY and chances[-1] >= _STILL_LIKELY:
            return "trusted"
        return "unconfirmed" if is_over else "open"

    def faults(self) -> list[Fault]:
        """The commonest first."""
        return [fault for fault, _ in Counter(trial.fault for trial in self.trials).most_common() if fault]

    def worst(self) -> Trial | None:
        """Of those with its commonest fault. A failed test comes before one that could not decide."""
        failed = [trial for trial in self.trials if trial.trusted is False]
        trials = failed or [trial for trial in self.trials if trial.fault]
        counts = Counter(trial.fault for trial in trials)
        return max(trials, key=lambda trial: (counts[trial.fault], str(trial.fault), trial.gravity), default=None)

    def tally(self, pictures: Sequence[str]) -> Tally:
        by_picture = defaultdict(list)
        for trial in self.trials:
            by_picture[trial.case.picture].append(trial.trusted is True)
        results = {test: [trial.tests.get(test) for trial in self.trials] for test in TESTS}
        fresh = self.confirming(pictures)
        return Tally(
            settings=self.settings,
            tried=len(self.trials),
            passed=sum(self.passes),
            unknown=sum(trial.trusted is None for trial in self.trials),
            pictures=len(by_picture),
            # Series from one picture are not independent, so together they count as one trial.
            interval=shares.interval(sum(float(np.mean(one)) for one in by_picture.values()), len(by_picture)),
            confirmed=(sum(fresh), len(fresh)),
            tests={test: (found.count(True), len(found) - found.count(None)) for test, found in results.items()},
        )


def _held_back(total: int) -> int:
    return min(_CONFIRMING, total // 3)
