"""On what share of a study's series each explainer is trusted."""

from dataclasses import dataclass

from scipy import stats

from semcont.questions.study.results import Group, Results


@dataclass(frozen=True)
class Share:
    """A row of trust.csv."""

    explainer: str
    trusted: float  # of the finished series; one where it failed, or where trust is unknown, does not count for it
    low: float  # the ends of a 95% interval
    high: float
    unknown: float
    n: int


def shares(results: Results, group: Group) -> list[Share]:
    """The most trusted first. Empty for a study that was saved without the tests of trust."""
    entries = [results.finished[row] for row in results.rows(group)]
    if not any(entry.trusted for entry in entries):
        return []
    # Series from one image are not independent, so the interval (Jeffreys') counts only the images.
    images = len({entry.reference for entry in entries})
    found = []
    for name in results.explainers:
        answers = [entry.trusted.get(name) for entry in entries]
        share = answers.count(True) / len(entries)
        low, high = stats.beta.interval(0.95, share * images + 0.5, (1 - share) * images + 0.5)
        low, high = (0 if share == 0 else float(low)), (1 if share == 1 else float(high))
        found.append(Share(name, share, low, high, answers.count(None) / len(entries), len(entries)))
    return sorted(found, key=lambda one: -one.trusted)
