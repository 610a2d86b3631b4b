"""The way that an explainer's map takes along a series, through the series' frames and any that were added.

Distances here are root mean squares, which are true distances, so that a step can be compared with the whole way.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from semcont.verdict import noise
from semcont.verdict.distances import distances, normalise
from semcont.verdict.terms import OF_CLASSES, Terms


@dataclass(frozen=True, eq=False)
class Point:
    theta: float
    map: np.ndarray
    jackknife: np.ndarray | None = None
    frame: np.ndarray | None = None
    log_odds: float | None = None  # of the series' class
    explained: int = 0  # the class that the map is for
    number: int | None = None  # in the series; None for an added frame
    terms: Terms = OF_CLASSES
    probes: np.ndarray | None = None  # as probes.py describes them
    by_edits: bool = False  # nothing lies between it and its neighbours


def within(thetas: np.ndarray, window: float | None) -> np.ndarray:
    if window is None:
        return np.ones(len(thetas), bool)
    return np.abs(thetas - thetas[0]) <= window * (1 + 1e-9)


def firsts(inputs: Iterable[Hashable]) -> np.ndarray:
    """For each: whether it differs from all before it."""
    places: dict[Hashable, int] = {}
    return np.array([places.setdefault(one, place) == place for place, one in enumerate(inputs)])


def points_along(maps: np.ndarray, thetas: np.ndarray, log_odds: np.ndarray | None = None) -> list[Point]:
    """For maps of which nothing else is known."""
    odds = [None] * len(maps) if log_odds is None else log_odds.tolist()
    return [Point(float(thetas[n]), maps[n], log_odds=odds[n], number=n) for n in range(len(maps))]


@dataclass(frozen=True)
class Gap:
    """Between two maps."""

    size: float
    noise: float = 0  # what sampling alone would make it
    replicas: tuple[float, ...] = ()  # its size without each block of samples

    @property
    def clear(self) -> float:
        """What would be left of it with endless samples."""
        return max(0, self.size**2 - self.noise**2) ** 0.5


class Ruler:
    """Remembers what it has measured, so that a frame more or another window is quick."""

    def __init__(self, normalisation: str) -> None:
        self.normalisation = normalisation
        self._gaps: dict[tuple[Point, Point], Gap] = {}

    def between(self, first: Point, second: Point) -> Gap:
        if (first, second) not in self._gaps:
            self._gaps[first, second] = self._measure(first, second)
        return self._gaps[first, second]

    def _measure(self, first: Point, second: Point) -> Gap:
        how = self.normalisation
        (squared,) = distances(normalise(second.map, how), normalise(first.map, how), ("msd",))
        if first.jackknife is None or second.jackknife is None or not squared:
            return Gap(squared**0.5)
        changes = noise.replicas(second.map, second.jackknife, how) - noise.replicas(first.map, first.jackknife, how)
        sizes = np.sqrt(np.mean(changes**2, axis=1))
        return Gap(squared**0.5, float(noise.variance(changes).mean()) ** 0.5, tuple(sizes))


class Trajectory:
    def __init__(self, points: list[Point], ruler: Ruler) -> None:
        """`points` are those within the window, in order, the reference first."""
        self.points, self.ruler = points, ruler
        self.places = np.array([abs(point.theta - points[0].theta) for point in points])
        self.own = [point for point in points if point.number is not None]  # so that bisection changes no yardstick
        self.away = [ruler.between(points[0], point) for point in self.own]
        self.steps = [ruler.between(*pair) for pair in pairwise(points)]  # step n leads from point n to point n + 1
        self.furthest = max(self.away, key=lambda gap: gap.size)
        self.way = self.furthest.size

    @property
    def is_probed(self) -> bool:
        return self.points[0].probes is not None

    @cached_property
    def widths(self) -> np.ndarray:
        """Of the steps, as shares of theta's range."""
        return np.abs(np.diff(self.places)) / self.places.max() if self.places.any() else self.places[1:]

    @cached_property
    def shares(self) -> np.ndarray:
        """The steps as shares of the way, without their sampling noise."""
        return np.array([step.clear for step in self.steps]) / self.way

    def input_share(self, step: int) -> float:
        """How far the input moves in a step, as a share of the furthest that it gets. 0 if that is not known."""
        first, second, start = self.points[step].frame, self.points[step + 1].frame, self.points[0].frame
        if first is None or second is None or start is None or start.dtype.names:  # records are no numbers to subtract
            return 0
        whole = max(np.linalg.norm(np.subtract(start, one.frame)) for one in self.own if one.frame is not None)
        return float(np.linalg.norm(first.astype(np.float32) - second) / (whole or 1))

    def error_of(self, step: Gap) -> float:
        """Of its share of the way."""
        if not (step.replicas and self.furthest.replicas and min(self.furthest.replicas) > 0):
            return 0
        return float(noise.variance(np.divide(step.replicas, self.furthest.replicas))) ** 0.5
