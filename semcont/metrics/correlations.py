"""Does the distance rise with its driver?"""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats

from semcont.metrics.drivers import Driver

CORRELATIONS = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}
SIGNIFICANCE = 0.05
FEWEST_FRAMES = 3
UNCHANGED = "the maps do not change, by this distance"


@dataclass(frozen=True)
class Coefficient:
    value: float | None
    p_value: float | None = None
    reason: str = ""  # why there is no value


def correlate(name: str, driver: Driver, distances: np.ndarray, used: np.ndarray) -> Coefficient:
    x, y = (driver.values if name == "pearson" else driver.order)[used], distances[used]
    if len(y) < FEWEST_FRAMES:
        return Coefficient(None, reason=f"fewer than {FEWEST_FRAMES} frames besides the reference are in the window")
    if np.ptp(y) <= 1e-9 * y.max():
        return Coefficient(None, reason="the distance is constant" if y.any() else UNCHANGED)
    if np.ptp(x) <= 1e-13 * x.max():
        saturated = np.ptp(driver.order[used]) > 0
        return Coefficient(None, reason="the probability is saturated" if saturated else driver.constant)
    # Scaled, because the squares of a saturated model's changes underflow.
    with warnings.catch_warnings(action="ignore", category=stats.NearConstantInputWarning):
        result = CORRELATIONS[name](x / x.max(), y / y.max())
    return Coefficient(float(result.statistic), float(result.pvalue))
