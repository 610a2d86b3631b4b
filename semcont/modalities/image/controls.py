"""Maps that never ask the model, as baselines for the explainers' scores."""

import numpy as np
from scipy import ndimage

from semcont.modalities.planes import blobs


def edges(frame: np.ndarray, index: int) -> np.ndarray:
    grey = frame.mean(axis=-1, dtype=np.float64)
    return ndimage.gaussian_gradient_magnitude(grey, max(1, min(grey.shape) / 64), mode="nearest")


def random(frame: np.ndarray, index: int) -> np.ndarray:
    return blobs(frame.shape[:2], index)


CONTROLS = {"control_edges": edges, "control_random": random}
