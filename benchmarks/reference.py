"""A literal estimator of RISE that converges quickly enough to measure others against."""

from typing import Literal

import numpy as np

from semcont.core.estimate import Estimate
from semcont.core.features import Masks
from semcont.explainers import Rise


class CentredRise(Rise):
    """The mean score, plus the covariance of score and mask over `keep`. The plain sum has the same expectation."""

    estimator: Literal["plain"] = "plain"

    def summed(self, masks: Masks, odds: np.ndarray) -> Estimate:
        scores = self.from_odds(odds)
        (total,) = masks.weighted_sums(scores - scores.mean(), np.zeros(len(scores), int))
        return Estimate(scores.mean() + total / (len(scores) * self.keep))
