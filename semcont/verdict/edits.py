"""A step that cannot be halved, such as an edit to a sentence, is set against how the model's evidence changed."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from semcont.verdict import probes
from semcont.verdict.distances import normalise
from semcont.verdict.trajectory import Trajectory

HOW_JUDGED = "These steps cannot be halved, so each is set against the model's own change"


class Departures(NamedTuple):
    """For each step, as shares of the way."""

    sizes: np.ndarray  # what is left of it beside the change in the evidence, and its sampling noise
    usual: np.ndarray  # what the map's other steps would leave, for as much change in the evidence


def departures(trajectory: Trajectory, leeway: float) -> Departures:
    """A step may be any mix of the views' steps, each taken forwards and up to `leeway` times."""
    steps, views = _steps(trajectory)
    left, lengths = np.zeros(len(steps)), np.linalg.norm(steps, axis=1)
    for number in np.flatnonzero(lengths):
        basis, step = views[:, number].T / lengths[number], steps[number] / lengths[number]
        left[number] = np.linalg.norm(step - basis @ lsq_linear(basis, step, (0, leeway), method="bvls").x)
    whole = np.array([gap.size for gap in trajectory.steps])
    sizes = np.sqrt(
        np.maximum(0, (np.where(lengths > 0, left, 1) * whole) ** 2 - [gap.noise**2 for gap in trajectory.steps])
    )

    # No explainer sees the model just as the probes do. That misfit is in every step, and a jump is in one.
    moves = np.sqrt(np.mean(np.sum(views**2, axis=2), axis=0)) * np.divide(whole, lengths, 0 * whole, where=lengths > 0)
    usual = np.zeros(len(steps))
    for number in range(len(steps)):
        if (others := (moves > 0) & (np.arange(len(steps)) != number)).any():
            usual[number] = moves[number] * min(1, np.median(sizes[others] / moves[others]))
    return Departures(sizes / trajectory.way, usual / trajectory.way)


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
