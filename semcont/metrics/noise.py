"""The error of a sampled map, from blocks of its own samples: the jackknife.

A map's wobble is how it moves when each block is left out in turn. It is kept at a few hundred places only, in units
of the map's range, which is enough for the error of any distance.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from semcont.metrics.distances import is_flat

BLOCKS = 8
PLACES = 512


@lru_cache(maxsize=8)
def _places(size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(size, min(size, PLACES), replace=False))


def sketch(values: np.ndarray) -> np.ndarray:
    """A map at those places."""
    return values.take(_places(values.size))


def wobble(whole: np.ndarray, without_each_block: Iterable[np.ndarray]) -> np.ndarray:
    """(BLOCKS, places)."""
    moves = np.array([sketch(replica) for replica in without_each_block]) - sketch(whole)
    return (0 * moves if is_flat(whole) else moves / np.ptp(whole)).astype(np.float32)
