"""From a map on a coarse grid to one on the input."""

from functools import lru_cache

import numpy as np
from scipy import ndimage

from semcont.core.model import ROUNDING


@lru_cache(maxsize=8)
def _enlarger(cells: int, pixels: int) -> np.ndarray:
    """Linear interpolation as a matrix, which is much quicker than zooming every map."""
    return ndimage.zoom(np.eye(cells), (pixels / cells, 1), order=1, mode="nearest", grid_mode=True)


def enlarged(cells: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    if np.ptp(cells) <= ROUNDING * cells.max():
        return np.full(size, cells.max())
    return _enlarger(cells.shape[0], size[0]) @ cells @ _enlarger(cells.shape[1], size[1]).T
