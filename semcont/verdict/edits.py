"""A step that cannot be halved, such as an edit to a sentence, is set against how the model's evidence changed."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from semcont.verdict import probes
from semcont.verdict.distances import normalise
from semcont.verdict.trajectory import Trajectory

HOW_JUDGED = "These steps cannot be halved, so each is set against the model's own change"
_AS_WELL = 0.1  # of a step


class Departures(NamedTuple):
    """For each step, as shares of the way."""

    sizes: np.ndarray  # what is left of it beyond the change in the evidence, and beyond its sampling noise
    allowed: np.ndarray  # what the probes' misfit may leave


def departures(trajectory: Trajectory, leeway: float) -> Departures:
    steps, views = _steps(trajectory)
    whole, noise = np.array([(gap.size, gap.noise) for gap in trajectory.steps]).T / trajectory.way
    left, moves = np.ones(len(steps)), np.zeros(len(steps))
    if (moved := steps.any(axis=1)).any():
        lengths = np.linalg.norm(steps[moved], axis=1, keepdims=True)
        steps, views = steps[moved] / lengths, views[:, moved] / lengths
        # Among a few words a mix of views fits a part of any jump too, so one view is taken if it does about as well.
        mixed = _left(steps, views, leeway)
        alone = min((_left(steps, view[None], leeway) for view in views), key=np.median)
        left[moved] = alone if np.median(alone) <= np.median(mixed) + _AS_WELL else mixed
        moves[moved] = whole[moved] * np.sqrt(np.mean(np.sum(views**2, axis=2), axis=0))
    sizes = np.sqrt(np.maximum(0, (left * whole) ** 2 - noise**2))
    if not probes.are_fine(trajectory.points[0].map.shape):  # blocks show how far the model moves, but hardly where
        return Departures(sizes, leeway * moves)
    return Departures(sizes, moves * [_misfit(sizes, moves, step) for step in range(len(sizes))])


def _left(steps: np.ndarray, views: np.ndarray, leeway: float) -> np.ndarray:
    """Of each step, by the best mix of the views' steps, each taken forwards and up to `leeway` times."""
    fits = (lsq_linear(views[:, number].T, step, (0, leeway), method="bvls") for number, step in enumerate(steps))
    return np.array([np.linalg.norm(fit.fun) for fit in fits])


def _misfit(sizes: np.ndarray, moves: np.ndarray, step: int) -> float:
    """For a unit of the model's change. No explainer sees just what the probes do, but other steps show that too."""
    others = (moves > 0) & (np.arange(len(moves)) != step)
    return min(1, float(np.median(sizes[others] / moves[others]))) if others.any() else 0


def _steps(trajectory: Trajectory) -> tuple[np.ndarray, np.ndarray]:
    """Of the map, (steps, parts), and of the evidence, (views, steps, parts), on one scale."""
    points, how = trajectory.points, trajectory.ruler.normalisation
    parts = probes.parts(points[0].map.shape)
    maps = np.array([normalise(np.bincount(parts, one.map.ravel()) / np.bincount(parts), how) for one in points])
    evidence = probes.evidence(np.array([point.probes for point in points]), maps.shape[1], points[0].terms)
    views = np.array([[normalise(one, how) for one in view] for view in evidence])
    if how == "raw":
        views = np.array([view * maps.std() / (view.std() or 1) for view in views])
    return np.diff(maps, axis=0), np.diff(views, axis=1)
