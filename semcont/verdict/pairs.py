"""The paper's definitions, checked on every pair of frames."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Pairs:
    share: float | None  # of the ordered pairs that hold; None if no pair is ordered
    count: int
    worst: tuple[tuple[int, int], ...]  # frame numbers: the second should have the larger effect, and has not


def check(cause: np.ndarray, effect: np.ndarray, used: np.ndarray) -> Pairs:
    """A larger cause must come with a strictly larger effect."""
    ordered = (cause[None, :] > cause[:, None]) & used[None, :] & used[:, None]
    gain = effect[None, :] - effect[:, None]
    broken = ordered & (gain <= 0)
    count = int(ordered.sum())
    worst = np.argwhere(broken)[np.argsort(gain[broken], kind="stable")[:3]]
    return Pairs(1 - int(broken.sum()) / count if count else None, count, tuple((int(i), int(j)) for i, j in worst))
