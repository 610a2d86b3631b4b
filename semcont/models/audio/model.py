"""A sound model, whatever runs it."""

import copy
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.core.sound import Clip, SoundForm, wave_of
from semcont.models import doubts
from semcont.models.doubts import RATES
from semcont.models.scorer import Function, Scorer, by_length
from semcont.models.settings import SoundModelSettings


class Listening:
    """What a network of sound has besides."""

    rate: int | None = None  # that it states
    has_windows = False  # it scores each window of time by itself
    room = 2**19  # samples in a batch
    at_once = 64  # waves that are made before any is run. Work can be stopped only between such lots

    def scores(self, waves: np.ndarray) -> np.ndarray:
        """From (N, samples) to (N, K), or to (N, windows, K)."""
        raise NotImplementedError


class SoundFunction(Function, Listening):
    def scores(self, waves: np.ndarray) -> np.ndarray:
        return self.call(waves)


def _bearable_rate(network: Listening, clip: Clip) -> int:
    """One to load it with until the true one is known. A model of one length fails at most rates."""
    for rate in RATES:
        with suppress(Exception):
            network.scores(clip.at(rate)[None].astype(np.float32))
            return rate
    return RATES[0]


class SoundModel(Scorer):
    form: SoundForm

    def __init__(self, network: Any, settings: SoundModelSettings, clip: Clip) -> None:
        if network.rate and settings.rate not in (None, network.rate):
            words = f"The model states {network.rate:,} Hz, so model.rate cannot be {settings.rate:,}. Leave it unset."
            raise InputError(words, "setting_misfit", "model.rate")
        if settings.windows != "auto" and not network.has_windows:
            words = "The model scores the whole sound, and no windows of time. Leave model.windows unset."
            raise InputError(words, "setting_misfit", "model.windows")
        self.network, self._pool = network, np.max if settings.windows == "max" else np.mean
        # An array is at the model's rate, whatever that is. A function's caller has chosen what it gets.
        is_promised = isinstance(network, Function) and clip.rate == RATES[0]
        lacks_rate = not (network.rate or settings.rate or clip.rate is None or is_promised)
        rate = network.rate or settings.rate or (_bearable_rate(network, clip) if lacks_rate else RATES[0])
        self.form = SoundForm(rate, settings.hide == "time")
        super().__init__(network, settings.model_copy(update={"rate": rate}), self._samples(clip.at(rate)))

        def pooled(windows: str) -> Model:
            other = SoundModel(network, settings.model_copy(update={"rate": rate, "windows": windows}), clip)
            other.labels = self.labels
            return other

        self.doubts = [
            *([doubts.windows(pooled)] if network.has_windows and settings.windows == "auto" else []),
            *([doubts.sample_rate(self._at)] if lacks_rate else []),
        ]

    def _at(self, rate: int) -> Model:
        other = copy.copy(self)
        other.form = replace(self.form, rate=rate)
        return other

    def _samples(self, wave: np.ndarray) -> np.ndarray:
        hiss = np.random.default_rng(0).normal(0, 0.1, len(wave))
        return np.array([wave, wave[::-1], wave / 10, wave + hiss, hiss], np.float32)

    @property
    def batch_size(self) -> int:
        return self.network.at_once

    def _what_it_gets(self) -> str:
        return f"It gets float32 waves as (count, samples), at {self.form.rate:,} Hz."

    def _scores(self, waves: list[np.ndarray]) -> np.ndarray:
        scores = self.network.scores(np.array(waves, np.float32))
        return self._pool(scores, axis=1) if self.network.has_windows else scores

    def _raw(self, frames: np.ndarray) -> np.ndarray:
        return by_length(list(map(wave_of, frames)), self.network.room, self._scores)
