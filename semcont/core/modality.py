"""All that is particular to one kind of input. The engine and the explainers reach it only through these."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from semcont.core.features import Cut, Features
from semcont.core.model import Model
from semcont.core.series import Series
from semcont.core.settings import Settings

# From a frame and its number to a map that never asks the model.
Control = Callable[[np.ndarray, int], np.ndarray]


class Source:
    """Where a run's frames come from."""

    groups: Sequence[Settings] = ()  # the settings that it reads

    def natural_size(self) -> tuple[int, ...]:
        """What to run a model at that states no size of its own."""
        raise NotImplementedError

    def extent(self) -> tuple[int, int]:
        """How many frames it has at least, and how many sets of finished maps. It decodes no frame."""
        raise NotImplementedError

    def series(self, form: Any) -> Series:
        """The frames, in a model's form."""
        raise NotImplementedError


class Modality:
    """A modality needs only `features` to be explained by hiding. By default, a map is shaped as its frame."""

    controls: Mapping[str, Control] = {}

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        raise NotImplementedError

    def blank(self, frame: np.ndarray, fill: str) -> np.ndarray:
        """What is left when all is hidden. It broadcasts to the frame."""
        return np.zeros(()) if fill == "black" else frame.mean()

    def to_map(self, values: np.ndarray) -> np.ndarray:
        """From a value for each of a frame's own. Raises ValueError if no frame has this shape."""
        return values

    def fitted(self, result: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
        """What someone's explainer returned, as a float64 map of this shape. None if it is no such thing."""
        return result.astype(np.float64) if result.shape == shape else None
