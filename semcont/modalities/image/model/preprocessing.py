"""From pictures in 0..1 to what a network takes: channels first, scaled, and in its order of colours."""

from collections.abc import Callable
from typing import Any

import numpy as np

from semcont.core.preprocessing import Preprocessor
from semcont.core.runtime import Native
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.settings import PictureModelSettings


def probes(size: tuple[int, int], channels: int) -> np.ndarray:
    """Five unlike (C, H, W) pictures in 0..1."""
    rng = np.random.default_rng(0)
    coarse = rng.random((5, channels, 4, 4))
    blocks = coarse[:, :, np.arange(size[0]) * 4 // size[0]][..., np.arange(size[1]) * 4 // size[1]]
    levels = np.array([1.0, 0.3, 0.8, 0.55, 0.95])[:, None, None, None]
    return (levels * (0.85 * blocks + 0.15 * rng.random(blocks.shape))).astype(np.float32)


class PicturePreprocessor(Preprocessor):
    on_device = True

    def __init__(self, canvas: Canvas, settings: PictureModelSettings) -> None:
        super().__init__(canvas, probes(canvas.probe_size, canvas.channels))
        self._gain, self._bias = settings.affine(canvas.channels)
        self._is_scaled, self._is_reversed = settings.scale != "unit", settings.bgr and canvas.channels == 3
        self._on_device: dict[Any, list[Any]] = {}
        self.identity = [repr(canvas), settings.bgr, self._gain.tolist(), self._bias.tolist()]

    def under(self, settings: PictureModelSettings) -> Any:
        return PicturePreprocessor(self.form, settings)

    def extremes(self) -> np.ndarray:
        some = self.sample[:2]
        return np.concatenate([30 * some, -30 * some])

    def inputs(self, frames: np.ndarray) -> np.ndarray:
        """(..., H, W, C) frames as (..., C, H, W)."""
        return np.ascontiguousarray(np.moveaxis(frames, -1, -3), dtype=np.float32)

    def batch(self, inputs: Native) -> Native:
        if self._is_scaled:
            gain, bias = self._beside(inputs)
            inputs = inputs * gain
            inputs += bias
        return self._ordered(inputs)

    def _beside(self, inputs: Native) -> list[Any]:
        """The gain and the bias, where the inputs are. Copying them to a GPU for each batch would make it wait."""
        if isinstance(inputs, np.ndarray):
            return [self._gain, self._bias]
        if inputs.device not in self._on_device:
            self._on_device[inputs.device] = [inputs.new_tensor(self._gain), inputs.new_tensor(self._bias)]
        return self._on_device[inputs.device]

    def _ordered(self, batch: Native) -> Native:
        return batch[:, [2, 1, 0]] if self._is_reversed else batch

    def gradients(self, points: np.ndarray, compute: Callable[[Any], np.ndarray]) -> np.ndarray:
        return np.moveaxis(self._ordered(super().gradients(points, compute)) * self._gain, 1, -1)
