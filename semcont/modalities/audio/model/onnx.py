"""An ONNX model that takes a waveform, or the features that the preprocessor_config.json beside it describes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.extras import need
from semcont.core.runtime import Batch, Runtime
from semcont.modalities.audio.model.preprocessing import WaveEncoder
from semcont.modalities.audio.model.settings import HIGHEST_RATE, LOWEST_RATE
from semcont.models.loading import Loading, open_runtime
from semcont.models.onnx.beside import CONFIG, PROCESSOR, beside, read_json
from semcont.models.onnx.model import OnnxModel
from semcont.runtimes.onnx import graph

if TYPE_CHECKING:
    from semcont.modalities.audio.model.extractor import Extractor

_RATE_KEYS = ("sample_rate", "sampling_rate")
_FULL_SCALE = 2**15  # of int16


def _rate_in(stated: Mapping[str, Any], *keys: str) -> int | None:
    numbers = (int(stated[name]) for name in keys if str(stated.get(name)).isdecimal())
    return next((number for number in numbers if LOWEST_RATE <= number <= HIGHEST_RATE), None)


class OnnxWaveEncoder(WaveEncoder):
    _extractor: "Extractor | None" = None

    def __init__(self, model: OnnxModel) -> None:
        super().__init__(model)
        path, self._name, self.shapes, self.types = model.path, model.path.name, model.shapes, model.types
        config = read_json(path, CONFIG)
        if any(str(kind).endswith(("ForCTC", "Generation")) for kind in config.get("architectures") or ()):
            words = f"'{path.name}' is a speech recogniser. Give it as hf:NAME, or as its transformers folder."
            raise InputError(words, "no_classifier")
        metadata = {entry.key.lower(): entry.value for entry in model.graph.metadata_props}
        rate = self.stated.rate or _rate_in(metadata, *_RATE_KEYS, "rate") or _rate_in(config, *_RATE_KEYS)
        if file := beside(path, PROCESSOR):
            need("transformers", "hf", f"'{path.name}' has a {PROCESSOR} beside it")
            from semcont.modalities.audio.model.extractor import Extractor

            self._extractor = Extractor(file.parent, f"'{path.name}'", "Save it again, or move it.")
            rate, model.digest = self._extractor.rate or rate, key(model.digest, self._extractor.as_text)
        self.stated = replace(self.stated, rate=rate)
        self._masks = [name for name in self.shapes if "mask" in name]
        self._input = self._main_input()
        shape = self.shapes[self._input]
        self.has_batch = len(shape) > 1
        sides = [side for side in shape[self.has_batch :] if side != 1]
        self._takes_waves, self._length = len(sides) == 1, sides[0] if len(sides) == 1 else None
        self._layout = [1 if side == 1 else -1 for side in shape[self.has_batch :]]
        if not (self._takes_waves or self._extractor):
            words = (
                f"'{path.name}' takes {shape}, which is no mono waveform. Put its {PROCESSOR} beside it, "
                "or export it with its feature extraction inside."
            )
            raise InputError(words, "other_modality")

    def _main_input(self) -> str:
        names = [name for name in self.shapes if name not in self._masks]
        if len(names) != 1:
            words = f"'{self._name}' takes {', '.join(self.shapes)}. Export it with the sound as its one input."
            raise InputError(words, "other_modality")
        if (kind := self.types[names[0]]).kind != "f" and kind != np.int16:
            words = f"'{self._name}' takes {kind}, which is no sound. Give one that takes floats or int16."
            raise InputError(words, "other_modality")
        return names[0]

    def choose_output(self, output: str | None) -> None:
        declared = next(
            graph.dims(one) for one in self.network.graph.graph.output if one.name == self.network.output(output)
        )
        sides = {axis: side for axis, side in enumerate(declared) if axis >= self.has_batch and side != 1}
        if not self.has_batch and declared == [None, 1]:  # of one class
            sides[1] = 1
        # Time is the axis that may have any length, and else the earlier one.
        self._window_axes = sorted(sides, key=lambda axis: sides[axis] is not None)
        self.has_windows = len(sides) == 2

    def open(self, sample: Batch, loading: Loading, advice: str) -> Runtime:
        if self.has_windows:  # probabilities are pooled as they are
            loading = loading._replace(wanted=loading.wanted._replace(logits=False, any_shape=True))
        runtime: Any = open_runtime(self.network, sample, loading, advice)
        self._classes = runtime.output_shape[self._window_axes[1]] if self.has_windows else 0
        self.network = None  # the runtime has its own copy
        return runtime

    def batch(self, waves: np.ndarray) -> Batch:
        """A shorter sound than the model takes is followed by silence."""
        if self._length and waves.shape[1] > self._length:
            words = (
                f"The model takes {self._length:,} samples, and this sound has {waves.shape[1]:,} at its rate. "
                "Take a part of it with audio.seconds, or check model.rate."
            )
            raise InputError(words, "sound_too_long", "audio.seconds", "model.rate")
        extracted = self._extractor(waves) if self._extractor else {self._input: waves}
        values = extracted.get(self._input, next(iter(extracted.values())))
        masks = {name: extracted.get(name, np.ones(values.shape[:2])) for name in self._masks}
        if self._takes_waves:
            lacking = ((0, 0), (0, (self._length or values.shape[1]) - values.shape[1]))
            masks = {name: np.pad(mask, lacking) for name, mask in masks.items()}
            values = np.pad(values, lacking).reshape(len(waves), *self._layout)
        if self.types[self._input] == np.int16:
            values = np.rint(values * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1)
        return {self._input: values, **masks}

    def by_window(self, outputs: np.ndarray) -> np.ndarray:
        if not self.has_windows:
            return super().by_window(outputs)
        if self._window_axes[0] < self._window_axes[1]:
            return outputs.reshape(len(outputs), -1, self._classes)
        return outputs.reshape(len(outputs), self._classes, -1).swapaxes(1, 2)
