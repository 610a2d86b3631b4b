"""Hiding stretches of time in each channel. A stretch fades into the channel's mean, so that no edge is made."""

import numpy as np
from scipy import ndimage

from semcont.core.features import Cut, Features
from semcont.core.model import Model
from semcont.core.probes import smooth_masks
from semcont.core.runtime import Native
from semcont.modalities.planes import tents
from semcont.modalities.signal.signal import wave_of

_FADE = 1 / 24  # of the length
_NARROWEST = 2  # samples, of a stretch or a fade
_PER_CELL = 3  # stretches for each of RISE's cells along a picture's side


class _Fading(Features):
    def __init__(self, model: Model, count: int, wave: np.ndarray) -> None:
        super().__init__(model, count)
        self._wave, self._swing = wave, wave - wave.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._fade = max(_NARROWEST, round(_FADE * len(wave)))

    def _without(self, hidden: np.ndarray) -> np.ndarray:
        """From (n, T, C) shares."""
        return self._wave - hidden * self._swing


class Stretches(_Fading):
    """Each channel has the same ones. `shapes` is (stretches, T): how much each hides of every sample."""

    def __init__(self, model: Model, wave: np.ndarray, shapes: np.ndarray) -> None:
        super().__init__(model, len(shapes) * wave.shape[1], wave)
        self._shapes, self._hiding = shapes, shapes.T.astype(np.float32)

    def showing(self, shown: Native) -> Native:
        hidden = 1 - shown.reshape(len(shown), len(self._shapes), -1)
        return self._without((self._hiding @ hidden).clip(0, 1))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        """Less one of them, so that equal values give a map that is exactly flat."""
        each = (values - values[0]).reshape(len(self._shapes), -1)
        return values[0] + self._shapes.T @ each / self._shapes.sum(axis=0)[:, None]

    def differ_from_fill(self) -> np.ndarray:
        return (self._shapes @ np.abs(self._swing) > 0).ravel()


class Samples(_Fading):
    def __init__(self, model: Model, wave: np.ndarray) -> None:
        super().__init__(model, wave.size, wave)

    def showing(self, shown: Native) -> Native:
        hidden = 1 - shown.reshape(-1, *self._wave.shape).astype(np.float32)
        return self._without(ndimage.uniform_filter1d(hidden, self._fade | 1, axis=1, mode="nearest"))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self._wave.shape)


def _windows(length: int, share: float, places: int) -> np.ndarray:
    """They overlap, and each fades out on both sides."""
    half, fade = share * length / 2, max(_NARROWEST, _FADE * length)
    places = min(length, max(places, int(np.ceil(length / (half + fade / 2))) + 1))
    gaps = np.abs(np.arange(length) - np.linspace(0, length - 1, places)[:, None])
    return ((max(half, fade / 2) - gaps) / fade + 0.5).clip(0, 1)


def parts_of(model: Model, frame: np.ndarray, cut: Cut) -> Features:
    """A window covers as much of a channel as it would of a picture. Many channels get fewer stretches each."""
    wave = wave_of(frame)
    length, channels = wave.shape
    if cut.kind == "points":
        return Samples(model, wave)
    if cut.kind == "windows":
        return Stretches(model, wave, _windows(length, cut.size**2, cut.number**2 // channels))
    wanted = cut.number * (_PER_CELL if cut.kind == "cells" else 1) / channels**0.5
    return Stretches(model, wave, tents(length, int(np.clip(round(wanted), 2, length // _NARROWEST))))


def probe_masks(shape: tuple[int, ...], rng: np.random.Generator, count: int) -> np.ndarray:
    """Each channel has its own, since the order of channels means nothing."""
    length, channels = shape
    return smooth_masks((length,), rng, count * channels).reshape(count, channels, length).swapaxes(1, 2).copy()
