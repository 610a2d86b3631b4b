"""Finding out in which shape a network takes a signal."""

import os
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.preprocessing import Preprocessor
from semcont.core.rows import Row
from semcont.core.runtime import Batch
from semcont.modalities.rows import check_row
from semcont.modalities.signal import files
from semcont.modalities.signal.settings import (
    MAX_CHANNELS,
    MAX_SAMPLES,
    MAX_VALUES,
    SignalModelSettings,
    SignalSettings,
)
from semcont.modalities.signal.signal import Shape, SignalForm, wave_of
from semcont.models.loading import Loader, Loading, Parts, as_function, first_runtime
from semcont.models.stated import is_keras
from semcont.runtimes.outputs import agree

Sides = tuple[int | None, ...]  # of one input, with None for any length
_VALUES_AT_ONCE = 2**16
_ADVICE = "Check the signal's length and channels, and model.axes."


class Hint(NamedTuple):
    """An input that is not read yet, since how it is laid out depends on the model."""

    given: Any
    settings: SignalSettings

    def row(self, shape: Shape) -> Row:
        if isinstance(self.given, Row):
            return self.given
        found = files.read(self.given, shape, self.settings)
        return Row(found, check_row(self.settings.row or 0, found.count, found.name, "signal.row"))


class SignalPreprocessor(Preprocessor):
    advice, may_feed_a_forest = _ADVICE, True

    def __init__(self, form: SignalForm, wave: np.ndarray) -> None:
        """Its probes are in the signal's own units, since those of 0..1 may all get one answer."""
        grain = ndimage.uniform_filter1d(np.random.default_rng(0).standard_normal((4, *wave.shape)), 5, axis=1)
        self._grain = grain.astype(np.float32)
        super().__init__(form, np.array([wave, *(wave.mean(axis=0) + 2 * wave.std(axis=0) * self._grain)]))
        self.identity, self.batch_size = form.order, int(np.clip(_VALUES_AT_ONCE // wave.size, 4, 256))

    def neutral(self) -> list[np.ndarray]:
        return [self._grain[:2]]

    def extremes(self) -> Batch:
        return self.batch(100 * np.abs(self.probes).max() * self._grain)

    def inputs(self, frames: np.ndarray) -> np.ndarray:
        return wave_of(frames) if frames.dtype.names else frames

    def batch(self, inputs: np.ndarray) -> Batch:
        order, (length, channels) = self.form.order, self.form.frame_shape
        waves = inputs.swapaxes(1, 2) if "ct" in order.replace("1", "") else inputs
        sides = [{"t": length, "c": channels}.get(axis, 1) for axis in order]
        return np.ascontiguousarray(waves, np.float32).reshape(len(inputs), *sides)

    def gradients(self, points: np.ndarray, compute: Any) -> np.ndarray:
        slopes = compute(self.batch(points))
        if "ct" in self.form.order.replace("1", ""):
            return slopes.reshape(points.swapaxes(1, 2).shape).swapaxes(1, 2)
        return slopes.reshape(points.shape)


def _sides(network: Any) -> Sides | None:
    """Those that it states."""
    if hasattr(network, "graph") and hasattr(network, "shapes"):
        first, *others = network.shapes.values()
        if others:
            words = f"The model has {1 + len(others)} inputs, and a signal is one. Export it with only that."
            raise InputError(words, "other_modality")
        return tuple(first[1:] or first) or None
    owner = getattr(network, "__self__", network)
    if is_keras(owner):
        return tuple(getattr(owner, "input_shape", ())[1:]) or None
    return (owner.n_features_in_,) if hasattr(owner, "n_features_in_") else None


def _order(sides: Sides, axes: str) -> str:
    places = [at for at, side in enumerate(sides) if side != 1]
    if not 1 <= len(places) <= 2:
        words = f"The model takes {' x '.join(str(side or 'any') for side in sides)}, which is no signal."
        raise InputError(f"{words} Give one that takes samples, or samples and channels.", "other_modality")
    first, last = (sides[at] or np.inf for at in (places[0], places[-1]))
    if places[1:] and axes == "auto" and first == last:
        raise _which_order()
    is_time_first = axes == "time_first" if axes != "auto" else first > last
    letters = iter("t" if not places[1:] else "tc" if is_time_first else "ct")
    return "".join(next(letters) if at in places else "1" for at in range(len(sides)))


def _which_order() -> InputError:
    words = "The model may take time or the channels first. Set model.axes to time_first or channels_first."
    return InputError(words, "axes_ambiguous", "model.axes")


def _shape(sides: Sides | None, axes: str) -> Shape:
    by_axis = dict(zip(_order(sides, axes), sides, strict=True)) if sides else {"c": None}
    return Shape(by_axis.get("t"), by_axis.get("c", 1))


@lru_cache(maxsize=4)
def _of_a_file(source: str, stamp: Any) -> Sides | None:
    from semcont.models.onnx.model import onnx_model

    return _sides(onnx_model(source, "signal"))


def stated_shape(model: Any, axes: str) -> Shape:
    """Without loading it. What is wrong with a model is said when it is loaded."""
    with suppress(OSError):
        if isinstance(model, str):
            return _shape(_of_a_file(model, os.path.isabs(model) and os.stat(model).st_mtime_ns), axes)
    return _shape(_sides(model), axes)


def _orders(network: Any, channels: int, is_flat: bool, axes: str) -> list[str]:
    """For a network that states no shape. A function gets a signal as she gave it, and torch its channels first."""
    if axes != "auto":
        return ["tc" if axes == "time_first" else "ct"]
    owner = getattr(network, "__self__", network)
    if as_function(network) is None or type(owner).__module__.startswith(("aeon.", "sktime.")):
        return ["ct", "tc", *["t"] * (channels == 1)]
    return ["tc"] if channels > 1 else ["t", "tc"] if is_flat else ["tc", "t"]


class SignalLoader(Loader):
    settings, along_time = SignalModelSettings, True

    def open(self, network: Any, loading: Loading) -> Parts:
        hint, sides, axes = loading.hint(), _sides(network), loading.settings.axes
        row = hint.row(shape := _shape(sides, axes))
        try:
            wave = wave_of(row.holder.frame(row.number, shape, hint.settings)[0])
        except InputError:
            if not (shape.length and shape.channels and isinstance(hint.given, Row)):
                raise
            # One of many is named when its turn comes.
            wave = np.random.default_rng(0).random((shape.length, shape.channels), np.float32)
        if len(wave) > MAX_SAMPLES or wave.shape[1] > MAX_CHANNELS or wave.size > MAX_VALUES:
            words = (
                f"The limits are {MAX_SAMPLES:,} samples, {MAX_CHANNELS} channels and {MAX_VALUES:,} values in all. "
                f"The signal has {len(wave):,} samples of {wave.shape[1]:,}. Give a part of it."
            )
            raise InputError(words, "signal_too_long")
        orders = [_order(sides, axes)] if sides else _orders(network, wave.shape[1], row.holder.is_flat, axes)
        ways = [SignalPreprocessor(SignalForm(len(wave), wave.shape[1], order), wave) for order in orders]
        place, runtime = first_runtime([(network, way.sample) for way in ways], loading, _ADVICE)
        if orders[place:][:2] == ["ct", "tc"] and wave.shape[1] > 1 and _takes_both(runtime, *ways):
            raise _which_order()
        return Parts(ways[place], runtime, loading.settings)


def _takes_both(runtime: Any, own: Preprocessor, other: Preprocessor) -> bool:
    """As a module does that flattens its input, and then only she knows which is right."""
    with suppress(Exception):
        first, second = runtime.outputs(own.sample), runtime.outputs(other.sample)
        return first.shape == second.shape and not agree(first, second)
    return False
