"""RISE's map from a regression.

The masks' covariance is known exactly, so only the score's slopes need be estimated. The log-odds are fitted on the
masks' main components, that fit is scaled to the score, and a stiffer one takes up the rest. No penalty depends on the
scores, since a switch between two would put a jump into the series.
"""

import numpy as np

from semcont.core.estimate import Estimate, blocks_of
from semcont.core.features import Masks
from semcont.explainers.ridge import Ridge
from semcont.verdict.noise import BLOCKS

# As multiples of the masks' whole variance. What the log-odds leave over is mostly noise, and is trusted less.
_PENALTY, _PENALTY_OF_THE_REST = 1.5, 25


class Regression:
    """Serves every frame that has these masks."""

    def __init__(self, masks: Masks, keep: float) -> None:
        self.keep, self.components = keep, masks.components(keep)
        values, variances = self.components.values, self.components.variances
        self.blocks = blocks_of(len(values))
        features = np.column_stack([np.ones(len(values)), values])
        penalty = np.append(0, np.full(len(variances), variances.sum()))
        self.guide = Ridge(features, self.blocks, _PENALTY * penalty)
        self.rest = Ridge(features, self.blocks, _PENALTY_OF_THE_REST * penalty)

    def estimate(self, masks: Masks, odds: np.ndarray, scores: np.ndarray) -> Estimate:
        gains, features = (scores - scores[0])[:, None], self.guide.features
        # A probability is led by a few masks, but its log-odds are nearly a sum, and say much of the same.
        guide = self.guide.fit((odds - odds[0])[:, None])
        guide *= self.guide.slope(features @ guide, gains)
        fits = guide + self.rest.fit(gains - features @ guide)
        covariances = self.components.variances[:, None] * fits[1:]

        # Along the finer components, which are not fitted, the plain sum of what is left is taken.
        left = gains[:, 0] - features @ fits[:, 0]
        sums, sizes = masks.weighted_sums(left, self.blocks), np.bincount(self.blocks)
        total, along = sums.sum(axis=0), self.components.values.T * left
        centre = scores[0] + self.guide.mean(gains)

        def fitted(fit: int) -> np.ndarray:
            used = self.blocks != fit - 1
            plain = (total - sums[fit - 1] if fit else total) - self.keep * left[used].sum()
            coarse = covariances[:, fit] - along @ used / used.sum()
            return centre[fit] + (plain / used.sum() + self.components.to_map(coarse)) / self.keep

        if len(sizes) < BLOCKS:
            return Estimate(fitted(0))
        return Estimate.with_error(fitted(0), map(fitted, range(1, 1 + BLOCKS)))
