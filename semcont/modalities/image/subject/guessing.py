"""From a picture's patches to a rough subject. Scores are above 0 on it, and None where there is none."""

import numpy as np
from scipy import ndimage

from semcont.modalities.image.subject.network import Patches

_KINSHIP = 0.12  # of cosine, over which two patches become e times less alike
_NEIGHBOURLY = 0.15  # a cosine that is added for patches that touch
_SHARED = 0.8  # the part of a patch's score that comes from those like it
_GENEROUS = 0.45  # of the way from background to subject. A part that is left out would stay as a ghost
_TOO_ALIKE = 0.8  # the cosine between subject and background
_HAS_PARTS = 0.28  # how much more alike touching patches are than distant ones. A texture is the same all over


def standing_out(patches: Patches) -> np.ndarray | None:
    """The patches that draw attention, and those that look like them, if they differ from the rest."""
    from skimage.filters import threshold_otsu

    features, distances = _in_a_row(patches)
    kin = np.exp((features @ features.T + _NEIGHBOURLY * (distances < 1.5)) / _KINSHIP)
    np.fill_diagonal(kin, 0)
    kin /= kin.sum(axis=1, keepdims=True)
    spread = np.linalg.solve(np.eye(len(kin)) - _SHARED * kin, patches.attention.ravel())
    inside = spread > threshold_otsu(spread)
    if not inside.any() or _direction(features[inside]) @ _direction(features[~inside]) > _TOO_ALIKE:
        return None
    # Attention skips a subject's dull parts, such as a foot. They still look more like it than like the rest.
    likeness = features @ (_direction(features[inside]) - _direction(features[~inside]))
    return (_around_zero(spread, inside) + _around_zero(likeness, inside)).reshape(patches.attention.shape)


def _around_zero(scores: np.ndarray, inside: np.ndarray) -> np.ndarray:
    on, off = scores[inside].mean(), scores[~inside].mean()
    return (scores - off) / (on - off) - _GENEROUS


def middle_of_a_close_up(patches: Patches) -> np.ndarray | None:
    """Of one thing that fills the picture, the patches that are more like its middle than its rim, such as a face."""
    features, distances = _in_a_row(patches)
    cosines = features @ features.T
    if cosines[(distances > 0) & (distances < 1.5)].mean() - cosines[distances > 8].mean() < _HAS_PARTS:
        return None
    rows, columns = (np.linspace(-1, 1, count) for count in patches.attention.shape)
    outward = np.hypot(rows[:, None], columns).ravel()
    scores = features @ (_direction(features[outward < 0.6]) - _direction(features[outward > 1]))
    return ndimage.gaussian_filter((scores - np.quantile(scores, 0.4)).reshape(patches.attention.shape), 1.5)


def _in_a_row(patches: Patches) -> tuple[np.ndarray, np.ndarray]:
    """Each patch's features, and the distance between any two in patches."""
    places = np.argwhere(np.ones(patches.attention.shape))
    features = patches.features.reshape(len(places), -1).astype(np.float64)
    return features, np.linalg.norm(places[:, None] - places, axis=-1)


def _direction(features: np.ndarray) -> np.ndarray:
    total = features.sum(axis=0)
    return total / np.linalg.norm(total)
