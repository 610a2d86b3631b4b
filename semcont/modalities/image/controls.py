"""Maps that never ask the model. Whatever they score can be had for nothing."""

import numpy as np
from scipy import ndimage


def edges(frame: np.ndarray, index: int) -> np.ndarray:
    grey = frame.mean(axis=-1, dtype=np.float64)
    return ndimage.gaussian_gradient_magnitude(grey, max(1, min(grey.shape) / 64), mode="nearest")


def random(frame: np.ndarray, index: int) -> np.ndarray:
    """Blobs, drawn anew for each frame."""
    grid = np.random.default_rng(index).random((8, 8))
    return ndimage.zoom(grid, np.divide(frame.shape[:2], 8), order=1, mode="nearest", grid_mode=True)


CONTROLS = {"control_edges": edges, "control_random": random}
