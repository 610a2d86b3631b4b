"""The masks with which the judge asks a model about an input. No explainer ever sees them."""

from functools import lru_cache

import numpy as np
from scipy import ndimage
from scipy.special import expit

_CELLS = {1: 16, 2: 7}  # along each axis, by the number of axes
_SHARPNESS = 6  # of a mask's edge, per standard deviation of its noise
_FOR_THE_MEDIAN = 4096  # places, about


@lru_cache(maxsize=8)
def _enlarger(cells: int, places: int) -> np.ndarray:
    """Cubic interpolation, as a matrix."""
    cubic = [ndimage.zoom(one, places / cells, order=3, mode="nearest", grid_mode=True) for one in np.eye(cells)]
    return np.array(cubic, np.float32)


def smooth_masks(shape: tuple[int, ...], rng: np.random.Generator, count: int) -> np.ndarray:
    """(count, *shape), in 0..1. Each hides half of the places, in a few soft patches: speckle upsets a model."""
    cells = [min(places if shape[1:] else -(-places // 2), _CELLS.get(len(shape), 4)) for places in shape]
    noise = rng.standard_normal((count, *cells), np.float32)
    for coarse, fine in zip(cells, shape, strict=True):
        noise = np.tensordot(noise, _enlarger(coarse, fine), (1, 0))
    rows = noise.reshape(count, -1)
    rows -= np.median(rows[:, :: (rows.shape[1] // _FOR_THE_MEDIAN) | 1], axis=1, keepdims=True)
    rows *= _SHARPNESS
    return expit(rows, out=rows).reshape(count, *shape)
