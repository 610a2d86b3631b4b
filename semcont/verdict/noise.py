"""The error of a sampled map, from blocks of its own samples: the jackknife.

A map's jackknife is how it moves when each block is left out in turn. It is kept at a few hundred places only, in units
of the map's range, which is enough for the error of any distance.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from semcont.verdict.distances import is_flat, normalise

BLOCKS = 8
PLACES = 512


@lru_cache(maxsize=8)
def _places(size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(size, min(size, PLACES), replace=False))


def sketch(values: np.ndarray) -> np.ndarray:
    """A map at those places."""
    return values.take(_places(values.size))


def jackknife(whole: np.ndarray, without_each_block: Iterable[np.ndarray]) -> np.ndarray:
    """(BLOCKS, places)."""
    moves = np.array([sketch(replica) for replica in without_each_block]) - sketch(whole)
    return (0 * moves if is_flat(whole) else moves / np.ptp(whole)).astype(np.float32)


def replicas(whole: np.ndarray, moves: np.ndarray, normalisation: str) -> np.ndarray:
    """(BLOCKS, places): the map without each block, normalised as a map is."""
    return np.array(
        [normalise(sketch(whole) + np.ptp(whole) * move.astype(np.float64), normalisation) for move in moves]
    )


def variance(values: np.ndarray) -> np.ndarray:
    """The sampling variance of any figure, from its values without each block along the first axis."""
    return (len(values) - 1) * values.var(axis=0)


def agreement(whole: np.ndarray, moves: np.ndarray) -> float:
    """How well the map would correlate with that of another seed. An even shift is no noise in a map."""
    if is_flat(whole):
        return 1.0
    uneven = moves - moves.mean(axis=1, keepdims=True)
    return max(0.0, 1 - float(variance(uneven.astype(np.float64)).mean() / normalise(whole).var()))
