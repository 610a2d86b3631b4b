"""Two pictures squeezed into one frame, to see whether each one's class is found on its own side."""

import numpy as np

from semcont.modalities.image.canvas import resize


def side_by_side(first: np.ndarray, second: np.ndarray, layout: int) -> tuple[np.ndarray, np.ndarray]:
    """The frame, and where the first lies in it: left, above, right and below in turn, so that no mirroring hides."""
    if second.shape != first.shape:
        second = np.stack([resize(plane, first.shape[:2], "bilinear") for plane in np.moveaxis(second, -1, 0)], -1)
    axis, is_swapped = 1 - layout % 2, layout // 2 % 2 == 1
    both = np.concatenate([second, first] if is_swapped else [first, second], axis)
    even, odd = (both.take(range(start, both.shape[axis], 2), axis) for start in (0, 1))
    is_before = np.indices(first.shape[:2])[axis] < first.shape[axis] / 2
    return (even + odd) / 2, is_before != is_swapped
