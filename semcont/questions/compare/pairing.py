"""Pairing two results by input, and finding what changed in each pair."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from semcont.core.errors import either
from semcont.questions.choose.record import Panel
from semcont.questions.compare.classes import Matching
from semcont.questions.compare.likeness import ALIKE, likeness
from semcont.questions.compare.record import Change, Reading, drawable
from semcont.questions.compare.result import Item, Result, differing

SHOWN = 300  # pairs that keep their pictures, at about 20 kB each
_OF_THE_SPREAD, _OF_THE_SIZE = 0.1, 0.05  # the least change of a value that counts
_FEWEST_FOR_A_SPREAD = 5  # values
Pair = tuple[Item, Item]


class Pairs(NamedTuple):
    both: list[Pair]
    only_before: list[str]
    only_after: list[str]


def paired(before: Sequence[Item], after: Sequence[Item]) -> Pairs:
    """Of several copies of one input, those with the same name go together."""
    partners: dict[int, int] = {}
    for key in (lambda one: (one.key, one.reading.name), lambda one: one.key):
        waiting, taken = defaultdict[object, deque[int]](deque), set(partners.values())
        for place, one in enumerate(after):
            if place not in taken:
                waiting[key(one)].append(place)
        for place, one in enumerate(before):
            if place not in partners and waiting[key(one)]:
                partners[place] = waiting[key(one)].popleft()
    taken = set(partners.values())
    return Pairs(
        [(before[ours], after[theirs]) for ours, theirs in sorted(partners.items())],
        [one.reading.name for place, one in enumerate(before) if place not in partners],
        [one.reading.name for place, one in enumerate(after) if place not in taken],
    )


class Changes:
    def __init__(self, before: Result, after: Result, pairs: Sequence[Pair]) -> None:
        self._before, self._after, self._pairs, self._terms = before, after, pairs, before.task.terms
        self.matching = Matching(before.outputs, after.outputs, self._terms.subject)
        self._goes_by_label = before.task.has_classes or self.matching.by_words
        self._least, self._why_so_much = _least_change([one.reading.score for one, _ in pairs])

    def rules(self) -> list[str]:
        subject = self._terms.subject
        if self._goes_by_label:
            prediction = f"A prediction has changed if the likeliest {subject} is another."
        else:
            least = f"{self._terms.text(self._least)}, which is {self._why_so_much}"
            prediction = f"A prediction has changed if the {subject} moved by more than {least}."
        maps = (
            f"Maps are compared only for the same {subject}, explainer and settings, and where both models see the "
            f"input. One has changed if the correlation of the two, their likeness, is below {ALIKE}."
        )
        return [prediction, maps] if any(one.panel for one, _ in self._pairs) else [prediction]

    def ranked(self) -> list[Change]:
        """The most changed first. Only those at the top keep their pictures."""
        found = sorted(((self._change(*pair), pair) for pair in self._pairs), key=lambda one: self._rank(one[0]))
        for change, (ours, theirs) in found[:SHOWN]:
            change.before.panel, change.after.panel = _panel(ours), _panel(theirs)
        return [change for change, _ in found]

    def _change(self, ours: Item, theirs: Item) -> Change:
        alike, reason = self._likeness(ours, theirs)
        return Change(
            before=self._named(ours),
            after=self._named(theirs),
            prediction_changed=self._prediction_changed(ours, theirs),
            map_changed=None if alike is None else alike < ALIKE,
            likeness=alike,
            reason=reason,
        )

    def _named(self, item: Item) -> Reading:
        """Else one class would go by a name before, and by a number after."""
        names, said = self.matching.names or [], {"label": item.predicted, "explained": item.target}
        outputs = (item.predicted, *((item.target.output, item.target.against) if item.target else ()))
        if not names or not all(0 <= one < len(names) for one in outputs if one is not None):
            return item.reading
        label = self._before.task.label
        return item.reading.model_copy(
            update={key: label(names, one, 2) for key, one in said.items() if one is not None}
        )

    def _prediction_changed(self, ours: Item, theirs: Item) -> bool | None:
        first, second = ours.reading, theirs.reading
        if first.label is None or second.label is None or not self.matching.is_possible:
            return None
        if self.matching.by_words:
            return first.label != second.label
        is_same_output = self.matching.place(ours.predicted) == theirs.predicted
        if self._goes_by_label:
            return not is_same_output
        if not is_same_output or first.score is None or second.score is None:
            return None
        return abs(second.score - first.score) > self._least

    def _likeness(self, ours: Item, theirs: Item) -> tuple[float | None, str]:
        """Or why there is none."""
        first, second = ours.reading, theirs.reading
        if not (ours.target and theirs.target and first.explainer and second.explainer):
            return None, "The records hold no maps of it."
        if not self.matching.is_possible:
            return None, "The models' outputs cannot be matched."
        by_words = self.matching.by_words
        if not (
            first.explained == second.explained if by_words else self.matching.are_same(ours.target, theirs.target)
        ):
            return None, f"Each map is for another {self._terms.subject}."
        if first.explainer != second.explainer:
            titles = f"{self._before.title(first.explainer)} and {self._after.title(second.explainer)}"
            return None, f"The maps are by different explainers, {titles}."
        if keys := differing(self._before, self._after, first.explainer):
            return None, f"The maps differ in {either(keys, 'and')}."
        before, after = _panel(ours), _panel(theirs)
        if not (before and after):
            return None, "A map's file is missing, or damaged."
        if (alike := likeness(before, after, first.is_signed and second.is_signed)) is None:
            return None, "The two models do not get the same view of it."
        return round(alike, 4), ""

    def _rank(self, change: Change) -> tuple[float, ...]:
        """Changed predictions, the surest or the largest first; changed maps; changed checks; the rest."""
        ours, theirs = change.before.score or 0, change.after.score or 0
        if change.prediction_changed:
            return 0, -(min(ours, theirs) if self._goes_by_label else abs(theirs - ours))
        place = 1 if change.map_changed else 2 if change.before.trusted != change.after.trusted else 3
        return place, 1 if change.likeness is None else change.likeness


def _least_change(scores: Sequence[float | None]) -> tuple[float, str]:
    """A value has no unit that semcont knows, so her inputs give the scale."""
    values = np.array([one for one in scores if one is not None] or [0])
    size = float(np.abs(values).mean())
    if len(values) >= _FEWEST_FOR_A_SPREAD and values.std() > 1e-3 * size:
        return _OF_THE_SPREAD * float(
            values.std()
        ), f"{_OF_THE_SPREAD:.0%} of the first model's standard deviation here"
    return _OF_THE_SIZE * size, f"{_OF_THE_SIZE:.0%} of the first model's mean size here"


def _panel(item: Item) -> Panel | None:
    try:
        return drawable(item.panel()) if item.panel else None
    except (ValueError, KeyError):
        return None
