"""What an explainer gives: a map and, if it samples, its error."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from semcont.verdict.noise import BLOCKS, jackknife


@dataclass(frozen=True)
class Estimate:
    map: np.ndarray  # raw, in float64
    # How the map moves when each block of the samples is left out, as verdict/noise.py describes. Empty if unknown.
    jackknife: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))

    @classmethod
    def with_error(cls, whole: np.ndarray, without_each_block: Iterable[np.ndarray]) -> "Estimate":
        return cls(whole, jackknife(whole, without_each_block))


def blocks_of(samples: int) -> np.ndarray:
    """Each sample's block. Neighbours go in twos, since they may be each other's opposites."""
    return np.arange(samples) // 2 % BLOCKS
