"""One explainer's maps along a series, and the distances between them. These are the slow part of scoring."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semcont.metrics.distances import DISTANCES, distances, is_flat, msd, normalise


@dataclass(frozen=True)
class Measured:
    to_reference: dict[str, np.ndarray]  # by distance: one per frame
    steps: np.ndarray  # each frame's MSD from the one before
    spans: np.ndarray  # per frame: the MSD across that step and its two neighbours
    noise: dict[str, float]  # by distance: the furthest that another seed moves the reference's map; empty if untried
    variance: float  # of the reference's map


class Explanations:
    """Remembers what it has measured, so that another window or normalisation is quick."""

    def __init__(self, maps: np.ndarray, repeats: np.ndarray | None = None, deletion: np.ndarray | None = None) -> None:
        self.maps = maps
        self.repeats = repeats  # the reference, explained again under other seeds
        self.deletion = deletion  # curves, as faithfulness.py describes them
        self._measured: dict[str, Measured] = {}

    @cached_property
    def flat(self) -> np.ndarray:
        return np.array([is_flat(np.asarray(one, np.float64)) for one in self.maps])

    def measured(self, normalisation: str) -> Measured:
        if normalisation not in self._measured:
            self._measured[normalisation] = self._measure(normalisation)
        return self._measured[normalisation]

    def _measure(self, how: str) -> Measured:
        reference = normalise(self.maps[0], how)
        recent = [reference] * 3
        rows, steps, threes = [], [], []
        for one in self.maps:
            current = normalise(one, how)
            rows.append(distances(current, reference))
            steps += distances(current, recent[-1], ("msd",))
            threes.append(msd(current, recent[0]))
            recent = [*recent[1:], current]
        spans = np.array(threes)[np.minimum(np.maximum(np.arange(len(threes)) + 1, 3), len(threes) - 1)]
        noise = {}
        if self.repeats is not None:
            reseeded = [distances(normalise(one, how), reference) for one in self.repeats]
            noise = dict(zip(DISTANCES, np.max(reseeded, axis=0).tolist(), strict=True))
        to_reference = dict(zip(DISTANCES, np.transpose(rows), strict=True))
        return Measured(to_reference, np.array(steps), spans, noise, float(reference.var()))
