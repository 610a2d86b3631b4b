"""Does the distance rise with its driver?"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from semcont.verdict.drivers import Driver
from semcont.verdict.rank_tests import kendall, spearman

SIGNIFICANCE = 0.05
FEWEST_FRAMES = 3
UNCHANGED = "the maps do not change, by this distance"


def distance_correlation(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Szekely's coefficient, which sees any dependence and has no sign, and its chi-squared test's p-value."""

    def coefficient(unbiased: int) -> float:
        centred = []
        for values in (x, y):
            gaps = np.abs(values[:, None] - values)
            means = gaps.sum(axis=0) / (len(x) - 2 * unbiased)
            gaps += means.sum() / (len(x) - unbiased) - means - means[:, None]
            if unbiased:
                np.fill_diagonal(gaps, 0)
            centred.append(gaps)
        first, second = centred
        spread = np.sqrt(np.sum(first**2) * np.sum(second**2))
        return float(np.sum(first * second) / spread) if spread > 1e-12 else 0.0

    return max(0, coefficient(0)) ** 0.5, float(special.chdtrc(1, max(0, len(x) * coefficient(1) + 1)))


CORRELATIONS = {
    "pearson": stats.pearsonr,
    "spearman": spearman,
    "kendall": kendall,
    "dcor": distance_correlation,
}


@dataclass(frozen=True)
class Coefficient:
    value: float | None
    p_value: float | None = None
    reason: str = ""  # why there is no value


def correlate(name: str, driver: Driver, distances: np.ndarray, used: np.ndarray) -> Coefficient:
    x, y = (driver.values if name in ("pearson", "dcor") else driver.order)[used], distances[used]
    if len(y) < FEWEST_FRAMES:
        return Coefficient(
            None, reason=f"fewer than {FEWEST_FRAMES} distinct inputs besides the reference are in the window"
        )
    if np.ptp(y) <= 1e-9 * y.max():
        return Coefficient(None, reason="the distance is constant" if y.any() else UNCHANGED)
    if np.ptp(x) <= 1e-13 * x.max():
        saturated = np.ptp(driver.order[used]) > 0
        return Coefficient(None, reason="the probability is saturated" if saturated else driver.constant)
    # Scaled, because the squares of a saturated model's changes underflow.
    with warnings.catch_warnings(action="ignore", category=stats.NearConstantInputWarning):
        value, p_value = CORRELATIONS[name](x / x.max(), y / y.max())
    return Coefficient(float(value), float(p_value))
