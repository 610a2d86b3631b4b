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


def impostors(frame: np.ndarray) -> list[np.ndarray]:
    """Edges, brightness and the middle: where a photographer puts the subject."""
    down, across = (np.linspace(-1, 1, length) for length in frame.shape[:2])
    middle = np.outer(np.exp(-3 * down**2), np.exp(-3 * across**2))
    return [edges(frame, 0), frame.mean(axis=-1, dtype=np.float64), middle]
