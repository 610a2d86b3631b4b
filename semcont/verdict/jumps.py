"""Which large steps are jumps, and why the others are not. The verdict, the plots and the exports all take these."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.special import expit
from typing_extensions import TypedDict

from semcont.verdict import drivers, edits
from semcont.verdict.bisection import NARROW, suspected
from semcont.verdict.trajectory import Gap, Point, Trajectory

LARGE = 0.2  # of the way
_NEGLIGIBLE = 0.1
# Of the way across three steps. Smooth motion gives a third, a moving sharp edge 0.58, and noise 1.
_ABRUPT, _SHEER = 0.7, 0.85
_STANDS_OUT = 0.8  # of a narrow step, beyond its neighbours' pace. One that does not was still shrinking
_SURVIVES, _SURVIVES_IF_ROUGH = 0.7, 0.85  # how much of a suspected jump bisection would likely leave
_ROUGH = 4  # the sum of all steps, in ways
_OUTRUNS, _OUTRUNS_BISECTED = 3, 2  # times what the input or the model's confidence moves there


class Step(TypedDict):
    size: float  # as a share of the way
    thetas: list[float]  # of its witness: the frames before and after it
    frame: int  # the first frame of the series that lies after it
    bisected: bool
    excuse: str | None  # why it is no jump


@dataclass
class Steps:
    jumps: list[Step] = field(default_factory=list)  # the largest first, as are the excused
    excused: list[Step] = field(default_factory=list)
    largest: float = 0  # what counts towards the label
    error: float = 0  # of that
    unsettled: float = 0  # the largest jump that may lie in a step that was not followed to its end

    def count(self, step: Step, weight: float, error: float) -> None:
        if step["size"] >= LARGE:
            self.jumps.append(step)
        if weight > self.largest:
            self.largest, self.error = weight, error


def large_steps(trajectory: Trajectory, bisected: bool) -> Steps:
    found = Steps()
    numbered = [index for index, point in enumerate(trajectory.points) if point.number is not None]
    ends = sorted({*numbered, len(trajectory.points) - 1})  # a frame may have been added at the window's edge
    hidden = suspected(trajectory) if bisected else np.zeros(len(trajectory.steps))
    in_step = edits.in_step(trajectory) if trajectory.is_of_edits else None
    for start, stop in pairwise(ends):
        frame = trajectory.points[stop].number or (trajectory.points[start].number or 0) + 1
        before = len(found.jumps)
        excuse = (
            _follow(trajectory, range(start, stop), frame, hidden, found)
            if bisected
            else _compare(trajectory, start, frame, found, in_step)
        )
        first, last = trajectory.points[start], trajectory.points[stop]
        size = trajectory.ruler.between(first, last).size / trajectory.way
        if size >= LARGE and len(found.jumps) == before:
            found.excused.append(_step(size, first, last, frame, stop > start + 1, excuse))
    for steps in (found.jumps, found.excused):
        steps.sort(key=lambda step: -step["size"])
    return found


def _step(size: float, first: Point, last: Point, frame: int, bisected: bool, excuse: str | None = None) -> Step:
    return Step(size=float(size), thetas=[first.theta, last.theta], frame=frame, bisected=bisected, excuse=excuse)


def _follow(trajectory: Trajectory, parts: range, frame: int, hidden: np.ndarray, found: Steps) -> str:
    """Count the jumps among the parts of one step of the series. Returns its excuse, should it have none."""
    excuses = {}
    for part in parts:
        share, first, last = trajectory.shares[part], trajectory.points[part], trajectory.points[part + 1]
        if share < _NEGLIGIBLE:
            continue
        if excuse := _model_leaps(trajectory, first, last, share / _OUTRUNS_BISECTED) or _input_leaps(trajectory, part):
            excuses[part] = excuse
        elif trajectory.widths[part] <= NARROW and hidden[part] >= _STANDS_OUT * share:
            found.count(_step(share, first, last, frame, True), share, trajectory.error_of(trajectory.steps[part]))
        else:
            found.unsettled = max(found.unsettled, _SURVIVES * hidden[part], _if_rough(trajectory, part))
    largest = max(parts, key=lambda part: trajectory.steps[part].size)
    left = trajectory.shares[largest]
    if left < LARGE and _is_mostly_noise(trajectory.steps[largest]):
        return "most of it is sampling noise"
    if left >= LARGE and largest in excuses:
        return excuses[largest]
    if len(parts) == 1:
        return "it keeps pace with its neighbours" if hidden[largest] < LARGE else "bisection stopped before it"
    if left >= LARGE:
        return f"halved, it shrinks to {left:.0%}, and bisection stopped there"
    return f"it is only fast, and shrinks to {left:.0%} when bisected"


def _if_rough(trajectory: Trajectory, part: int) -> float:
    """Where a map zigzags, a step's neighbours may be jumps too, and their pace is no excuse for it."""
    is_open = trajectory.widths[part] > NARROW and trajectory.shares.sum() > _ROUGH
    return _SURVIVES_IF_ROUGH * trajectory.shares[part] if is_open else 0


def _is_mostly_noise(step: Gap) -> bool:
    return step.noise > step.clear


def _compare(trajectory: Trajectory, start: int, frame: int, found: Steps, in_step: np.ndarray | None) -> str:
    """Without bisection, a jump is a step that stands out from its two neighbours or, among edits, from the model's."""
    step, share, first, last = (
        trajectory.steps[start],
        trajectory.shares[start],
        trajectory.points[start],
        trajectory.points[start + 1],
    )
    if share < _NEGLIGIBLE:
        return "most of it is sampling noise"
    if in_step is not None:
        if in_step[start]:
            return "the model's own output moves about as far there"
        found.count(_step(share, first, last, frame, False), share, trajectory.error_of(step))
        return "it is small, but for its sampling noise"
    begin = max(0, min(start - 1, len(trajectory.points) - 4))
    around = trajectory.ruler.between(
        trajectory.points[begin], trajectory.points[min(begin + 3, len(trajectory.points) - 1)]
    ).size
    if step.size < _ABRUPT * around:
        return "it keeps pace with its neighbours"
    if share < _OUTRUNS * trajectory.widths[start]:
        return "the series itself takes a large step there"
    if excuse := _model_leaps(trajectory, first, last, share / _OUTRUNS):
        return excuse
    # One that is less than sheer may yet be a fast, smooth change, so it cannot condemn a map by itself.
    weight = share if step.size >= _SHEER * around else min(share, 1.5 * LARGE)
    found.count(_step(share, first, last, frame, False), weight, trajectory.error_of(step))
    return "it is small, but for its sampling noise"


def _model_leaps(trajectory: Trajectory, first: Point, last: Point, enough: float) -> str | None:
    if first.explained != last.explained:
        return "the class that is explained changes there"
    if first.log_odds is None or last.log_odds is None:
        return None
    if not first.terms.are_log_odds:
        return _value_leaps(trajectory, first, last, enough)
    leap = abs(expit(last.log_odds) - expit(first.log_odds))
    return f"the model's own confidence leaps by {leap:.0%} there" if leap >= enough else None


def _value_leaps(trajectory: Trajectory, first: Point, last: Point, enough: float) -> str | None:
    """A value has no scale but its own range along the series, so it must also far outrun theta."""
    values = drivers.settle(np.array([point.log_odds for point in (first, last, *trajectory.points)], float))
    if not np.ptp(values):
        return None
    leap, width = (
        abs(values[1] - values[0]) / np.ptp(values),
        abs(last.theta - first.theta) / max(trajectory.places.max(), 1e-300),
    )
    is_a_leap = leap >= max(enough, _OUTRUNS * width)
    return f"the model's own value leaps by {leap:.0%} of its range there" if is_a_leap else None


def _input_leaps(trajectory: Trajectory, part: int) -> str | None:
    """A witness needs nearly equal inputs, and a variation may have a jump of its own."""
    frames = [point.frame for point in trajectory.points if point.frame is not None]
    if trajectory.widths[part] > NARROW or not frames or frames[0].dtype.names:  # records are no numbers to subtract
        return None

    def apart(first: np.ndarray, second: np.ndarray) -> float:
        return float(np.sqrt(np.mean((first.astype(np.float32) - second) ** 2)))

    whole = max(apart(frames[0], frame) for frame in frames)
    leaps = whole > 0 and apart(frames[part], frames[part + 1]) / whole >= trajectory.shares[part] / _OUTRUNS_BISECTED
    return "the input itself leaps there" if leaps else None
