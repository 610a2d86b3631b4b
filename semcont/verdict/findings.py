"""What a verdict needs from the model besides an explainer's maps. A run gathers it, so scoring calls no model."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Findings:
    """Each part is None where it was not gathered. F frames are checked, against O other classes."""

    # The frames that bisection added beside the series, in the order of their making.
    thetas: np.ndarray | None = None
    frames: np.ndarray | None = None
    log_odds: np.ndarray | None = None
    maps: np.ndarray | None = None
    jackknife: np.ndarray | None = None  # for each frame of the series, then each added one; noise.py describes it
    # The tests of trust.
    checked: np.ndarray | None = None  # (F,): the frames' numbers, the reference first
    reseeded: np.ndarray | None = None  # their maps under another seed
    agreement: np.ndarray | None = None  # (F,): the correlation between the maps of two seeds
    likeness: np.ndarray | None = None  # (F, O): the correlation with each other class's map
    hiding: np.ndarray | None = None  # (F, 1 + O, 2, shares, 1 + O): the curves that trust.py describes

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: array for name, array in vars(self).items() if array is not None}

    def fits(self, frames: np.ndarray, log_odds: np.ndarray, map_shape: tuple[int, ...]) -> bool:
        """Whether its parts belong together, and to these frames, as those from a file may not."""
        added = 0 if self.thetas is None else self.thetas.size
        checks = 0 if self.checked is None else self.checked.size
        shapes = {
            "thetas": (added,),
            "frames": (added, *frames.shape[1:]),
            "log_odds": (added, log_odds.shape[1]),
            "maps": (added, *map_shape),
            "checked": (checks,),
            "reseeded": (checks, *map_shape),
            "agreement": (checks,),
        }
        arrays = self.arrays()
        numbers = [array for name, array in arrays.items() if name != "frames" or frames.dtype.names is None]
        bisection = {"thetas", "frames", "log_odds", "maps"}
        return (
            all(array.shape == shapes.get(name, array.shape) for name, array in arrays.items())
            and all(array.dtype.kind in "fi" and np.isfinite(array).all() for array in numbers)
            and (self.frames is None or self.frames.dtype.names == frames.dtype.names)
            and len(bisection & arrays.keys()) in (0, len(bisection))
            and (self.checked is None or set(self.checked.tolist()) <= set(range(len(frames))))
            and (self.jackknife is None or (self.jackknife.ndim, len(self.jackknife)) == (3, len(frames) + added))
            and (self.likeness is None or (self.likeness.ndim, len(self.likeness)) == (2, checks))
            and (self.hiding is None or (self.hiding.ndim, len(self.hiding)) == (5, checks))
        )
