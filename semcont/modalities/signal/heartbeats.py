"""Drawn heartbeats in two leads, for the bundled example. They are sums of bumps, and no real ECGs."""

from functools import cache

import numpy as np

from semcont.core.digests import digest
from semcont.modalities.signal.recordings import Recordings

HEARTBEATS = "heartbeats"
CLASSES = ("normal", "raised ST segment", "inverted T wave")
TIMES = np.arange(160) / 200  # seconds
# Of the waves P, Q, R, S and T, and of a raised ST segment: the middle and the width, and the height in each lead.
_BUMPS = np.array(
    [
        (0.14, 0.022, 0.15, 0.08),
        (0.275, 0.008, -0.1, -0.03),
        (0.3, 0.01, 1.1, 0.6),
        (0.325, 0.009, -0.2, -0.7),
        (0.56, 0.04, 0.3, 0.35),
        (0.41, 0.04, 0, 0),
    ]
)


def drawn(count: int, seed: int, jitter: float = 0.05) -> tuple[np.ndarray, np.ndarray]:
    """(count, T, 2) in millivolts, and their classes. Each fault shows in one lead alone."""
    rng, classes = np.random.default_rng(seed), np.arange(count) % len(CLASSES)
    heights = _BUMPS[:, 2:] * rng.uniform(0.7, 1.3, (count, len(_BUMPS), 2))
    heights[classes == 1, 5, 1] = rng.uniform(0.2, 0.4, (classes == 1).sum())
    heights[classes == 2, 4, 0] *= -1
    middles = _BUMPS[:, 0] + rng.uniform(-jitter, jitter, (count, 1))
    bumps = np.exp(-0.5 * ((TIMES[:, None] - middles[:, None]) / _BUMPS[:, 1]) ** 2)
    wander = rng.normal(0, 0.03, (count, 1, 2)) * np.sin(4 * TIMES[:, None] + rng.uniform(0, 7, (count, 1, 1)))
    return (bumps @ heights + wander + rng.normal(0, 0.012, (count, len(TIMES), 2))).astype(np.float32), classes


@cache
def heartbeats() -> Recordings:
    waves, classes = drawn(24, seed=2**40, jitter=0.003)  # a seed that no training draws
    return Recordings(waves, len(waves), digest(waves), HEARTBEATS, ("II", "V2"), TIMES, "s", classes)
