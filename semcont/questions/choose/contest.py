"""Which candidate leads so far, and which trials may yet change that. docs/trust.md states the rule."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from semcont.questions.choose.candidates import Candidate
from semcont.verdict.merit import PROBES, SPREAD
from semcont.verdict.recommendation import FREE, TIE, Pick, pick
from semcont.verdict.trust import BARS

ENOUGH = 6  # marks, to win
_MOST_INPUTS, _MOST_SERIES = 16, 8
_AFFORDABLE = 60  # passes a map, for a third series
_HOPE = 0.65  # the merit that is expected of an untried candidate. It counts as one input's
_MAPS_TO_MARK, _MAPS_IN_A_SERIES = 2, 12  # roughly


class Marking(NamedTuple):
    candidates: tuple[Candidate, ...]  # of one group
    number: int  # among the sample's inputs

    @property
    def passes(self) -> float:
        is_first = self.candidates[0].passes <= FREE
        return 2 * PROBES * is_first + _MAPS_TO_MARK * max(one.cost for one in self.candidates)


class Following(NamedTuple):
    candidate: Candidate
    number: int  # among the sample's series

    @property
    def passes(self) -> float:
        return _MAPS_IN_A_SERIES * (1 + self.candidate.passes)


Step = Marking | Following


class Contest:
    """The state after the trials so far. Nothing in it depends on the clock, but for the cost of a user's function."""

    def __init__(
        self, candidates: Sequence[Candidate], inputs: Sequence[str], series: int, required: str | None = None
    ) -> None:
        """`inputs` has the input of each mark that can be had, and `series` counts those."""
        self.distinct_inputs = len(set(inputs))
        self.candidates, self._required = sorted(candidates, key=lambda one: one.cost), required
        self._inputs, self._series = min(len(inputs), _MOST_INPUTS), min(series, _MOST_SERIES)
        self._enough = min(self._inputs, ENOUGH)
        for one in candidates:
            needed = max(1, min(self._series, 3 if one.passes <= _AFFORDABLE else 2))
            if needed != one.evidence.series_needed:
                one.evidence = replace(one.evidence, series_needed=needed)

    def is_clear(self, one: Candidate) -> bool:
        return len(one.marked) >= self._enough and bool(one.evidence.is_clear)

    def is_trusted(self, one: Candidate) -> bool:
        return self.is_clear(one) and bool(one.evidence.trusted)

    def is_out(self, one: Candidate) -> bool:
        """It is not trusted, or no further trial could tell."""
        evidence, (_, told) = one.evidence, one.evidence.steady_on
        if one.error or evidence.trusted is False:
            return True
        if not self.is_clear(one):
            return len(one.marked) >= self._inputs
        return not evidence.trusted and (len(one.trials) >= self._series or len(one.trials) - told > max(2, told))

    @cached_property
    def _standing(self) -> list[Candidate]:
        return [one for one in self.candidates if not self.is_out(one)]

    @cached_property
    def _leading(self) -> Pick[Candidate] | None:
        """As it would be if all were steady."""
        return pick(list(filter(self.is_clear, self._standing)))

    @property
    def leader(self) -> Candidate | None:
        return self._leading and self._leading.winner

    @cached_property
    def found(self) -> Pick[Candidate] | None:
        trusted = list(filter(self.is_trusted, self.candidates))
        found = self._leading if self.leader in trusted else pick(trusted)
        if not found:
            return None
        # One with few marks is never beaten beyond doubt, so it ties only if it is level.
        level = [one for one in self._standing if (lead := found.winner.lead_over(one)) and abs(lead.value) <= TIE]
        ties = {one.name: one for one in (*found.ties, *level) if one.name != found.winner.name}
        return Pick(found.winner, list(ties.values()), found.quicker_among(trusted))

    def best_of(self, name: str) -> Candidate:
        """The choice of settings that speaks for an explainer."""
        own = [one for one in self.candidates if one.name == name]
        if self.found and self.found.winner in own:
            return self.found.winner
        clear = [one for one in own if one in self._standing and self.is_clear(one)]
        if best := pick(list(filter(self.is_trusted, own)) or clear):
            return best.winner
        return max(own, key=lambda one: one.evidence.merit.value if one.evidence.merit else -1)

    def telling_settings(self, one: Candidate) -> dict[str, Any]:
        """Those that tell it from its explainer's other candidates. Empty if its name alone cannot mislead."""
        if one.is_as_given and one is self.best_of(one.name):
            return {}
        own, others = one.explainer.flat(), [other for other in self.candidates if other.name == one.name]
        keys = dict.fromkeys(key for other in others for key in other.settings)
        return {
            key: own[key]
            for key in keys
            if own[key] is not None and any(other.explainer.flat()[key] != own[key] for other in others)
        }

    def _so_far(self, one: Candidate) -> float:
        """Its merit as it would be on the leader's inputs. One that is hard for the leader is half as hard for it."""
        leader, merit = self.leader, one.evidence.merit
        if merit and leader and leader.evidence.merit and (lead := one.lead_over(leader)):
            return (merit.value + leader.evidence.merit.value + lead.value) / 2
        return merit.value if merit else 0

    def hope(self, one: Candidate) -> float:
        """The merit that it may well turn out to have. One lucky input does not make it high."""
        count, so_far = len(one.marked), self._so_far(one)
        return (_HOPE + count * so_far) / (count + 1) + SPREAD / 2 / (count + 1) ** 0.5

    def may_win(self, one: Candidate) -> bool:
        """Whether more marks may make it the leader."""
        leader, count = self.leader, len(one.marked)
        if one is leader or count >= self._inputs:
            return False
        if leader is None or leader.evidence.merit is None:
            return count < self._enough or self.hope(one) > (one.evidence.line or 0) + BARS["faithful"]
        to_beat, error = leader.evidence.merit.value, SPREAD / count**0.5
        if leader.is_quicker_than(one):
            # Nobody is dropped who seems to win, or by a hair once it has earned a second mark.
            shown = (one.evidence.merit.value if one.evidence.merit else 0) + (error / 2 if count > 1 else 0)
            return max(shown, self.hope(one)) > to_beat + one.margin_over(leader)
        if self.is_clear(one):
            return False
        if one.is_quicker_than(leader):  # it costs little to try, and needs only to draw level
            return self._so_far(one) + error > to_beat - leader.margin_over(one)
        return self.hope(one) > to_beat

    def is_given_up(self, one: Candidate) -> bool:
        """It is out or, with no leader to be behind, unlikely ever to clear the impostors."""
        return self.is_out(one) or bool(one.marked and not self.leader and not self.may_win(one))

    def _marks(self, one: Candidate, until: int) -> Iterator[Step]:
        """Others of its group come along at no cost."""
        done = len(one.marked)
        mates = tuple(mate for mate in self._standing if mate.group == one.group and len(mate.marked) == done)
        return (Marking(mates, number) for number in range(done, min(until, self._inputs)))

    def _to_settle(self, one: Candidate) -> Iterator[Step]:
        if self.is_out(one) or self.is_trusted(one):
            return
        if not self.is_clear(one):
            yield from self._marks(one, max(len(one.marked) + 1, self._enough))
        steady, told = one.evidence.steady_on
        done, missing = len(one.trials), one.evidence.series_needed + told - 2 * steady
        yield from (Following(one, number) for number in range(done, min(self._series, done + max(1, missing))))

    def steps(self) -> Iterator[Step]:
        """What is left before the answer is firm, as far as can be seen. The first is due, and may change the rest."""
        leader, standing = self.leader, self._standing
        for one in standing:
            if one.passes <= FREE:
                yield from self._marks(one, self._enough)
        for one in standing:
            if one.name == self._required and one.is_as_given:
                yield from self._to_settle(one)
        if leader and leader.passes <= FREE:  # so that there is an answer soon, and a true mark to beat
            yield from self._to_settle(leader)
        for one in standing:
            yield from self._marks(one, 1)
        for one in sorted((one for one in standing if one.marked and self.may_win(one)), key=self.hope, reverse=True):
            if leader:
                yield from self._marks(leader, len(one.marked))
            yield from self._marks(one, max(len(one.marked) + 1, 0 if leader else self._enough))
        if leader:
            yield from self._to_settle(leader)

    @cached_property
    def firm(self) -> bool:
        return next(self.steps(), None) is None

    def further_steps(self) -> Iterator[Step]:
        """Those, and then what would give every explainer a verdict."""
        best = map(self.best_of, dict.fromkeys(one.name for one in self.candidates))
        return chain(self.steps(), chain.from_iterable(map(self._to_settle, best)))
