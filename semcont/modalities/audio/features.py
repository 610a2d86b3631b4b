"""Hiding parts of a sound. Its grid is cut up as a picture is, and each mask is turned back into a wave."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from semcont.core.features import Components, Cut, Features, Masks
from semcont.core.model import Model
from semcont.core.runtime import Native
from semcont.modalities.audio.sound import SoundForm
from semcont.modalities.audio.spectrum import Spectrum
from semcont.modalities.planes import FEATURES


class _InNumpy:
    """Stands where a picture's features expect their model, to lay out their arrays."""

    def put(self, array: np.ndarray) -> np.ndarray:
        return array

    def take(self, table: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return table[:, columns]

    def put_frames(self, frames: np.ndarray) -> Native:
        return np.moveaxis(frames, -1, -3)


class SpectrogramParts(Features):
    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        assert isinstance(model.form, SoundForm)
        self._spectrum = Spectrum(frame)
        bands, columns = self._spectrum.shape
        rows = 1 if model.form.whole_stretches and cut.kind != "points" else bands
        # A white picture with black as its fill gives the masks themselves.
        cut = replace(cut, fill="black", method="soft" if cut.method == "soft" else "grid")
        self._parts = FEATURES[cut.kind](cast(Model, _InNumpy()), np.ones((rows, columns, 1), np.float32), cut)
        super().__init__(model, self._parts.count)
        self.shifts = self._parts.shifts

    def _whole(self, planes: np.ndarray) -> np.ndarray:
        return np.broadcast_to(planes, (*planes.shape[:-2], *self._spectrum.shape)).copy()

    def showing(self, shown: Native) -> Native:
        return self._spectrum.under(self._parts.showing(shown)[:, 0])

    def to_map(self, values: np.ndarray) -> np.ndarray:
        return self._whole(self._parts.to_map(values))

    def masks(self, shown: np.ndarray, rng: Callable[[], np.random.Generator], paired: bool) -> Masks:
        masks = self._parts.masks(shown, rng, paired)

        def components(keep: float) -> Components:
            found = masks.components(keep)
            return replace(found, to_map=lambda values: self._whole(found.to_map(values)))

        return Masks(
            lambda rows: self._spectrum.under(masks.inputs(rows)[:, 0]),
            components,
            lambda weights, groups: self._whole(masks.weighted_sums(weights, groups)),
        )
