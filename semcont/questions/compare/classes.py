"""Which output of the second model stands for which of the first, since retraining can reorder or add classes."""

from collections import Counter
from typing import NamedTuple

from semcont.core.model import Model
from semcont.core.tables import quoted
from semcont.core.task import Target
from semcont.models.labels.names import ClassNames


class Outputs(NamedTuple):
    labels: list[str] | None = None
    number: int | None = None  # None where the record does not say
    go_by_words: bool = False  # only each input's own labels are known, as of a transcript

    @classmethod
    def of(cls, model: Model) -> "Outputs":
        return cls(go_by_words=True) if model.task.has_own_targets else cls(model.labels, model.classes)


class Matching:
    """By name where both have names, and else by position. Whatever was assumed is in `note`."""

    def __init__(self, before: Outputs, after: Outputs, subject: str) -> None:
        self.by_words = before.go_by_words or after.go_by_words
        self.is_possible, self.note = True, ""
        self._places: dict[int, int] | None = None  # by position if None
        self.names: list[str] | None = None  # of the one model that has any, to lend to the other
        if self.by_words or (before.labels and before.labels == after.labels):
            return
        if before.labels and after.labels:
            self._by_name(before.labels, after.labels, subject)
        elif before.number and after.number and before.number != after.number:
            self.is_possible = False
            self.note = (
                f"The models have {before.number:,} and {after.number:,} outputs, and no names to match them by, so "
                "predictions and maps are not compared. Give each its labels."
            )
        elif before.number != 1:
            self.names = before.labels or after.labels
            lacking = "Only one model has" if before.labels or after.labels else "Neither model has"
            self.note = (
                f"{lacking} names for its outputs, so they are matched by position. If their order has changed, give "
                "each model its labels."
            )

    def _by_name(self, ours: list[str], theirs: list[str], subject: str) -> None:
        self._places = places = _places(ours, theirs)
        if not places:
            self.is_possible = False
            self.note = (
                f"No {subject} has the same name in both models, so predictions and maps are not compared. Give both "
                "the same names, as labels."
            )
            return
        words = [f"Each {subject} is matched by its name: {len(places):,} of them are in both models"]
        for which, names, used in (("first", ours, set(places)), ("second", theirs, set(places.values()))):
            if lone := [name for place, name in enumerate(names) if place not in used]:
                words.append(f"{len(lone):,} only in the {which}, such as {quoted(lone[0])}")
        self.note = "; ".join(words) + "."
        if loose := [(ours[one], theirs[other]) for one, other in places.items() if ours[one] != theirs[other]]:
            example = " and ".join(map(quoted, loose[0]))
            self.note += f" Of {len(loose):,} the names are alike but not the same, such as {example}."

    def place(self, output: int | None) -> int | None:
        """In the second model, of an output of the first."""
        if output is None or not self.is_possible:
            return None
        return output if self._places is None else self._places.get(output)

    def are_same(self, ours: Target, theirs: Target) -> bool:
        is_same_rival = theirs.against is None if ours.against is None else self._is(ours.against, theirs.against)
        return self._is(ours.output, theirs.output) and is_same_rival

    def _is(self, ours: int, theirs: int | None) -> bool:
        return theirs is not None and self.place(ours) == theirs


def _places(ours: list[str], theirs: list[str]) -> dict[int, int]:
    """Equal names first. Of the rest, a name that is spelled otherwise or is one of several synonyms, if only one."""
    places: dict[int, int] = {}
    first, second = ClassNames(ours, len(ours)), ClassNames(theirs, len(theirs))
    for name in set(ours) & set(theirs):  # a name that comes twice, as ImageNet's crane does, goes by its order
        places.update(zip(first.named(name), second.named(name), strict=False))
    taken = set(places.values())
    alike = {(one, other) for one, name in enumerate(ours) for other in second.named(name)}
    alike |= {(one, other) for other, name in enumerate(theirs) for one in first.named(name)}
    alike = {(one, other) for one, other in alike if one not in places and other not in taken}
    own, others = Counter(one for one, _ in alike), Counter(other for _, other in alike)
    places.update((one, other) for one, other in alike if own[one] == others[other] == 1)
    return dict(sorted(places.items()))
