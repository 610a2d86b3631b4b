"""What some trials show about a share, for someone who looks after every one."""

from typing import Any

import numpy as np
from scipy import optimize, special

_RISK = 0.05


def _evidence_against(share: float, passed: Any, tried: Any) -> Any:
    """The log of a ratio that reaches 1 / risk with at most that risk, ever, if `share` is true (Robbins, 1970).

    It is the likelihood averaged over all shares, over the likelihood of this one. A trial may count in part.
    """
    failed = tried - passed
    return special.betaln(passed + 1, failed + 1) - special.xlogy(passed, share) - special.xlog1py(failed, -share)


def interval(passed: float, tried: int) -> tuple[float, float]:
    """With a chance of 95%, it holds the true share after every trial at once."""
    if not tried:
        return 0, 1

    def excess(share: float) -> float:
        return _evidence_against(share, passed, tried) + np.log(_RISK)

    def end(edge: float) -> float:
        return round(edge) if excess(edge) <= 0 else float(optimize.brentq(excess, edge, inside))

    inside = float(np.clip(passed / tried, 1e-9, 1 - 1e-9))
    return end(1e-12), end(1 - 1e-12)
