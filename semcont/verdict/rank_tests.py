"""Rank correlations, with p-values that hold for few frames and for ties."""

import math
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy import stats

MOST_EXACT = 10  # the work of counting doubles with each further frame
Ranks = tuple[int, ...]
# What pairing one rank of x with some ranks of y adds to a statistic, given the ranks of y that lower x took.
Gain = Callable[[int, list[int], list[int]], int]


def spearman(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    value, p_value = stats.spearmanr(x, y)
    first, second = _ranks(x), _ranks(y)
    if len(x) <= MOST_EXACT:
        return value, _exact(_products, first, second, int(first @ second))
    return value, max(p_value, _least_possible(first, second))


def kendall(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    value, p_value = stats.kendalltau(x, y)
    first, second = _ranks(x), _ranks(y)
    tied = min(len(set(first)), len(set(second))) < len(x)
    if tied and len(x) <= MOST_EXACT:  # without ties, scipy is exact itself
        agreement = np.sign(first[:, None] - first) * np.sign(second[:, None] - second)
        return value, _exact(_concordance, first, second, int(agreement.sum()) // 2)
    return value, max(p_value, _least_possible(first, second))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred on zero, and doubled so that the shared ranks of ties are whole numbers."""
    order = np.sort(values)
    below, above = order.searchsorted(values), len(values) - order.searchsorted(values, "right")
    return below - above


def _products(rank: int, chosen: list[int], _: list[int]) -> int:
    return rank * sum(chosen)


def _concordance(_: int, chosen: list[int], taken: list[int]) -> int:
    return sum(1 if new > old else -1 for new in chosen for old in taken if new != old)


def _exact(gain: Gain, first: np.ndarray, second: np.ndarray, observed: int) -> float:
    """The share of all pairings whose statistic lies at least as far from zero as the observed one."""
    values, counts = _pairings(gain, tuple(sorted(first.tolist())), tuple(sorted(second.tolist())))
    return counts[np.abs(values) >= abs(observed)].sum() / counts.sum()


@lru_cache(maxsize=1024)
def _pairings(gain: Gain, first: Ranks, second: Ranks) -> tuple[np.ndarray, np.ndarray]:
    """The values that a statistic can take, and how often. Partial pairings that used the same frames are merged."""
    reach = sum(rank**2 for rank in first + second) // 2
    values = np.arange(-reach, reach + 1)
    ways = {frozenset[int](): np.where(values == 0, 1, 0)}
    for rank, ties in Counter(first).items():
        longer: dict[frozenset[int], np.ndarray] = defaultdict(lambda: np.zeros_like(values))
        for used, counts in ways.items():
            taken = [second[index] for index in used]
            for chosen in combinations(set(range(len(second))) - used, ties):
                step = gain(rank, [second[index] for index in chosen], taken)
                longer[used.union(chosen)] += np.roll(counts, step)
        ways = longer
    (counts,) = ways.values()
    return values, counts


def _least_possible(first: np.ndarray, second: np.ndarray) -> float:
    """The chance of this very pairing or its mirror image. Approximations fall below it, down to 0 for equal ranks."""

    def log_orders(*columns: np.ndarray) -> float:
        return sum(math.lgamma(ties + 1) for ties in Counter(zip(*columns, strict=True)).values())

    chance = math.exp(log_orders(first) + log_orders(second) - log_orders(first, second) - math.lgamma(len(first) + 1))
    mirrored = first @ second != 0 and any(sorted(ranks) == sorted(-ranks) for ranks in (first, second))
    return max(2 * chance if mirrored else chance, sys.float_info.min)
