"""One explainer's maps along a series, and the distances between them. These are the slow part of scoring."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from semcont.verdict.distances import DISTANCES, distances, is_flat, normalise
from semcont.verdict.findings import Findings
from semcont.verdict.threads import each
from semcont.verdict.trajectory import Point, Ruler, Trajectory, within

NORMALISATIONS = ("minmax", "raw")


@dataclass(frozen=True)
class Measured:
    to_reference: dict[str, np.ndarray]  # by distance: one per frame
    steps: np.ndarray  # each frame's MSD from the one before
    noise: dict[str, float]  # by distance: the furthest that another seed moves the reference's map; empty if untried


@dataclass(eq=False)
class Explanations:
    """Remembers what it has measured, so that another window or normalisation is quick."""

    maps: np.ndarray
    points: list[Point]  # the same maps and any that were added, in the order of the series
    repeats: np.ndarray | None = None  # the reference, explained again under other seeds
    findings: Findings = field(default_factory=Findings)
    is_given: bool = False  # the user computed the maps elsewhere

    def __post_init__(self) -> None:
        self._measured: dict[str, Measured] = {}
        self._rulers: dict[str, Ruler] = {}

    def trajectory(self, normalisation: str, window: float | None) -> Trajectory:
        inside = within(np.array([point.theta for point in self.points]), window)
        ruler = self._rulers.setdefault(normalisation, Ruler(normalisation))
        return Trajectory(list(compress(self.points, inside)), ruler)

    @cached_property
    def flat(self) -> np.ndarray:
        return np.array([is_flat(np.asarray(one, np.float64)) for one in self.maps])

    def measured(self, normalisation: str) -> Measured:
        deque(self.measuring(), maxlen=0)
        return self._measured[normalisation]

    def measuring(self) -> Iterator[None]:
        """Yields after each map. Both normalisations are always wanted, and one sort of a map serves both."""
        if self._measured:
            return
        first = np.sort(self.maps[0], axis=None)
        references = {how: (normalise(self.maps[0], how), normalise(first, how)) for how in NORMALISATIONS}

        def measure(number: int) -> list[list[float]]:
            one, before = self.maps[number], self.maps[max(0, number - 1)]
            ordered, found = np.sort(one, axis=None), []
            for how, (reference, in_order) in references.items():
                current = normalise(one, how)
                away = distances(current, reference, in_order=(normalise(ordered, how), in_order))
                found.append(away + distances(current, normalise(before, how), ("msd",)))
            return found

        rows = []
        for row in each(measure, len(self.maps), first.size):
            rows.append(row)
            yield
        self._measured = {
            how: Measured(dict(zip(DISTANCES, table[:-1], strict=True)), table[-1], self._noise(how))
            for how, table in zip(NORMALISATIONS, np.transpose(rows, (1, 2, 0)).copy(), strict=True)
        }

    def _noise(self, how: str) -> dict[str, float]:
        if self.repeats is None:
            return {}
        reseeded = [distances(normalise(one, how), normalise(self.maps[0], how)) for one in self.repeats]
        return dict(zip(DISTANCES, np.max(reseeded, axis=0).tolist(), strict=True))
