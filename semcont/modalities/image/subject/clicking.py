"""What a click adds to the subject, or takes away: the stretch around it that looks the same."""

import numpy as np
from scipy import ndimage

from semcont.modalities.image.canvas import resize
from semcont.modalities.image.subject import outline

_DOT = 0.015  # of the side: this much around a click is as she says
_CRUMB = 0.2  # of the largest part
_LIKE_PATCH = 0.6  # a cosine
_LIKE_COLOUR = 20  # a distance in CIELAB, in which shading counts less


def corrected(
    picture: np.ndarray, mask: np.ndarray, on: np.ndarray, off: np.ndarray, features: np.ndarray | None
) -> np.ndarray:
    """Points are x and y in shares. Likeness goes by the patches' `features` or, without them, by colour."""
    points = np.concatenate([on, off])
    if not len(points):
        return mask
    size = np.array(mask.shape)
    pixels = np.minimum((points[:, ::-1] * size).astype(int), size - 1)
    says_on = np.arange(len(points)) < len(on)
    likeness = np.stack([_likeness(picture, features, *pixel) for pixel in pixels])
    rows, columns = np.indices(mask.shape)
    distances = np.stack([np.hypot(rows - row, columns - column) for row, column in pixels]) / np.sqrt(mask.size)
    # A pixel listens to the click that it is most like. Between equals, to the nearer.
    side_heard = says_on[(likeness - distances / 2).argmax(axis=0)]
    for number in np.argsort(says_on, kind="stable"):  # adding comes last, so that nothing added is taken for a crumb
        pixel, is_on, like, distance = pixels[number], says_on[number], likeness[number], distances[number]
        dot = (distance <= _DOT) & (says_on[distances.argmin(axis=0)] == is_on)
        stretches = ndimage.label(((like > 0) & (side_heard == is_on)) | dot)[0]
        stretch = (stretches == stretches[tuple(pixel)]) & (stretches > 0)
        if features is not None:
            stretch = outline.snapped(picture, stretch)
        stretch &= side_heard == is_on
        mask = mask | stretch | dot if is_on else _without(mask, stretch | dot)
    return mask


def _without(mask: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    """The thin rim and the crumbs that would be left around the stretch go too."""
    reach = max(1, round(_DOT * np.sqrt(mask.size)))
    left = mask & ~stretch
    is_near = ndimage.distance_transform_edt(~stretch) <= 3 * reach
    left = np.where(is_near, ndimage.binary_opening(left, iterations=reach, border_value=1) & left, left)
    parts, sizes = outline.parts(left)
    is_crumb = np.isin(np.arange(len(sizes)), parts[is_near]) & (sizes < _CRUMB * sizes.max())
    return left & ~is_crumb[parts]


def _likeness(picture: np.ndarray, features: np.ndarray | None, row: int, column: int) -> np.ndarray:
    """To the pixel there, which has 1. Above 0 is alike."""
    from skimage.color import rgb2lab

    height, width = picture.shape[:2]
    if features is None:
        colours = ndimage.median_filter(rgb2lab(picture) * (0.6, 1, 1), 3, axes=(0, 1))
        return 1 - np.linalg.norm(colours - colours[row, column], axis=-1) / _LIKE_COLOUR
    cosines = features @ features[row * features.shape[0] // height, column * features.shape[1] // width]
    return (resize(cosines, (height, width), "bilinear") - _LIKE_PATCH) / (1 - _LIKE_PATCH)
