"""What a distance is expected to follow: the variation, or the model's confidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from semcont.verdict.terms import OF_CLASSES, Terms

_FLOAT32_ROUNDING = 1e-5


@dataclass(frozen=True)
class Driver:
    values: np.ndarray  # per frame, 0 at the reference
    order: np.ndarray  # per frame, in the same order as `values` but without their false ties
    constant: str  # what to say when it does not move


def theta(thetas: np.ndarray) -> Driver:
    values = np.abs(thetas - thetas[0])
    return Driver(values, values, "theta is constant")


def settle(log_odds: np.ndarray) -> np.ndarray:
    """Log-odds that differ by rounding alone, made equal."""
    tolerance = _FLOAT32_ROUNDING * max(1.0, float(np.abs(log_odds).max()))
    order = np.argsort(log_odds)
    ascending = log_odds[order]
    starts = np.r_[True, np.diff(ascending) > tolerance]
    settled = np.empty_like(ascending)
    settled[order] = ascending[starts][np.cumsum(starts) - 1]
    return settled


def confidence(log_odds: np.ndarray, terms: Terms = OF_CLASSES) -> Driver:
    """The size of the change in the target's probability, or in a regression's value."""
    odds = settle(log_odds)
    if not terms.are_log_odds:
        return Driver(np.abs(odds - odds[0]), np.abs(odds - odds[0]), f"the model's {terms.output} is constant")
    side = -1 if odds[0] > 0 else 1  # near 1 a probability has no digits left, but its complement has
    values = np.abs(expit(side * odds) - expit(side * odds[0]))
    keys = np.stack([values, np.abs(odds - odds[0])], axis=1)
    order = np.unique(keys, axis=0, return_inverse=True)[1].ravel()
    return Driver(values, order.astype(np.float64), "the model's confidence is constant")
