"""Which explainer to use: the best, or the quicker of two that cannot be told apart. One rule for every question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from semcont.verdict.advice import Profile
from semcont.verdict.merit import Mean
from semcont.verdict.trust import Evidence
from semcont.verdict.verdict import UNSEEN, Course, Verdict

TIE = 0.1  # a smaller lead in merit is none
_FOR_HIDING = 0.1  # of merit: what a method gains merely by hiding things, as the probes do
FREE = 10  # passes a map. Fewer are no quicker to anyone
_AS_QUICK, _MUCH_QUICKER = 2, 5  # factors
_NAMED = 2  # of many ties
_FOR_DEFAULTS = 0.03  # of merit: the gain that is worth a setting


@dataclass(eq=False)
class Contender:
    name: str
    title: str
    passes: float  # of the model, for one map
    evidence: Evidence  # its marks are on the same inputs as the others', as far as it has any
    hides: bool = False  # it works by hiding parts of the input
    is_as_given: bool = True  # no setting was chosen for it

    @property
    def cost(self) -> float:
        return max(FREE, self.passes)

    def lead_over(self, other: "Contender") -> Mean | None:
        """In merit, input by input."""
        count = min(len(self.evidence.marks), len(other.evidence.marks))
        leads = self.evidence.merits[:count] - other.evidence.merits[:count]
        return Mean.of(leads[~np.isnan(leads)], 2) if not np.isnan(leads).all() else None

    def margin_over(self, other: "Contender") -> float:
        """The lead that it needs."""
        return TIE + _FOR_HIDING * (self.hides and not other.hides)

    def beats(self, other: "Contender") -> bool:
        return (lead := self.lead_over(other)) is not None and lead.value > self.margin_over(other) and lead.low > 0

    def is_quicker_than(self, other: "Contender") -> bool:
        return _AS_QUICK * self.cost < other.cost


C = TypeVar("C", bound=Contender)


def _best(contenders: Sequence[C]) -> C:
    """Among equals, the first."""

    def standing(one: Contender) -> float:
        return round((one.evidence.merit or Mean(0, 0, 0)).value + _FOR_DEFAULTS * one.is_as_given, 3)

    return max(contenders, key=standing)


class Pick(NamedTuple, Generic[C]):
    winner: C
    ties: list[C]  # other explainers that nothing beats either
    quicker: C | None = None

    def quicker_among(self, trusted: Sequence[C]) -> C | None:
        """The best of those that are much quicker than the winner."""
        quicker = [one for one in trusted if _MUCH_QUICKER * one.cost <= self.winner.cost]
        return _best(quicker) if quicker else None


def pick(trusted: Sequence[C]) -> Pick[C] | None:
    if not trusted:
        return None
    unbeaten = [one for one in trusted if not any(other.beats(one) for other in trusted)] or trusted
    winner = _best([one for one in unbeaten if not any(other.is_quicker_than(one) for other in unbeaten)])
    found = Pick(winner, list({one.name: one for one in unbeaten if one.name != winner.name}.values()))
    return found._replace(quicker=found.quicker_among(trusted))


def among_the_trusted(found: Pick[C]) -> str:
    """The sentences on how the winner stands to the others, each after a space."""
    winner, ties, quicker = found
    words = ""
    if quicker:
        times = f"{winner.passes / quicker.passes:,.0f} times as quick"
        words += f" {quicker.title} is trusted too and about {times}, with a merit of {quicker.evidence.merit}."
    if ties:
        titles = [one.title for one in ties]
        named = _listed([*titles[:_NAMED], f"{len(titles) - _NAMED} more"] if len(titles) > _NAMED + 1 else titles)
        why = ", which take longer" if ties[1:] else ", which takes longer"
        words += (
            f" {winner.title} cannot be told apart from {named}{why if all(map(winner.is_quicker_than, ties)) else ''}."
        )
    return words


@dataclass(frozen=True)
class Recommendation:
    use: str | None = None
    sentence: str = ""


def conclude(
    verdicts: Mapping[str, Verdict], evidence: Mapping[str, Evidence], profiles: Mapping[str, Profile], course: Course
) -> Recommendation:
    """For a run. An explainer that has a profile and no verdict has not finished."""
    if course.unseen:
        return Recommendation(None, f"{UNSEEN}, so there is no verdict. {course.unseen}")
    trusted = [name for name, verdict in verdicts.items() if verdict.trusted]
    found = pick(
        [Contender(name, (one := profiles[name]).title, one.cost, evidence[name], one.hides) for name in trusted]
    )
    waiting = [one.title for name, one in profiles.items() if name not in verdicts]
    unfinished = f" {_listed(waiting)} {'have' if waiting[1:] else 'has'} not finished." if waiting else ""
    finding = f" {course.scene.finding}" if course.scene and course.scene.finding else ""
    if not found:
        words = f"No answer yet:{unfinished}" if waiting else _what_to_try(verdicts, profiles)
        return Recommendation(None, words + finding)
    winner, verdict = found.winner, verdicts[found.winner.name]
    label = f"{verdict.label} (borderline)" if verdict.borderline else verdict.label
    words = f"Use {winner.title} for this series: it is {label} and trusted, with a merit of {winner.evidence.merit}."
    return Recommendation(winner.name, words + among_the_trusted(found) + unfinished + finding)


def _what_to_try(verdicts: Mapping[str, Verdict], profiles: Mapping[str, Profile]) -> str:
    if not verdicts:
        return "No explainer has given maps."
    if not any(verdict.tests for verdict in verdicts.values()):
        return (
            "Trust is unknown, since its tests were not run on these maps; run the explainers in semcont to find out."
        )

    def faults(name: str) -> int:
        verdict = verdicts[name]
        return sum(test["passed"] is False for test in verdict.tests.values()) + (verdict.label == "not continuous")

    unknown = any(verdict.trusted is None for verdict in verdicts.values())
    opening = (
        "No explainer could be confirmed for this series" if unknown else "No explainer can be trusted on this series"
    )
    if curable := [name for name, verdict in verdicts.items() if verdict.remedy]:
        name = min(curable, key=faults)
        remedy = str(verdicts[name].remedy)
        return f"{opening}; for {profiles[name].title}, {remedy[0].lower()}{remedy[1:]}"
    return f"{opening}; let semcont choose among more explainers, on several inputs."


def _listed(titles: list[str]) -> str:
    return titles[0] if len(titles) == 1 else f"{', '.join(titles[:-1])} and {titles[-1]}"
