"""The parts of one input that can be hidden. Explainers that hide things know nothing else of the input."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from semcont.core.model import Model
from semcont.core.runtime import Native

MOST_COMPONENTS = 400


@dataclass(frozen=True)
class Cut:
    """How an explainer wants an input cut up. Each modality does what comes nearest."""

    # cells: a soft grid, used only by `masks`. segments: pieces that belong together. windows: patches that overlap.
    # points: every place of a map by itself.
    kind: Literal["cells", "segments", "windows", "points"]
    fill: str  # the baseline that replaces a hidden part: mean, border, black or segment_mean
    number: int = 0  # of segments in all; of cells or windows along each side
    method: Literal["grid", "slic", "quickshift", "soft"] = "grid"  # of finding segments
    size: float = 0  # of a window, as a share of the side


@dataclass(frozen=True)
class Components:
    """The main ways in which random masks differ: eigenvectors of their covariance, of unit length."""

    values: np.ndarray  # (masks, k): each mask's difference from the mean mask, along each
    variances: np.ndarray  # (k,): of those values, over all masks that could be drawn
    to_map: Callable[[np.ndarray], np.ndarray]  # from a value along each


@dataclass(frozen=True)
class Masks:
    inputs: Callable[[slice | np.ndarray], Native]  # the input under some of the masks
    components: Callable[[float], Components]  # from the chance that a part is shown
    # From a weight and a group for each of the first masks, to each group's weighted sum of them, as a map.
    weighted_sums: Callable[[np.ndarray, np.ndarray], np.ndarray]


class Features:
    shifts = False  # `masks` moves the parts, so that two masks differ even if they show the same ones

    def __init__(self, model: Model, count: int) -> None:
        self.model, self.count = model, count

    def showing(self, shown: Native) -> Native:
        """A batch of inputs. `shown` is (n, count), on the model's device: 1 where a part stays, and else 0."""
        raise NotImplementedError

    def to_map(self, values: np.ndarray) -> np.ndarray:
        """The map that gives each part its value."""
        raise NotImplementedError

    def differ_from_fill(self) -> np.ndarray:
        """For each part: whether hiding it changes the input at all."""
        return np.ones(self.count, bool)

    def masks(self, shown: np.ndarray, rng: Callable[[], np.random.Generator], paired: bool) -> Masks:
        """Random masks, as RISE uses. A grid may be shifted at random for each, and alike for both of a pair.

        `rng` gives the generator for one number a mask.
        """
        native = self.model.put(shown.astype(np.float32))

        def weighted_sums(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
            sums = np.zeros((groups.max() + 1, self.count))
            np.add.at(sums, groups, shown[: len(weights)] * weights[:, None])
            return np.array([self.to_map(values) for values in sums])

        def components(keep: float) -> Components:
            fitted = min(self.count, MOST_COMPONENTS)
            variances, rest = np.full(fitted, keep * (1 - keep)), (0, self.count - fitted)
            return Components(shown[:, :fitted] - keep, variances, lambda values: self.to_map(np.pad(values, rest)))

        return Masks(lambda rows: self.showing(native[rows]), components, weighted_sums)
