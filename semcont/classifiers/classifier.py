"""The one face that explainers see of a model."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np

from semcont.classifiers import outputs
from semcont.classifiers.settings import ModelSettings
from semcont.errors import Declined, InputError, brief
from semcont.series.fitting import Canvas

# A NumPy array, or a torch tensor on the model's device. Masking code uses only what both have.
Native = Any


def probes(size: tuple[int, int], channels: int) -> np.ndarray:
    """Five unlike (C, H, W) pictures in 0..1, to find out how a model behaves."""
    rng = np.random.default_rng(0)
    coarse = rng.random((5, channels, 4, 4))
    blocks = coarse[:, :, np.arange(size[0]) * 4 // size[0]][..., np.arange(size[1]) * 4 // size[1]]
    levels = np.array([1.0, 0.3, 0.8, 0.55, 0.95])[:, None, None, None]
    return (levels * (0.85 * blocks + 0.15 * rng.random(blocks.shape))).astype(np.float32)


_pool = cache(ThreadPoolExecutor)


class Runtime:
    """Runs a network on scaled (N, C, H, W) batches."""

    canvas: Canvas
    digest: str  # of the network's content
    activation: outputs.Kind | None = None  # the final one, which has been taken off
    device = "cpu"
    batch_size: int
    workers = 1  # how many batches to run at once
    notes: list[str]

    def put(self, array: np.ndarray) -> Native:
        return array

    def get(self, array: Native) -> np.ndarray:
        return array

    def take(self, table: Native, columns: Native) -> Native:
        """`table[:, columns]`. NumPy's own indexing would put the rows last in memory, and slow all that follows."""
        return np.take(table, columns, axis=1)

    def forward(self, batch: Native) -> Native:
        """(N, K) outputs."""
        raise NotImplementedError

    def back_off(self, error: Exception) -> bool:
        """Shrink `batch_size` if that may cure the error."""
        return False

    def layers(self) -> list[str]:
        """The feature maps that Grad-CAM can use, first to last."""
        raise NotImplementedError

    def default_layer(self) -> str:
        raise NotImplementedError

    def gradients(self, layer: str) -> Callable[[Native, int], tuple[np.ndarray, np.ndarray]]:
        """A function from a batch of one and a class to the (C, h, w) features and their (C,) mean gradients."""
        raise NotImplementedError

    def slopes(self, layer: str) -> Callable[[Native, int], tuple[np.ndarray, np.ndarray]]:
        """As `gradients`, with the gradient at each place: (C, h, w)."""
        raise NotImplementedError

    def input_gradients(self) -> Callable[[Native, int], np.ndarray]:
        """A function from a batch and a class to the gradient of that class's logit, shaped as the batch."""
        raise NotImplementedError


class Classifier:
    """Takes pictures in 0..1 and gives each class's log-odds."""

    def __init__(self, runtime: Runtime, settings: ModelSettings, labels: Sequence[str] | None = None) -> None:
        self.runtime = runtime
        self.canvas = runtime.canvas
        height, width = self.canvas.size
        self.settings = settings.with_scale((0,), (1,)).model_copy(update={"size": f"{width}x{height}"})
        gain, bias = self.settings.affine(self.canvas.channels)
        self._gain = gain
        self._affine = None if self.settings.scale == "unit" else (runtime.put(gain), runtime.put(bias))
        self.notes = list(runtime.notes)

        pictures = runtime.put(probes(self.canvas.size, self.canvas.channels))
        raw = self._raw(lambda rows: pictures[rows], 0, len(pictures))
        self.kind = self._kind(raw)
        self.classes = outputs.log_odds(raw, self.kind).shape[1]
        self.labels = list(labels) if labels and len(labels) == self.classes else None
        parts = (runtime.digest, runtime.device, self.canvas, self.kind, self.settings.bgr)
        self.fingerprint = hashlib.sha256(repr(parts).encode() + gain.tobytes() + bias.tobytes()).hexdigest()

    def _kind(self, raw: np.ndarray) -> outputs.Kind:
        if self.runtime.activation:
            return self.runtime.activation
        if self.settings.returns != "auto":
            told: dict[str, outputs.Kind] = {"logits": "softmax", "multilabel": "sigmoid"}
            return told.get(self.settings.returns, "probabilities")
        if raw.shape[1] == 1 and raw.min() >= 0 and raw.max() <= 1:
            self.notes.append(
                "The model's single output was read as a logit. For a probability, set model.returns=probabilities."
            )
        return outputs.recognise(raw)

    def rescaled(self, settings: ModelSettings) -> "Classifier":
        return Classifier(self.runtime, settings, self.labels)

    def label(self, index: int) -> str:
        return self.labels[index] if self.labels else f"class {index}"

    def _scaled(self, batch: Native) -> Native:
        if self._affine:
            batch = batch * self._affine[0] + self._affine[1]
        return self._ordered(batch)

    def _ordered(self, batch: Native) -> Native:
        return batch[:, [2, 1, 0]] if self.settings.bgr and self.canvas.channels == 3 else batch

    def _raw(self, make: Callable[[slice], Native], start: int, stop: int) -> np.ndarray:
        def forward(rows: slice) -> Native:
            return self.runtime.forward(self._scaled(make(rows)))

        while True:
            size = self.runtime.batch_size
            batches = [slice(first, min(stop, first + size)) for first in range(start, stop, size)]
            each = _pool(self.runtime.workers).map if min(self.runtime.workers, len(batches)) > 1 else map
            try:
                # All are started before any is fetched, so that a GPU never waits between batches.
                results = list(each(forward, batches))
                return np.concatenate([self.runtime.get(result) for result in results])
            except InputError:
                raise
            except Exception as error:
                if not self.runtime.back_off(error):
                    raise InputError(
                        f"The model failed while running ({brief(error)}). Check its size and export."
                    ) from error

    def stream(self, make: Callable[[slice], Native], count: int, target: int) -> np.ndarray:
        """One class's log-odds for `count` pictures that `make` builds a batch at a time, as (n, C, H, W)."""
        block = max(self.runtime.batch_size, 2**22 // self.classes)  # bounds memory where classes are many
        parts = (self._raw(make, start, min(count, start + block)) for start in range(0, count, block))
        return np.concatenate([outputs.class_log_odds(raw, self.kind, target) for raw in parts])

    def put_frames(self, frames: np.ndarray) -> Native:
        """(..., H, W, C) frames as (..., C, H, W) on the model's device."""
        return self.runtime.put(np.ascontiguousarray(np.moveaxis(frames, -1, -3), dtype=np.float32))

    def log_odds(self, frames: np.ndarray) -> np.ndarray:
        """(N, K) log-odds of (N, H, W, C) frames."""
        return outputs.log_odds(self._raw(lambda rows: self.put_frames(frames[rows]), 0, len(frames)), self.kind)

    def _need_logits(self) -> None:
        if self.kind == "probabilities":
            raise Declined("the model returns probabilities and its logits cannot be reached; export it without them")

    def gradients(
        self, layer: str, each_place: bool = False
    ) -> Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]:
        """A function from a frame and a class to the layer's features and their gradients, or the means of those."""
        self._need_logits()
        compute = self.runtime.slopes(layer) if each_place else self.runtime.gradients(layer)
        return lambda frame, target: compute(self._scaled(self.put_frames(frame[None])), target)

    def input_gradients(self) -> Callable[[np.ndarray, int], np.ndarray]:
        """A function from (N, H, W, C) frames and a class to the gradient of its logit at each value in 0..1."""
        self._need_logits()
        compute = self.runtime.input_gradients()

        def gradients(frames: np.ndarray, target: int) -> np.ndarray:
            slopes = self._ordered(compute(self._scaled(self.put_frames(frames)), target))
            return np.moveaxis(slopes.astype(np.float64) * self._gain, 1, -1)

        return gradients


def cpu_batch_size(size: tuple[int, int], multiple: int = 1) -> int:
    """Small batches stay in the processor's cache, and beat large ones."""
    return multiple * max(1, int(np.clip(2**17 // (size[0] * size[1]), 4, 64)) // multiple)
