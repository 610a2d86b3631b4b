"""What some trials show about a share, for someone who looks after every one."""

from math import ceil
from typing import Any

import numpy as np
from scipy import optimize, special, stats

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


def clearly_more(wins: Any, losses: Any) -> Any:
    """Of two that took the same trials, whether one is clearly better. Only trials where they differ count."""
    return (wins > losses) & (_evidence_against(0.5, wins, wins + losses) >= -np.log(_RISK))


def needed(bar: float, total: int) -> int:
    return ceil(bar * total - 1e-9)


def chance_to_reach(bar: float, passed: int, tried: int, total: int) -> float:
    """That the share is at least `bar` once all trials are in, if every share was as likely before the first."""
    missing, left = needed(bar, total) - passed, total - tried
    if missing <= 0 or missing > left:
        return float(missing <= 0)
    return float(stats.betabinom.sf(missing - 1, left, passed + 1, tried - passed + 1))
