"""What the model itself does along a series, and so which definition its explainers answer to."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from semcont.verdict import drivers, pairs
from semcont.verdict.terms import value_text

STILL = 0.05  # a probability that moves less than this hardly moves
_STILL_ODDS = 0.5
_ORDERLY = 0.95  # of the pairs: Definition 3 holds, but for a stumble


@dataclass(frozen=True)
class Behaviour:
    definition: int
    does: str
    followed: str = "confidence"  # the word for its output, which the fourth definition follows

    @property
    def sentence(self) -> str:
        driver = "the variation" if self.definition == 1 else f"its {self.followed}"
        return f"{self.does}, so the table correlates with {driver}."

    @property
    def driver(self) -> str:
        return "theta" if self.definition == 1 else "confidence"


def behaviour(
    thetas: np.ndarray,
    log_odds: np.ndarray | None,
    predicted: np.ndarray | None,
    inside: np.ndarray,
    changes_class: bool,
) -> Behaviour:
    """`log_odds` are the target's, `predicted` is each frame's class, and `inside` marks the window."""
    if log_odds is None or predicted is None:
        return Behaviour(1, "The model's confidence is not known")
    flips = np.flatnonzero((predicted != predicted[0]) & inside)
    still = np.ptp(expit(log_odds[inside])) < STILL
    if not changes_class and flips.size and np.ptp(log_odds[inside]) >= _STILL_ODDS:
        return Behaviour(4, f"The model flips class at \u03b8 = {thetas[flips[0]]:.4g}")
    if not changes_class or np.ptp(log_odds[inside]) < _STILL_ODDS:
        kept = "hardly moves in its confidence" if still else "keeps its class"
        does = "flips class on a near tie" if flips.size else kept
        return Behaviour(1, f"The model {does}")
    share = pairs.check(drivers.theta(thetas).order, drivers.settle(log_odds), inside).share or 0
    if share < _ORDERLY:
        return Behaviour(4, f"The model itself loses confidence in {1 - share:.0%} of pairs of frames")
    if still:
        return Behaviour(4, "The model hardly moves, though its log-odds do")
    return Behaviour(4, f"The model grows {'steadily' if share == 1 else 'almost steadily'} more confident")


def of_a_regression(values: np.ndarray, inside: np.ndarray, is_meant_to_change: bool, output: str) -> Behaviour:
    low, high = value_text(values[inside].min()), value_text(values[inside].max())
    if not np.ptp(drivers.settle(values)[inside]):
        return Behaviour(1, f"The model's {output} stays at {low}")
    does = f"The model's {output} lies between {low} and {high}"
    if is_meant_to_change:
        return Behaviour(4, does, "change")
    return Behaviour(1, f"{does}. The series is not meant to change it")
