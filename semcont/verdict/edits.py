"""Judging steps that cannot be bisected, such as an edit to a sentence, by how far the model itself moved."""

import numpy as np

from semcont.verdict.distances import normalise
from semcont.verdict.probes import views
from semcont.verdict.trajectory import Trajectory

HOW_JUDGED = (
    "These steps cannot be halved: a large one is a jump if it outruns the model's output, and else is left open"
)
_OUTRUNS = 2  # times the model's move. The map of a sum of words moves about as far as its model
_LEAST_ODDS = 1  # the spread that a lone score's move is measured in, if its range is less


def _model_moves(trajectory: Trajectory) -> np.ndarray:
    """For each step, as a share of how far the scores differ among the probes or, with but one, along the series."""
    moves = []
    for _, scores in views(np.array([point.probes for point in trajectory.points]), trajectory.points[0].terms):
        among = scores.std(axis=1)
        spread = np.maximum(among[1:], among[:-1]) if scores.shape[1] > 1 else max(np.ptp(scores), _LEAST_ODDS)
        moves.append(np.sqrt(np.mean(np.diff(scores, axis=0) ** 2, axis=1)) / np.maximum(spread, 1e-100))
    return np.max(moves, axis=0)


def _map_moves(trajectory: Trajectory) -> np.ndarray:
    """For each step, as a share of how far the map's values differ or, beside a lone score, of its whole change."""
    if np.size(trajectory.points[0].probes) == 1:  # type: ignore[arg-type]
        return trajectory.shares
    spreads = np.array([normalise(point.map, trajectory.ruler.normalisation).std() for point in trajectory.points])
    return trajectory.shares * trajectory.way / np.maximum(np.maximum(spreads[1:], spreads[:-1]), 1e-100)


def in_step(trajectory: Trajectory) -> np.ndarray:
    """For each step: whether the model accounts for it."""
    return (_map_moves(trajectory) <= _OUTRUNS * _model_moves(trajectory)) | (
        np.diff([point.explained for point in trajectory.points]) != 0
    )


def fall_back(trajectory: Trajectory) -> float:
    """Only over the steps that the model does not account for, since an edit may well undo an earlier one's effect."""
    changes = np.diff([gap.size for gap in trajectory.away], prepend=0)
    away = np.cumsum(np.where(np.append(True, in_step(trajectory)), changes.clip(0), changes))
    return float(np.max(np.maximum.accumulate(away) - away) / trajectory.way)
