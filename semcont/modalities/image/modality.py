"""Pictures: frames are (H, W, C) in 0..1, and maps (H, W)."""

import numpy as np

from semcont.core.features import Cut, Features
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.modalities.image.controls import CONTROLS
from semcont.modalities.image.features import Cells, Pixels, Segments, Windows, fill_colour
from semcont.modalities.image.ready.maps import as_plane, enlarge, same_aspect

_FEATURES = {"cells": Cells, "segments": Segments, "windows": Windows, "points": Pixels}


class Pictures(Modality):
    controls = CONTROLS

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return _FEATURES[cut.kind](model, frame, cut)

    def blank(self, frame: np.ndarray, fill: str) -> np.ndarray:
        return fill_colour(frame, fill)

    def to_map(self, values: np.ndarray) -> np.ndarray:
        if values.ndim != 3:
            raise ValueError("its frames are no pictures")
        return values.sum(axis=-1)

    def fitted(self, result: np.ndarray, shape: tuple[int, ...]) -> np.ndarray | None:
        plane = as_plane(result, shape)
        if plane is None or not same_aspect(plane.shape, shape):
            return None
        return enlarge(plane, (shape[0], shape[1]))


PICTURES = Pictures()
