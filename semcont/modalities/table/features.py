"""Hiding columns. However an explainer asks for a row to be cut, its parts are its columns."""

import numpy as np

from semcont.core.features import Features
from semcont.core.model import Model
from semcont.core.preprocessing import Alternatives
from semcont.core.runtime import Native
from semcont.modalities.table.row import cells_of


class Columns(Features):
    """The hidden ones take their values from each row of the background in turn, as in SHAP."""

    def __init__(self, model: Model, frame: np.ndarray) -> None:
        super().__init__(model, len(frame))
        self._own, self._background = cells_of(frame), model.form.background

    def showing(self, shown: Native) -> Alternatives:
        rows = np.where(shown[:, None] > 0.5, self._own, self._background)
        return Alternatives(rows.reshape(-1, self.count), len(self._background))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        return np.array(values, np.float64)

    def differ_from_fill(self) -> np.ndarray:
        return (self._background != self._own).any(axis=0)
