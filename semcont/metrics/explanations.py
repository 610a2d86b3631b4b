"""One explainer's maps along a series, and the distances between them. These are the slow part of scoring."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from semcont.metrics.distances import DISTANCES, distances, is_flat, normalise
from semcont.metrics.findings import Findings
from semcont.metrics.label import Label
from semcont.metrics.path import Path, Point, Ruler, within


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
    deletion: np.ndarray | None = None  # curves, as faithfulness.py describes them
    findings: Findings = field(default_factory=Findings)
    checked_odds: np.ndarray | None = None  # the explained class's log-odds on the frames where trust was tested
    is_given: bool = False  # the user computed the maps elsewhere
    saved_label: Label | None = None  # by an earlier rule

    def __post_init__(self) -> None:
        self._measured: dict[str, Measured] = {}
        self._rulers: dict[str, Ruler] = {}

    def path(self, normalisation: str, window: float | None) -> Path:
        inside = within(np.array([point.theta for point in self.points]), window)
        ruler = self._rulers.setdefault(normalisation, Ruler(normalisation))
        return Path(list(compress(self.points, inside)), ruler)

    @cached_property
    def flat(self) -> np.ndarray:
        return np.array([is_flat(np.asarray(one, np.float64)) for one in self.maps])

    def measured(self, normalisation: str) -> Measured:
        if normalisation not in self._measured:
            self._measured[normalisation] = self._measure(normalisation)
        return self._measured[normalisation]

    def _measure(self, how: str) -> Measured:
        reference = normalise(self.maps[0], how)
        previous, rows, steps = reference, [], []
        for one in self.maps:
            current = normalise(one, how)
            rows.append(distances(current, reference))
            steps += distances(current, previous, ("msd",))
            previous = current
        noise = {}
        if self.repeats is not None:
            reseeded = [distances(normalise(one, how), reference) for one in self.repeats]
            noise = dict(zip(DISTANCES, np.max(reseeded, axis=0).tolist(), strict=True))
        to_reference = dict(zip(DISTANCES, np.transpose(rows), strict=True))
        return Measured(to_reference, np.array(steps), noise)
