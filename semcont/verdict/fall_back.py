"""How far a map comes back towards the reference's. Like the correlations, it counts only the series' own frames."""

from typing import NamedTuple

import numpy as np

from semcont.verdict import drivers, noise
from semcont.verdict.trajectory import Trajectory


class FallBack(NamedTuple):
    size: float  # as a share of the way
    error: float
    follows: str  # what orders the frames
    thetas: tuple[float, float]  # of the frames that it comes back from, and to


def least_fall_back(trajectory: Trajectory, changes_class: bool, jumps: list[float] | None = None) -> FallBack:
    """A series into another class may be ordered by the confidence.

    An edit may well undo an earlier one's effect on the model, so among edits a step comes back by at most its jump.
    """
    own, away = trajectory.own, np.array([gap.size for gap in trajectory.away])
    places = np.abs([point.theta - own[0].theta for point in own])
    if jumps is not None and own[0].by_edits:
        changes = np.maximum(np.diff(away), -trajectory.way * np.array(jumps))
        found = _along(trajectory, places, np.append(0, changes.cumsum()), "the model")
        return found._replace(error=found.error if found.size else 0)
    causes = {"the variation": places}
    if changes_class and own[0].log_odds is not None:
        confidence = drivers.confidence(np.array([point.log_odds for point in own]), own[0].terms)
        if confidence.order.any():
            causes[f"the model's {own[0].terms.output}"] = confidence.order
    return min((_along(trajectory, cause, away, name) for name, cause in causes.items()), key=lambda one: one.size)


def _along(trajectory: Trajectory, cause: np.ndarray, away: np.ndarray, follows: str) -> FallBack:
    drop, ends = _drop(cause, away)
    error = 0.0
    if trajectory.furthest.replicas:
        table = np.array([gap.replicas or np.zeros(noise.BLOCKS) for gap in trajectory.away])
        error = float(noise.variance(np.array([_drop(cause, one)[0] / (one.max() or 1) for one in table.T]))) ** 0.5
    return FallBack(
        drop / trajectory.way, error, follows, (trajectory.own[ends[0]].theta, trajectory.own[ends[1]].theta)
    )


def _drop(cause: np.ndarray, away: np.ndarray) -> tuple[float, np.ndarray]:
    """The largest, and its two frames."""
    order = np.lexsort((away, cause))  # frames of equal cause cannot be in the wrong order
    drops = np.maximum.accumulate(away[order]) - away[order]
    low = int(drops.argmax())
    return float(drops[low]), order[[int(away[order][: low + 1].argmax()), low]]
