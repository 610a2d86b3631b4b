"""LIME (Ribeiro, Singh and Guestrin, 2016): a linear model of the score, fitted near the input."""

import numpy as np
from pydantic import Field

from semcont.core.features import Features
from semcont.explainers.pool import binomial
from semcont.explainers.surrogate import Surrogate, uniforms


class Lime(Surrogate):
    """Hides random segments, and fits a linear model to the scores."""

    name = "lime"
    title = "LIME"
    is_efficient = False
    min_agreement = 0.88  # the pool gains it the least
    kernel_width: float = Field(0.25, ge=0.01, le=100, description="Smaller favours samples that hide little.")
    top: int = Field(0, ge=0, le=500, description="Mark only this many supporting segments. 0 gives signed weights.")

    def _nearness(self, shares: np.ndarray) -> np.ndarray:
        cosine_distance = 1 - np.sqrt(shares)
        return np.exp(-0.5 * (cosine_distance / self.kernel_width) ** 2)

    def kernel(self, count: int) -> np.ndarray:
        return binomial(count) * self._nearness(np.arange(count + 1) / count)

    def coalitions(self, count: int, seed: int) -> np.ndarray:
        shown = uniforms(seed, self.count, count) < 0.5
        shown[0] = True
        return shown

    def fit(self, coalitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        weights = self._nearness(coalitions.mean(axis=1))
        # Ridge regression with a free intercept and a penalty of 1, as in the lime package.
        centred = coalitions - np.average(coalitions, axis=0, weights=weights)
        weighted = centred.T * weights
        return np.linalg.solve(weighted @ centred + np.eye(len(weighted)), weighted @ (scores - scores[0]))

    def to_map(self, segments: Features, values: np.ndarray) -> np.ndarray:
        if not self.top:
            return segments.to_map(values)
        marked = np.zeros_like(values)
        marked[np.argsort(-values, kind="stable")[: self.top]] = 1
        return segments.to_map(marked * (values > 0))
