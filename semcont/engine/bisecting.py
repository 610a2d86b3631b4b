"""Adding frames inside an explainer's large steps. They lie beside the series, whose arrays stay as they are."""

from collections.abc import Callable, Generator
from dataclasses import replace
from fractions import Fraction
from itertools import compress

import numpy as np

from semcont.core.drawing import Drawing
from semcont.core.estimate import Estimate
from semcont.core.trace import Trace
from semcont.verdict.bisection import next_step
from semcont.verdict.findings import Findings
from semcont.verdict.subject import moves_the_model
from semcont.verdict.trajectory import Point, Ruler, Trajectory, within

# From a theta to the frame there, the model's log-odds for it, and the explainer's estimate.
Probe = Callable[[float], tuple[np.ndarray, np.ndarray, Estimate]]


def _point(trace: Trace, theta: float, frame: np.ndarray, odds: np.ndarray, values: np.ndarray) -> Point:
    own, explained = float(odds[trace.target]), trace.explained(odds)
    return Point(float(theta), values, frame=frame, log_odds=own, explained=explained, terms=trace.terms)


def _in_order(points: list[Point]) -> list[Point]:
    return sorted(points, key=lambda point: abs(point.theta))


def points_of(trace: Trace, maps: np.ndarray, findings: Findings) -> list[Point]:
    """An explainer's maps along the series, with those that were added between them."""
    rows = zip(trace.thetas, trace.frames, trace.log_odds, maps, strict=True)
    points = [replace(_point(trace, *row), number=number) for number, row in enumerate(rows)]
    if trace.probes is not None:
        points = [
            replace(point, probes=probes, by_edits=trace.by_edits)
            for point, probes in zip(points, trace.probes, strict=True)
        ]
    added = [findings.thetas, findings.frames, findings.log_odds, findings.maps]
    if columns := [column for column in added if column is not None]:
        points += [_point(trace, *row) for row in zip(*columns, strict=True)]
    if findings.jackknife is not None:
        points = [
            replace(point, jackknife=jackknife) for point, jackknife in zip(points, findings.jackknife, strict=True)
        ]
    return _in_order(points) if columns else points


def drawing_at(trace: Trace, findings: Findings, point: Point) -> Drawing:
    """A frame of the series, or one that was added, with its map."""
    if point.number is not None:
        return trace.drawing_of(point.number, point.map)
    added, outlines = np.asarray(findings.thetas).tolist().index(point.theta), findings.outlines
    return trace.drawing(np.asarray(point.frame), point.map).around(None if outlines is None else outlines[added] > 0)


def bisect(
    trace: Trace, maps: np.ndarray, findings: Findings, probe: Probe, usual: int, most: int
) -> Generator[str, None, Findings]:
    """Yields before each frame that it adds. Returns the findings with those frames.

    Beyond the `usual` number, frames go only to steps that may make the map `not continuous`.
    """
    window, ruler = trace.request.settings["scoring.window"], Ruler(trace.request.settings["scoring.normalisation"])
    points = list(compress(points_of(trace, maps, findings), within(trace.thetas, window)))
    added: list[Point] = []
    all_odds = []
    while len(added) < most:
        step = next_step(
            Trajectory(points, ruler), moves_the_model(trace.changes_class, trace.scene), is_spare=len(added) >= usual
        )
        if step is None:
            break
        theta = _middle(points[step].theta, points[step + 1].theta, float(trace.thetas[-1]))
        yield "between frames"
        frame, odds, estimate = probe(theta)
        if findings.jackknife is not None and not estimate.jackknife.size:
            break  # this frame had too few samples for an error bar, and the others' would be of no use beside it
        jackknife = None if findings.jackknife is None else estimate.jackknife
        added.append(replace(_point(trace, theta, frame, odds, estimate.map), jackknife=jackknife))
        all_odds.append(odds)
        points = _in_order([*points, added[-1]])
    stored_as = trace.frames.dtype if trace.frames.dtype.names else np.dtype(np.float16)
    return replace(
        findings,
        thetas=np.array([point.theta for point in added]),
        frames=np.array([point.frame for point in added], stored_as).reshape(-1, *trace.frames.shape[1:]),
        log_odds=np.array(all_odds).reshape(-1, trace.log_odds.shape[1]),
        maps=np.array([point.map for point in added]).reshape(-1, *maps.shape[1:]),
        jackknife=None
        if findings.jackknife is None
        else np.array([*findings.jackknife, *(point.jackknife for point in added)]),
    )


def _middle(first: float, last: float, end: float) -> float:
    """The midpoint, rounded as a longer series' theta would be, so that the two share a cached map."""
    share = Fraction((first + last) / 2 / end).limit_denominator(1_000_000)
    return end * (share.numerator / share.denominator)
