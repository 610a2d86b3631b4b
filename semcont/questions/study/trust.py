"""What a study's series add up to for each explainer: its merit, and how often it is trusted."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import cast

from scipy import stats

from semcont.core.explainer import Perturbing
from semcont.engine.catalogue import known_explainers
from semcont.questions.study.results import Entry, Group, Results
from semcont.verdict.label import Label
from semcont.verdict.merit import Mark, mean_mark
from semcont.verdict.recommendation import Contender, Pick, pick
from semcont.verdict.trust import Evidence

_SERIES_NEEDED = 3  # that are steady, where the study has as many


@dataclass(frozen=True)
class Share:
    """A row of trust.csv."""

    explainer: str
    trusted: float | None  # of the series on which its trust could be told. None if there is none
    low: float | None  # the ends of a 95% interval
    high: float | None
    unknown: float  # of all `n` finished series
    n: int


def shares(results: Results, group: Group) -> list[Share]:
    """The most trusted first. Empty for a study that was saved without the tests of trust."""
    entries = [results.finished[row] for row in results.rows(group)]
    if not any(entry.trusted for entry in entries):
        return []
    return sorted((_share(name, entries) for name in results.explainers), key=lambda one: -(one.trusted or 0))


def _share(name: str, entries: list[Entry]) -> Share:
    told = [entry for entry in entries if entry.trusted.get(name) is not None]
    if not told:
        return Share(name, None, None, None, 1, len(entries))
    # Series from one input are not independent, so the interval (Jeffreys') counts only the inputs.
    share, inputs = fmean(bool(entry.trusted[name]) for entry in told), len({entry.reference for entry in told})
    low, high = stats.beta.interval(0.95, share * inputs + 0.5, (1 - share) * inputs + 0.5)
    low, high = (0 if share == 0 else float(low)), (1 if share == 1 else float(high))
    return Share(name, share, low, high, 1 - len(told) / len(entries), len(entries))


def contenders(results: Results, group: Group) -> list[Contender]:
    """Those that were marked, with a mark for each input."""
    entries = [results.finished[row] for row in results.rows(group)]
    by_input = defaultdict(list)
    for entry in entries:
        by_input[entry.reference].append(entry)

    def mark(name: str, series: list[Entry]) -> Mark:
        found = [entry.marks[name] for entry in series if name in entry.marks]
        return mean_mark(found) if found else Mark(None, None, [])

    def contender(name: str) -> Contender:
        evidence = Evidence(
            [mark(name, series) for series in by_input.values()],
            [cast(Label, entry.verdicts[name]) for entry in entries if name in entry.verdicts],
            [entry.agreements[name] for entry in entries if name in entry.agreements],
            min(_SERIES_NEEDED, len(entries)),
            results.terms,
        )
        kind, passes = known_explainers().get(name), max(entry.passes.get(name, 1) for entry in entries)
        return Contender(
            name, kind.title if kind else name, passes, evidence, bool(kind and issubclass(kind, Perturbing))
        )

    return [contender(name) for name in results.explainers if any(name in entry.marks for entry in entries)]


def choice(results: Results, group: Group) -> Pick[Contender] | None:
    return pick([one for one in contenders(results, group) if one.evidence.trusted])
