"""The conclusion of a run: which explainer to use for this series."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, log

from semcont.verdict.advice import Profile
from semcont.verdict.verdict import UNSEEN, Course, Verdict


@dataclass(frozen=True)
class Recommendation:
    use: str | None = None
    sentence: str = ""


def conclude(verdicts: Mapping[str, Verdict], profiles: Mapping[str, Profile], course: Course) -> Recommendation:
    """An explainer that has a profile and no verdict has not finished."""
    if course.unseen:
        return Recommendation(None, f"{UNSEEN}, so there is no verdict. {course.unseen}")
    trusted = [name for name, verdict in verdicts.items() if verdict.trusted]
    waiting = [one.title for name, one in profiles.items() if name not in verdicts]
    unfinished = f"{_listed(waiting)} {'have' if waiting[1:] else 'has'} not finished." if waiting else ""
    if unfinished and not trusted:
        return Recommendation(None, f"No answer yet: {unfinished}")
    if not trusted:
        return Recommendation(None, _what_to_try(verdicts, profiles))

    def rank(name: str) -> tuple[bool, bool, int]:
        """A smaller lead than a label's would change with the seed, so among equals the cheapest wins."""
        verdict = verdicts[name]
        may_fail = bool({"not continuous", "cannot tell"} & set(verdict.between))
        return may_fail, verdict.label != "continuous", _band(profiles[name].cost)

    best, *others = sorted(trusted, key=rank)
    verdict = verdicts[best]
    label = f"{verdict.label} (borderline)" if verdict.borderline else verdict.label
    also = f"; {_listed([profiles[name].title for name in others])} can be trusted too" if others else ""
    virtues = f"{label}, faithful, about this {course.terms.subject} and repeatable"
    return Recommendation(
        best, f"Use {profiles[best].title} for this series: it is {virtues}{also}. {unfinished}".rstrip()
    )


def _band(cost: int) -> int:
    """The sample counts that the engine chooses from are in one band, since a seed may decide between them."""
    return ceil(log(max(cost, 1) / 1000, 3) - 1e-9)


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
    such_as = "" if "occlusion" in verdicts else ", such as Occlusion"
    return f"{opening}; try another explainer{such_as}, or another input."


def _listed(titles: list[str]) -> str:
    return titles[0] if len(titles) == 1 else f"{', '.join(titles[:-1])} and {titles[-1]}"
