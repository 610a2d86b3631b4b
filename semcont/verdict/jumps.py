"""A jump is the part of a step that nothing accounts for. The verdict, the plots and the exports all take these."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from typing_extensions import TypedDict

from semcont.verdict import drivers, edits, probes
from semcont.verdict.trajectory import Point, Trajectory

LARGE, GRAVE = 0.2, 0.4  # of the way
NARROW = 1 / 150  # of theta's range: the two inputs are nearly equal
_LEEWAY = 2  # a change accounts for a step of up to so many times its own size

Account = tuple[float, str]  # a change beside the map's, as a share of its own whole; and the excuse that it gives


class Step(TypedDict):
    size: float  # as a share of the way
    thetas: list[float]  # of its witness: the frames before and after it
    frame: int  # the first frame of the series that lies after it
    bisected: bool
    excuse: str | None  # why it is no jump


class Part(NamedTuple):
    """From one point to the next: a step of the series, or a piece of one. Sizes are shares of the way."""

    jump: float
    at_most: float  # the jump that it may hold, for all that was seen of it
    excuse: str  # for the rest of it


@dataclass
class Steps:
    jumps: list[Step] = field(default_factory=list)  # the largest first, as are the next two
    excused: list[Step] = field(default_factory=list)
    unexamined: list[Step] = field(default_factory=list)  # grave, with no jump found and none ruled out
    largest: float = 0  # jump
    error: float = 0  # of that
    unsettled: float = 0  # the largest jump that may lie in any step
    each: list[float] = field(default_factory=list)  # the largest jump in each step of the series


def parts_of(trajectory: Trajectory, bisected: bool) -> list[Part]:
    """Sampling noise is out of the trajectory's shares already."""
    if trajectory.is_probed:
        parts = [_of_an_edit(*one) for one in zip(*edits.departures(trajectory, _LEEWAY), strict=True)]
    else:
        parts = [_of_a_change(trajectory, number, bisected) for number in range(len(trajectory.steps))]
    for number, (first, last) in enumerate(pairwise(trajectory.points)):
        if first.explained != last.explained and (not bisected or trajectory.widths[number] <= NARROW):
            parts[number] = Part(0, 0, "the class that is explained changes there")
    return parts


def _beyond(size: float, accounted: float) -> float:
    return float(max(0, size**2 - accounted**2) ** 0.5)


def _of_an_edit(departure: float, allowed: float) -> Part:
    excuse = f"the model's own evidence changes in the same way, to within {max(departure, 0.01):.0%}"
    if departure >= LARGE:
        excuse += f", where the probes may be off by {allowed:.0%}"
    return Part(_beyond(departure, allowed), departure, excuse)


def _of_a_change(trajectory: Trajectory, number: int, bisected: bool) -> Part:
    share, pace = float(trajectory.shares[number]), _pace(trajectory, number, bisected)
    leap = max(_leaps(trajectory, number), default=(0, ""))
    change, excuse = max(leap, (pace, "it changes about as fast just before or after"))
    jump = _beyond(share, _LEEWAY * change)
    if trajectory.widths[number] <= NARROW:
        return Part(jump, _beyond(share, _LEEWAY * leap[0]), excuse)
    # Nobody has looked inside a wide step, and its neighbours can vouch only for one that is less than grave.
    if not bisected:
        return Part(jump, share if share >= GRAVE else jump, excuse)
    # A jump and a smooth change may partly cancel, which halving shows. So they vouch only for the pieces of a step.
    is_whole = all(point.number is not None for point in trajectory.points[number : number + 2])
    at_most = share if share >= GRAVE or is_whole else _beyond(share, _LEEWAY * pace)
    fate = "is about as fast as those beside it" if at_most < LARGE else "was not bisected further"
    return Part(
        0, at_most, "it was not bisected" if is_whole else f"with frames added in between, its largest step {fate}"
    )


def _pace(trajectory: Trajectory, number: int, bisected: bool) -> float:
    """The step's share at the pace of its faster neighbour. One that only comes back, as noise does, has none.

    A sharp edge that moves changes other places at each step. So only where frames can be added to tell that from a
    row of jumps must a neighbour also go the same way.
    """
    points, shares, widths, paces = trajectory.points, trajectory.shares, trajectory.widths + 1e-12, [0.0]
    for other in {number - 1, number + 1} & set(range(len(shares))):
        both = trajectory.ruler.between(points[min(number, other)], points[max(number, other) + 1]).clear
        onwards = _beyond(both / trajectory.way, shares[number])
        if bisected:  # by the law of cosines
            onwards = (onwards**2 - shares[other] ** 2) / (2 * shares[number] or 1)
        paces.append(min(onwards, shares[other]) * widths[number] / widths[other])
    return max(paces)


def _leaps(trajectory: Trajectory, number: int) -> Iterator[Account]:
    """Of the model's output and, between nearly equal thetas, of the input: a variation may have a jump of its own."""
    points = trajectory.points
    first, last = points[number : number + 2]
    if first.log_odds is not None and last.log_odds is not None:
        if first.terms.are_log_odds:
            leap = abs(expit(last.log_odds) - expit(first.log_odds))
            yield leap, f"the model's own confidence leaps by {leap:.0%} there"
        # A value has no scale but its range along the series. A saturated model shows an edit only in its log-odds.
        if first.by_edits or not first.terms.are_log_odds:
            values = drivers.settle(np.array([point.log_odds for point in points], float))
            leap = abs(values[number + 1] - values[number]) / (np.ptp(values) or 1)
            yield leap, f"the model's own value leaps by {leap:.0%} of its range there"
    if trajectory.widths[number] <= NARROW and trajectory.shares[number] >= LARGE:
        yield trajectory.input_share(number), "the input itself leaps there"


def large_steps(trajectory: Trajectory, bisected: bool) -> Steps:
    parts, points = parts_of(trajectory, bisected), trajectory.points
    worst = int(np.argmax([part.jump for part in parts]))
    found = Steps(largest=parts[worst].jump, unsettled=max(part.at_most for part in parts))
    found.error = trajectory.error_of(trajectory.steps[worst]) if found.largest else 0
    is_examined = trajectory.is_probed and probes.are_fine(points[0].map.shape)
    ends = [place for place, point in enumerate(points) if point.number is not None]
    for start, stop in pairwise(sorted({*ends, len(points) - 1})):  # a window may end among added frames
        frame, inside = (points[start].number or 0) + 1, range(start, stop)
        for number in inside:
            part, pair = parts[number], points[number : number + 2]
            if part.jump >= LARGE:
                found.jumps.append(_step(part.jump, pair, frame, bisected))
            elif part.at_most >= GRAVE and not is_examined:
                found.unexamined.append(_step(part.at_most, pair, frame, bisected))
        found.each.append(max(parts[number].jump for number in inside))
        size = trajectory.ruler.between(points[start], points[stop]).size / trajectory.way
        if size >= LARGE > found.each[-1]:
            excuse = _excuse(trajectory, parts, inside)
            found.excused.append(_step(size, [points[start], points[stop]], frame, len(inside) > 1, excuse))
    for steps in (found.jumps, found.excused, found.unexamined):
        steps.sort(key=lambda step: -step["size"])
    return found


def _step(size: float, pair: list[Point], frame: int, bisected: bool, excuse: str | None = None) -> Step:
    return Step(size=float(size), thetas=[one.theta for one in pair], frame=frame, bisected=bisected, excuse=excuse)


def _excuse(trajectory: Trajectory, parts: list[Part], inside: range) -> str:
    largest = max(inside, key=lambda number: trajectory.shares[number])
    if (left := trajectory.shares[largest]) >= LARGE:
        return parts[largest].excuse
    if len(inside) == 1 or max(trajectory.steps[number].size for number in inside) >= LARGE * trajectory.way:
        return f"only {left:.0%} is left beyond its sampling noise"
    return f"with frames added in between, no step is over {left:.0%}"
