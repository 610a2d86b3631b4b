"""Which frames of a series to show."""

from collections.abc import Collection

import numpy as np


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced frame numbers, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def picked(count: int, most: int, jumps: Collection[int], among: Collection[int] = ()) -> list[int]:
    """Both ends, both sides of each jump, and as many others as fit, spread over the widest gaps."""
    chosen = {0, count - 1, *jumps, *(frame - 1 for frame in jumps)}
    candidates = among or spread(count, most)
    while len(chosen) < min(count, most):
        chosen.add(max(candidates, key=lambda frame: min(abs(frame - one) for one in chosen)))
    return sorted(chosen)
