"""From sounds to the waves or the features that a network takes."""

import copy
from typing import Any, Self

import numpy as np

from semcont.core.preprocessing import Forward, Preprocessor, by_length
from semcont.core.runtime import Batch, Runtime, as_array
from semcont.modalities.audio.model.settings import SoundModelSettings
from semcont.modalities.audio.sound import Clip, SoundForm, wave_of
from semcont.models.loading import Loading, open_runtime
from semcont.models.stated import stated_by


class WaveEncoder:
    """A network, with the way that it takes waves. By default it is a function of them."""

    has_windows = False  # it scores each window of time by itself
    room = 2**19  # samples in a batch
    at_once = 64  # waves that are made before any is run. Work can be stopped only between such lots

    def __init__(self, network: Any) -> None:
        self.network, self.stated = network, stated_by(network)

    def choose_output(self, output: str | None) -> None:
        """Before it is opened, since that tells whether it has windows."""

    def open(self, sample: Batch, loading: Loading, advice: str) -> Runtime:
        function = getattr(self.network, "predict_proba", self.network)
        of_a_copy = (lambda waves: function(waves.copy())) if callable(function) else function  # it may change them
        return open_runtime(of_a_copy, sample, loading, advice)

    def batch(self, waves: np.ndarray) -> Batch:
        return waves

    def by_window(self, outputs: np.ndarray) -> np.ndarray:
        """(N, windows, K)."""
        return outputs[:, None]


class SoundPreprocessor(Preprocessor):
    form: SoundForm

    def __init__(self, encoder: WaveEncoder, settings: SoundModelSettings, clip: Clip, unlike: bool = True) -> None:
        """Its probes are the clip and, if `unlike`, some others that are made from it."""
        assert settings.rate
        wave = clip.at(settings.rate)
        hiss = np.random.default_rng(0).normal(0, 0.1, len(wave))
        probes = np.array([wave, wave[::-1], wave / 10, wave + hiss, hiss] if unlike else [wave], np.float32)
        self.encoder, self.probes, self.batch_size = encoder, probes, encoder.at_once
        self._use(settings)

    def _use(self, settings: Any) -> None:
        self.form, self._pool = SoundForm(settings.rate, settings.hide == "time"), settings.windows
        self.identity = [settings.rate, settings.hide, settings.windows]
        self.advice = f"It gets float32 waves as (count, samples), at {settings.rate:,} Hz."

    def under(self, settings: SoundModelSettings) -> Self:
        other = copy.copy(self)
        other._use(settings)
        return other

    @property
    def sample(self) -> Batch:
        return self.encoder.batch(self.probes[:2])

    def neutral(self) -> list[np.ndarray]:
        """Hiss: a second of it or, for a model of one length, that length."""
        lengths = self.form.rate, self.probes.shape[1]
        return [np.random.default_rng(0).normal(0, 0.1, (1, length)).astype(np.float32) for length in lengths]

    def run(self, inputs: np.ndarray, forward: Forward, is_rounded: bool) -> np.ndarray:
        def outputs(waves: list[np.ndarray]) -> np.ndarray:
            found = self.encoder.by_window(as_array(forward(self.encoder.batch(np.array(waves, np.float32)))))
            return found.max(axis=1) if self._pool == "max" else found.mean(axis=1)

        return by_length(list(map(wave_of, inputs)), self.encoder.room, outputs)
