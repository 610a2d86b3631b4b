"""Where to add the next frame. A jump keeps its size as its step is halved, and a fast, smooth change does not."""

import numpy as np

from semcont.verdict.trajectory import Trajectory

NARROW = 1 / 150  # of theta's range: the two inputs are nearly equal
_NARROWEST = 1 / 1500
_WIDEST = 1 / 5.5  # so that the window has six steps, however few of the series' fall in it
_WORTH_HALVING, _GRAVE = 0.15, 0.35  # of the way
_DECISIVE = 0.55  # of the way: after such a jump, nothing more can change the label
_CONDEMNS = 0.45  # of the way: likely, though not beyond any error bar
_ALONE = 4  # times the neighbours' pace
_TO_FINISH = 3  # frames that are kept for following one step to its end


def neighbours_pace(trajectory: Trajectory) -> np.ndarray:
    """(2, steps): the share that each step would have at the pace of the one before it, and of the one after."""
    speeds = trajectory.shares / trajectory.widths
    if len(speeds) == 1:
        return np.zeros((2, 1))
    padded = np.pad(speeds, 1, mode="reflect")
    return np.stack([padded[:-2], padded[2:]]) * trajectory.widths


def suspected(trajectory: Trajectory) -> np.ndarray:
    """For each step: how large a jump it seems to hold, going by what its slower neighbour cannot account for."""
    return np.sqrt(np.maximum(0, trajectory.shares**2 - neighbours_pace(trajectory).min(axis=0) ** 2))


def next_step(trajectory: Trajectory, last_added: float | None, frames_left: int, spare: int = 0) -> int | None:
    """The step to halve, or None if no more frames are needed.

    The `spare` frames go only to steps that may yet make the map `not continuous`.
    """
    step = _next_step(trajectory, last_added, frames_left, _WORTH_HALVING)
    if step is not None or not (spare and trajectory.way):
        return step
    jumps = (trajectory.widths <= NARROW) & (suspected(trajectory) >= _CONDEMNS)
    worst = max(trajectory.fall_back(trajectory.places)[0], trajectory.shares[jumps].max(initial=0))
    return _next_step(trajectory, last_added, frames_left + spare, _GRAVE) if worst < _CONDEMNS else None


def _settled(trajectory: Trajectory) -> np.ndarray:
    """For each step: whether it has been followed to its end."""
    stands_alone = trajectory.shares >= _ALONE * neighbours_pace(trajectory).max(axis=0)
    return (trajectory.widths <= _NARROWEST) | ((trajectory.widths <= NARROW) & stands_alone)


def _next_step(trajectory: Trajectory, last_added: float | None, frames_left: int, least: float) -> int | None:
    if not trajectory.way or frames_left <= 0:
        return None
    if trajectory.widths.max() > _WIDEST:
        return int(trajectory.widths.argmax())
    settled = _settled(trajectory)
    if trajectory.shares[settled].max(initial=0) >= _DECISIVE:
        return None
    open_steps = ~settled & (trajectory.shares >= least)
    if frames_left <= _TO_FINISH:
        touched = np.array([point.theta == last_added for point in trajectory.points])
        open_steps &= touched[:-1] | touched[1:]
    urgency = np.where(open_steps, np.maximum(suspected(trajectory), trajectory.shares / 2), 0)
    return int(urgency.argmax()) if open_steps.any() else None
