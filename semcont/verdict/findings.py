"""What a verdict needs from the model besides an explainer's maps. A run gathers it, so scoring calls no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from semcont.verdict.merit import PROBES, Mark

_UNTOLD = -9  # stands for None in an array of marks


def _told(value: float) -> float | None:
    return None if value == _UNTOLD else value


@dataclass(frozen=True)
class Findings:
    """Each part is None where it was not gathered."""

    # The frames that bisection added beside the series, in the order of their making.
    thetas: np.ndarray | None = None
    frames: np.ndarray | None = None
    log_odds: np.ndarray | None = None
    maps: np.ndarray | None = None
    outlines: np.ndarray | None = None  # 1 where the target is on each, if it has a place
    jackknife: np.ndarray | None = None  # for each frame of the series, then each added one; noise.py describes it
    # The tests of trust.
    checked: np.ndarray | None = None  # the frames' numbers, the reference first
    reseeded: np.ndarray | None = None  # their maps under another seed
    agreement: np.ndarray | None = None  # the correlation between the maps of two seeds, on those that tell
    marks: np.ndarray | None = None  # a row for each: its fidelity, its specificity, and the impostors' fidelities
    foretold: np.ndarray | None = None  # (marks, 2, probes): what the map foretold, and the effects

    def with_marks(self, marks: Sequence[Mark], foretold: np.ndarray) -> "Findings":
        rows = [[_UNTOLD if one is None else one for one in (*mark[:2], *mark.impostors)] for mark in marks]
        return replace(self, marks=np.array(rows, np.float64), foretold=foretold)

    def as_marks(self) -> list[Mark]:
        rows = [] if self.marks is None else self.marks.tolist()
        return [Mark(_told(fidelity), _told(specificity), impostors) for fidelity, specificity, *impostors in rows]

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
            "outlines": (added, *map_shape),
            "checked": (checks,),
            "reseeded": (checks, *map_shape),
            "foretold": (0 if self.marks is None else len(self.marks), 2, PROBES),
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
            and (self.agreement is None or self.agreement.ndim == 1)
            and (self.marks is None or (self.marks.ndim == 2 and self.marks.shape[1] > 2))
        )
