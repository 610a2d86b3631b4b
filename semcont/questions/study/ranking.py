"""Which explainer scores higher, and which cannot be told apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from semcont.questions.study.bootstrap import intervals
from semcont.questions.study.results import Group, Measure, Results

MISS = 0.05


@dataclass(frozen=True)
class RankingRow:
    """A row of ranking.csv."""

    explainer: str
    rank: int | None  # by mean
    best_rank: int | None  # the ranks that the paired comparisons leave open
    worst_rank: int | None
    mean: float | None
    low: float | None
    high: float | None
    median: float | None
    n: int  # series with a score
    undefined: float  # the share without one


@dataclass(frozen=True)
class Pair:
    """A row of pairs.csv: the first less the second, over the series where both have a score."""

    first: str
    second: str
    difference: float | None
    low: float | None
    high: float | None
    n: int
    better: str | None  # None if they cannot be told apart


@dataclass(frozen=True)
class Ranking:
    rows: list[RankingRow]  # the best first
    pairs: list[Pair]

    def of(self, explainer: str) -> RankingRow:
        return next(row for row in self.rows if row.explainer == explainer)


def rank(results: Results, group: Group, measures: Sequence[Measure]) -> dict[Measure, Ranking]:
    """All measures are resampled together, which costs little more than one."""
    rows, names = results.rows(group), results.explainers
    scores = results.values[rows][:, [results.measures.index(measure) for measure in measures]]
    couples = list(combinations(range(len(names)), 2))
    differences = scores[..., [first for first, _ in couples]] - scores[..., [second for _, second in couples]]
    columns = np.concatenate([scores, differences], axis=-1)
    # A ranking claims all its comparisons at once, so they share the 5% (Bonferroni).
    miss = np.tile([MISS] * len(names) + [MISS / len(couples) for _ in couples], len(measures))
    references = np.unique([results.finished[row].reference for row in rows], return_inverse=True)[1]
    ends = intervals(columns.reshape(len(rows), -1), references, miss).reshape(2, len(measures), -1)

    rankings = {}
    for index, measure in enumerate(measures):
        found = list(zip(columns[:, index].T, ends[:, index].T, strict=True))
        pairs = [_pair(names[a], names[b], *one) for (a, b), one in zip(couples, found[len(names) :], strict=True)]
        unranked = [_row(name, *one) for name, one in zip(names, found, strict=False)]
        rankings[measure] = Ranking(_ranked(unranked, pairs), pairs)
    return rankings


def _summary(column: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, float | None, float | None, float | None]:
    defined = column[~np.isnan(column)]
    low, high = (None, None) if np.isnan(ends).any() else ends.tolist()
    return defined, float(defined.mean()) if defined.size else None, low, high


def _row(name: str, column: np.ndarray, ends: np.ndarray) -> RankingRow:
    defined, mean, low, high = _summary(column, ends)
    median = float(np.median(defined)) if defined.size else None
    return RankingRow(name, None, None, None, mean, low, high, median, defined.size, 1 - defined.size / column.size)


def _pair(first: str, second: str, column: np.ndarray, ends: np.ndarray) -> Pair:
    defined, mean, low, high = _summary(column, ends)
    better = first if ends[0] > 1e-9 else second if ends[1] < -1e-9 else None  # never by rounding alone
    return Pair(first, second, mean, low, high, defined.size, better)


def _ranked(rows: list[RankingRow], pairs: list[Pair]) -> list[RankingRow]:
    """An explainer with no score for most series gets no rank: its few good ones would flatter it."""
    means = {one.explainer: round(one.mean, 9) for one in rows if one.mean is not None and one.undefined <= 0.5}
    clear = [pair for pair in pairs if pair.better and {pair.first, pair.second} <= means.keys()]

    def placed(one: RankingRow) -> RankingRow:
        if (name := one.explainer) not in means:
            return one
        wins = [pair.better == name for pair in clear if name in (pair.first, pair.second)]
        place = 1 + len([mean for mean in means.values() if mean > means[name]])
        return replace(one, rank=place, best_rank=1 + wins.count(False), worst_rank=len(means) - wins.count(True))

    return sorted(map(placed, rows), key=lambda one: (one.rank is None, one.rank, one.undefined))
