"""From whatever names a sound model to its preprocessor and its runtime."""

from collections.abc import Sequence
from typing import Any

from semcont.core.doubts import Doubt
from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.modalities.audio.model.preprocessing import SoundPreprocessor, WaveEncoder
from semcont.modalities.audio.model.settings import SoundModelSettings
from semcont.modalities.audio.sound import Clip
from semcont.models.bundled import transformers_model
from semcont.models.doubts import Under
from semcont.models.loading import Downloading, Loader, Loading, Parts

RATES = (16_000, 8000, 22_050, 32_000, 44_100, 48_000)


class SoundLoader(Loader):
    """Its hint is a `Clip`."""

    settings = SoundModelSettings

    def fetch(self, source: str, settings: Any, modality: str, downloading: Downloading) -> Any:
        if found := transformers_model(source):
            from semcont.modalities.audio.model.transformer import SoundTransformer

            return SoundTransformer(found, downloading)
        from semcont.modalities.audio.model.onnx import OnnxWaveEncoder

        return OnnxWaveEncoder(super().fetch(source, settings, modality, downloading))

    def open(self, network: Any, loading: Loading) -> Parts:
        encoder = network if isinstance(network, WaveEncoder) else WaveEncoder(network)
        settings, clip = loading.settings, loading.hint()
        encoder.choose_output(settings.output)
        _refuse_misfits(settings, encoder)
        recognises = getattr(encoder, "recognises", False)
        if settings.hide == "auto":
            loading = loading._replace(settings=settings.model_copy(update={"hide": "time" if recognises else "cells"}))
        if recognises:
            from semcont.modalities.audio.model.recogniser import recogniser

            return recogniser(network, clip, loading)
        # An array is at the model's rate, whatever that is. A function's caller has chosen what it gets.
        is_promised = clip.rate is None or (type(encoder) is WaveEncoder and clip.rate == RATES[0])
        known = loading.stated.rate or settings.rate or (RATES[0] if is_promised else None)
        parts = _at_a_rate_that_runs(encoder, clip, loading, [known] if known else RATES)

        def in_doubt(model: Model) -> list[Doubt]:
            windows, rate = (
                _windows(lambda one: model.adjusted(windows=one)),
                _rate(lambda one: model.adjusted(rate=one)),
            )
            return [windows] * (encoder.has_windows and settings.windows == "auto") + [rate] * (not known)

        return parts._replace(doubts=in_doubt)


def _refuse_misfits(settings: SoundModelSettings, encoder: WaveEncoder) -> None:
    if (rate := encoder.stated.rate) and settings.rate not in (None, rate):
        words = f"The model states {rate:,} Hz, so model.rate cannot be {settings.rate:,}. Leave it unset."
        raise InputError(words, "setting_misfit", "model.rate")
    if settings.windows != "auto" and not encoder.has_windows:
        words = "The model scores the whole sound, and no windows of time. Leave model.windows unset."
        raise InputError(words, "setting_misfit", "model.windows")


def _at_a_rate_that_runs(encoder: WaveEncoder, clip: Clip, loading: Loading, rates: Sequence[int]) -> Parts:
    """Until the true one is known. A model of one length fails at most rates."""
    problems = []
    for rate in rates:
        settings = loading.settings.model_copy(update={"rate": rate})
        preprocessor = SoundPreprocessor(encoder, settings, clip)
        try:
            return Parts(preprocessor, encoder.open(preprocessor.sample, loading, preprocessor.advice), settings)
        except InputError as error:
            problems.append(error)
    raise problems[0]


def _rate(under: Under) -> Doubt:
    question = "The model does not state the sample rate that it was trained on. Which was it?"
    values = {rate: f"{rate:,} Hz" for rate in RATES}
    return Doubt("model.rate", question, values, under, "For another rate, set model.rate.")


def _windows(under: Under) -> Doubt:
    question = "The model scores each window of time by itself. Which score stands for the whole sound?"
    values = {"mean": "Their mean", "max": "The largest"}
    advice = "The mean suits a sound that lasts, and the largest a short event."
    return Doubt("model.windows", question, values, under, advice, changes_classes=False)
