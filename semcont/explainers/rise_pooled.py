"""RISE on a fixed grid, from LIME's and KernelSHAP's samples. There it is the regression with binomial weights."""

import numpy as np

from semcont.core.explainer import SCORES, without_rounding
from semcont.core.features import Features
from semcont.explainers.pool import Pool, binomial
from semcont.explainers.surrogate import Surrogate


class PooledRise(Surrogate):
    """A fit has each cell's slope, and then the mean score."""

    name = "rise"
    is_efficient = False
    fewest_pooled = 1
    keep: float

    def kernel(self, count: int) -> np.ndarray:
        return binomial(count, self.keep)

    def pooled(self, pool: Pool, odds: np.ndarray) -> list[np.ndarray]:
        means = pool.means(SCORES[self.score](without_rounding(odds)))
        return [np.append(slopes, mean) for slopes, mean in zip(super().pooled(pool, odds), means, strict=False)]

    def to_map(self, segments: Features, values: np.ndarray) -> np.ndarray:
        """The mean score + cov(score, mask) / keep, where a cell's covariance is keep (1 - keep) times its slope."""
        return values[-1] + segments.to_map((1 - self.keep) * values[:-1])
