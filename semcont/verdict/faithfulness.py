"""Does hiding what a map marks lower the model's score? A map can be smooth and still mean nothing.

A deletion curve holds the target's log-odds as each of SHARES of the picture is hidden, the highest values first.
The map's own curve is row 0. The other rows are its rivals: the same map, moved elsewhere. Random pixels would be
no fair rival, since speckle upsets a model by itself.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache

import numpy as np
from scipy import ndimage

SHARES = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1])
RIVALS = 19
ENOUGH = 0.75  # of the rivals beaten


@lru_cache(maxsize=2)
def _among_equals(shape: tuple[int, ...]) -> tuple[np.ndarray, np.random.Generator]:
    """Equal values, as in a segment, go in patches, not in speckle or in reading order. Also what drew that order."""
    rng = np.random.default_rng(0)
    return ndimage.gaussian_filter(rng.random(shape), min(shape) / 16).ravel().argsort(kind="stable"), rng


def orders(values: np.ndarray) -> Iterator[np.ndarray]:
    """For a map and each of its rivals: the share of the input that is hidden before each place is."""
    places, drawn = _among_equals(values.shape)
    rng, own = deepcopy(drawn), np.empty(values.shape, np.float32)
    own.flat[places[np.argsort(-values.ravel()[places], kind="stable")]] = np.arange(values.size) / values.size
    yield own
    for _ in range(RIVALS):
        flipped = own[tuple(slice(None, None, rng.choice((1, -1))) for _ in own.shape)]
        shifts = rng.uniform(0.15, 0.85, own.ndim) * own.shape
        yield np.roll(flipped, shifts.astype(int), tuple(range(own.ndim)))


def beaten(curves: np.ndarray) -> float | None:
    """The share of rivals that leave the score higher than the map does. None if hiding changes nothing."""
    if np.ptp(curves) <= 1e-4 * max(1, np.abs(curves).max()):
        return None
    areas = np.trapezoid(curves, SHARES)
    return float(np.mean(areas[1:] > areas[0]))
