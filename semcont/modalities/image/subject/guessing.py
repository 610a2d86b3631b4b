"""From a picture's patches to a rough subject: those that draw attention, and those that look like them."""

import numpy as np

from semcont.modalities.image.subject.network import Patches

_KINSHIP = 0.12  # of cosine, over which two patches become e times less alike
_SHARED = 0.8  # the part of a patch's score that comes from those like it
_TOO_ALIKE = 0.8  # the cosine between subject and background


def scores(patches: Patches) -> np.ndarray | None:
    """For each patch, about 1 on the subject and -1 off it. None if no part stands out from the rest."""
    from skimage.filters import threshold_otsu

    features = patches.features.reshape(patches.attention.size, -1).astype(np.float64)
    kin = np.exp((features @ features.T - 1) / _KINSHIP)
    np.fill_diagonal(kin, 0)
    kin /= kin.sum(axis=1, keepdims=True)
    spread = np.linalg.solve(np.eye(len(kin)) - _SHARED * kin, patches.attention.ravel())
    threshold = threshold_otsu(spread)
    inside = spread > threshold
    if not inside.any() or _cosine(features[inside].mean(axis=0), features[~inside].mean(axis=0)) > _TOO_ALIKE:
        return None
    gap = spread[inside].mean() - spread[~inside].mean()
    return (2 * (spread - threshold) / gap).reshape(patches.attention.shape).astype(np.float32)


def _cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / np.linalg.norm(one) / np.linalg.norm(other))
