"""All explainers side by side: which one wins so far, whether that is firm, and which is tried next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semcont.questions.choose.attempt import BAR, LIKELY, Attempt, State
from semcont.verdict import shares

_FUTURES = 400
_A_DOZEN = 12  # trials of the winner, before costlier explainers get time
_IN_A_ROW = 8  # trials, before another of the same price has its turn


@dataclass(frozen=True)
class Contest:
    """The state after the trials so far. Nothing in it depends on the clock, but for the price of a user's function."""

    attempts: Sequence[Attempt]  # each explainer's last. Among equals, the earlier wins
    inputs: Sequence[str]  # the input of each of the sample's series
    required: str | None = None

    @cached_property
    def states(self) -> dict[Attempt, State]:
        """The cheapest first."""
        return {one: one.state(self.inputs) for one in sorted(self.attempts, key=lambda one: one.band)}

    def _those(self, *states: State) -> list[Attempt]:
        return [one for one, state in self.states.items() if state in states]

    def chance(self, attempt: Attempt) -> float:
        return attempt.chances(len(self.inputs))[-1]

    @cached_property
    def unbeaten(self) -> list[Attempt]:
        """Trusted, and not clearly worse than another that is."""
        trusted = self._those("trusted")
        return [one for one in trusted if not any(_beats(other, one) for other in trusted)] or trusted

    @property
    def winner(self) -> Attempt | None:
        return self.unbeaten[0] if self.unbeaten else None

    @property
    def leader(self) -> Attempt | None:
        hopeful = [one for one in self._those("open") if one.results.count(True) > 2 * one.results.count(False)]
        return max(hopeful, key=self.chance, default=None)

    @property
    def ahead(self) -> list[Attempt]:
        """Those that would take the winner's place just by being trusted."""
        order = list(self.states)
        last = order.index(self.winner) if self.winner else len(order)
        return [one for one in order[:last] if self.states[one] == "open"]

    @cached_property
    def firm(self) -> bool:
        return not self.ahead and (self.winner is None or self._chance_to_stay(self.winner) >= LIKELY)

    def _chance_to_stay(self, winner: Attempt) -> float:
        """The share of simulated ends of the contest that have the same winner."""
        rng, total, running = np.random.default_rng(0), len(self.inputs), self._those("open", "trusted")
        ends = np.empty((_FUTURES, len(running), total), bool)
        told = np.ones((len(running), total), bool)
        for place, one in enumerate(running):
            results = one.results
            share = rng.beta(results.count(True) + 1, results.count(False) + 1, (_FUTURES, 1))
            ends[:, place] = rng.random((_FUTURES, total)) < share
            ends[:, place, : len(results)] = [result is True for result in results]
            told[place, : len(results)] = [result is not None for result in results]
        trusted = ends.sum(axis=2) >= [shares.needed(BAR, count) for count in told.sum(axis=1)]
        wins = ends.astype(np.float32) @ (told & ~ends).astype(np.float32).transpose(0, 2, 1)
        beaten = (shares.clearly_more(wins, wins.transpose(0, 2, 1)) & trusted[:, :, None]).any(axis=1)
        left = trusted & ~beaten
        return float(np.mean(left.any(axis=1) & (left.argmax(axis=1) == running.index(winner))))

    def next(self) -> Attempt | None:
        """What may change the answer comes first, then other open questions, then narrower intervals."""
        still_open = self._those("open")
        unfinished = [one for one in self._those("trusted") if len(one.trials) < len(self.inputs)]
        for group in (
            [one for one in still_open if one.name == self.required],
            self.ahead,
            [one for one in unfinished if one is self.winner and (not self.firm or len(one.trials) < _A_DOZEN)],
            still_open,
        ):
            if group:
                return min(group, key=lambda one: (one.band, len(one.trials) // _IN_A_ROW))
        return min(unfinished, key=lambda one: len(one.trials), default=None)


def _beats(first: Attempt, second: Attempt) -> bool:
    pairs = list(zip(first.results, second.results, strict=False))
    return bool(shares.clearly_more(pairs.count((True, False)), pairs.count((False, True))))
