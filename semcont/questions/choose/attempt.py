"""How one explainer is doing, with one choice of its settings. docs/rules.md states the rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from math import floor, log
from typing import Any, Literal

import numpy as np

from semcont.core.explainer import Explainer
from semcont.questions.choose.record import TESTS, Fault, Tally, TrialResult
from semcont.verdict import shares

State = Literal["open", "trusted", "lost", "unconfirmed"]
BAR = 2 / 3  # of the series that tell anything
# Chances that it ends above the bar.
LIKELY = 0.9
_PICKED, _STILL_LIKELY, _LOST = 0.75, 0.7, 0.02
_FEWEST = 3  # series that it must fail, or that must tell nothing, before it is given up
_CONFIRMING = 3  # series, at least, where there are enough
_LEAST_PRICE, _BAND = 10, 1.5  # prices within such a factor count as one
_chance = lru_cache(maxsize=4096)(shares.chance_to_reach)


@dataclass(eq=False)
class Attempt:
    name: str
    given: Any  # its name, or the user's function
    explainer: Explainer
    settings: dict[str, Any]  # those that were chosen for it here
    trials: list[TrialResult] = field(default_factory=list)  # on the sample's first series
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
    def results(self) -> list[bool | None]:
        """None for a series that told nothing, as when the map moved less than its noise. It counts neither way."""
        return [False if trial.fault == "error" else trial.trusted for trial in self.trials]

    def chances(self, total: int) -> list[float]:
        """Before the first trial, and after each."""
        seen: Counter[bool | None] = Counter()
        found = [_chance(BAR, 0, 0, total)]
        for result in self.results:
            seen[result] += 1
            found.append(_chance(BAR, seen[True], seen[True] + seen[False], total - seen[None]))
        return found

    def confirming(self, inputs: Sequence[str]) -> list[bool]:
        """Its results after it was picked, on other inputs where there are any. `inputs` has each series' input."""
        total = len(inputs)
        promising = (tried for tried, chance in enumerate(self.chances(total)) if tried and chance >= _PICKED)
        picked = min(next(promising, total), total - _held_back(total))
        if picked and inputs[picked - 1] != inputs[-1]:
            picked = next(place for place in range(picked, total) if inputs[place] != inputs[picked - 1])
        return [result for result in self.results[picked:] if result is not None]

    def state(self, inputs: Sequence[str]) -> State:
        total, results = len(inputs), self.results
        chances, fresh = self.chances(total), self.confirming(inputs)
        is_over, is_untold = len(results) >= total, 2 * results.count(None) > len(results)
        if chances[-1] == 0 or (chances[-1] <= _LOST and results.count(False) >= _FEWEST):
            return "lost"
        if is_untold:
            return "lost" if is_over or results.count(None) >= _FEWEST else "open"
        enough = min(1, _held_back(total)) if is_over else _held_back(total)
        is_confirmed = len(fresh) >= enough and 2 * sum(fresh) >= len(fresh)
        if is_confirmed and max(chances) >= LIKELY and chances[-1] >= _STILL_LIKELY:
            return "trusted"
        return "unconfirmed" if is_over else "open"

    def faults(self) -> list[Fault]:
        """The commonest first."""
        return [fault for fault, _ in Counter(trial.fault for trial in self.trials).most_common() if fault]

    def worst(self) -> TrialResult | None:
        """Of those with its commonest fault. A failed test comes before one that could not decide."""
        failed = [trial for trial in self.trials if trial.trusted is False]
        trials = failed or [trial for trial in self.trials if trial.fault]
        counts = Counter(trial.fault for trial in trials)
        return max(trials, key=lambda trial: (counts[trial.fault], str(trial.fault), trial.gravity), default=None)

    def tally(self, inputs: Sequence[str]) -> Tally:
        by_input = defaultdict(list)
        for trial, result in zip(self.trials, self.results, strict=True):
            if result is not None:
                by_input[trial.case.picture].append(result)
        results = {test: [trial.tests.get(test) for trial in self.trials] for test in TESTS}
        fresh = self.confirming(inputs)
        return Tally(
            settings=self.settings,
            tried=len(self.trials),
            passed=self.results.count(True),
            unknown=self.results.count(None),
            pictures=len({trial.case.picture for trial in self.trials}),
            # Series from one input are not independent, so together they count as one trial.
            interval=shares.interval(sum(float(np.mean(one)) for one in by_input.values()), len(by_input)),
            confirmed=(sum(fresh), len(fresh)),
            tests={test: (found.count(True), len(found) - found.count(None)) for test, found in results.items()},
        )


def _held_back(total: int) -> int:
    return min(_CONFIRMING, total // 3)
