"""A picture model, whatever runs it."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from semcont.core.doubts import Doubt
from semcont.core.errors import Declined, InputError, Note
from semcont.core.model import Attention, Batches, LayerGradients, Model, Native, opposite
from semcont.models import doubts, outputs
from semcont.models.examination import failed, stays_a_probability
from semcont.models.runtime import Runtime, probes
from semcont.models.settings import ModelSettings


class Classifier(Model):
    """Takes pictures in 0..1 and gives each class's log-odds, or a regression's values."""

    def __init__(self, runtime: Runtime, settings: ModelSettings, labels: Sequence[str] | None = None) -> None:
        self.runtime = runtime
        self.form = self.canvas = runtime.canvas
        self.digest, self.device, self.overlap = runtime.digest, runtime.device, runtime.overlap
        self._scale_as(settings)
        pictures = probes(self.canvas.size, self.canvas.channels)
        raw = self._raw(lambda rows: runtime.put(pictures[rows]), 0, len(pictures), runtime.forward)
        bounded = stays_a_probability(runtime, self.settings.scaled(pictures), raw)
        self.kind, assumed = outputs.recognise(raw, runtime.ending, self.settings.returns, bounded)
        self.of_values = self.kind == "value"
        self.notes: list[Note] = [*runtime.notes, *assumed]
        self.classes = outputs.log_odds(raw, self.kind).shape[1]
        self.labels = list(labels) if labels and len(labels) == self.classes else None
        self.is_bare = outputs.is_bare(raw, runtime.ending, self.settings.returns, self.kind)

    def _scale_as(self, settings: ModelSettings) -> None:
        height, width = self.canvas.size
        self.settings = settings.with_scale((0,), (1,)).model_copy(update={"size": f"{width}x{height}"})
        self.groups, self.precision = [self.settings], settings.precision
        self.rounded = Model.rounded if settings.compile else "Altered inputs"
        self._gain, self._bias = self.settings.affine(self.canvas.channels)
        unchanged = self.settings.scale == "unit"
        self._affine = None if unchanged else (self.runtime.put(self._gain), self.runtime.put(self._bias))

    @property
    def batch_size(self) -> int:
        return self.runtime.batch_size

    @property
    def identity(self) -> str:
        """A digest of all that decides the scores, but for the device's rounding."""
        reading = (self.runtime.digest, self.canvas, self.kind, self.settings.bgr, self.settings.precision)
        return hashlib.sha256(repr(reading).encode() + self._gain.tobytes() + self._bias.tobytes()).hexdigest()

    @property
    def settled(self) -> dict[str, Any]:
        own = {
            "model.size": self.settings.size,
            "model.precision": self.precision,
            "model.compile": self.settings.compile,
        }
        return own | super().settled

    @property
    def fingerprint(self) -> str:
        """The identity, and how it is run, since each runtime rounds in its own way."""
        runtime = type(self.runtime).__name__
        return f"{self.identity} {self.runtime.device} {runtime} {self.settings.compile}{self.runtime.edition}"

    def rescaled(self, settings: ModelSettings) -> "Classifier":
        other = copy.copy(self)
        other._scale_as(settings)
        return other

    def in_float32(self) -> "Classifier | None":
        if self.precision == "float32" or not self.settings.compile:
            return None
        return self.rescaled(self.settings.model_copy(update={"precision": "float32"}))

    def scalings(self) -> Doubt:
        def under(scale: str) -> "Classifier":
            if scale == self.settings.scale:
                return self
            return self.rescaled(self.settings.model_copy(update={"scale": scale, "mean": None, "std": None}))

        usual = doubts.scaling(self.canvas.channels, under)
        return usual._replace(values={**usual.values, "custom": "Custom"}) if self.settings.scale == "custom" else usual

    def _scaled(self, batch: Native) -> Native:
        if self._affine:
            batch = batch * self._affine[0]
            batch += self._affine[1]
        return self._ordered(batch)

    def _ordered(self, batch: Native) -> Native:
        return batch[:, [2, 1, 0]] if self.settings.bgr and self.canvas.channels == 3 else batch

    def _raw(self, make: Batches, start: int, stop: int, run: Callable[[Native], Native]) -> np.ndarray:
        def forward(rows: slice) -> Native:
            if self._watch:
                self._watch()
            with self.runtime.exclusive():
                return run(self._scaled(make(rows)))

        while True:
            size = self.runtime.batch_size
            batches = [slice(first, min(stop, first + size)) for first in range(start, stop, size)]
            workers = min(self.runtime.workers, len(batches))
            try:
                # All are started before any is fetched, so that a GPU never waits between batches.
                with ThreadPoolExecutor(workers) as pool:  # its own, so that no job queues behind another's batches
                    results = list((pool.map if workers > 1 else map)(forward, batches))
                return np.concatenate([self.runtime.get(result) for result in results])
            except InputError:
                raise
            except Exception as error:
                if not self.runtime.back_off(error):
                    raise failed(error) from error

    def stream(self, make: Batches, count: int, classes: Sequence[int], sampled: bool = False) -> np.ndarray:
        run = self.runtime.forward_samples if sampled and self.precision != "float32" else self.runtime.forward_quickly
        block = max(self.runtime.batch_size, 2**22 // self.classes)  # bounds memory where classes are many
        parts = []
        for start in range(0, count, block):
            raw = self._raw(make, start, min(count, start + block), run)
            parts.append(np.column_stack([outputs.class_log_odds(raw, self.kind, target) for target in classes]))
        return np.concatenate(parts)

    def put(self, array: np.ndarray) -> Native:
        return self.runtime.put(array)

    def take(self, table: Native, columns: Native) -> Native:
        return self.runtime.take(table, columns)

    def put_frames(self, frames: np.ndarray) -> Native:
        """(..., H, W, C) frames as (..., C, H, W) on the model's device."""
        return self.runtime.put(np.ascontiguousarray(np.moveaxis(frames, -1, -3), dtype=np.float32))

    def log_odds(self, frames: np.ndarray, altered: bool = False) -> np.ndarray:
        run = self.runtime.forward_quickly if altered else self.runtime.forward
        raw = self._raw(lambda rows: self.put_frames(frames[rows]), 0, len(frames), run)
        return outputs.log_odds(raw, self.kind)

    def _need_logits(self) -> None:
        if self.kind not in ("softmax", "sigmoid", "value"):
            raise Declined("the model returns probabilities and its logits cannot be reached; export it without them")

    def _logit_of(self, target: int) -> tuple[int, int]:
        """The class to ask the runtime for, and the sign to give its gradient. A lone output is class 1 to it."""
        if not self.of_values:
            return target, 1
        index, sign = (target, 1) if target >= 0 else (opposite(target), -1)
        return (index if self.classes > 1 else 1), sign

    def layers(self) -> list[str]:
        return self.runtime.layers()

    def default_layer(self) -> str:
        return self.runtime.default_layer()

    def layer_gradients(self, layer: str, each_place: bool = False) -> LayerGradients:
        self._need_logits()
        compute = self.runtime.layer_gradients(layer) if each_place else self.runtime.mean_layer_gradients(layer)

        def gradients(frame: np.ndarray, target: int) -> tuple[np.ndarray, np.ndarray]:
            index, sign = self._logit_of(target)
            with self.runtime.exclusive():
                features, slopes = compute(self._scaled(self.put_frames(frame[None])), index)
            return features, sign * slopes

        return gradients

    def input_gradients(self) -> Callable[[np.ndarray, int], np.ndarray]:
        self.runtime.need_gradients(of_pixels=True)
        self._need_logits()
        compute = self.runtime.input_gradients()

        def gradients(frames: np.ndarray, target: int) -> np.ndarray:
            index, sign = self._logit_of(target)
            with self.runtime.exclusive():
                slopes = self._ordered(compute(self._scaled(self.put_frames(frames)), index))
            return np.moveaxis(sign * slopes.astype(np.float64) * self._gain, 1, -1)

        return gradients

    def attention(self) -> Callable[[np.ndarray], Attention]:
        compute = self.runtime.attention()

        def attend(frame: np.ndarray) -> Attention:
            with self.runtime.exclusive():
                return compute(self._scaled(self.put_frames(frame[None])))

        return attend
