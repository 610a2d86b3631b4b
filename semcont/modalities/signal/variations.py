"""Changing a signal by degrees. Sizes are shares of each channel's own spread, so that units do not matter."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError, Note
from semcont.core.series import Series
from semcont.core.settings import IsFile, OfTheInput, ShownFirst, Signed
from semcont.core.variation import BaseVariation
from semcont.modalities.rows import check_row
from semcont.modalities.signal import files
from semcont.modalities.signal.settings import SignalSettings
from semcont.modalities.signal.signal import Shape, resampled, wave_of, with_wave


class SignalReference(NamedTuple):
    frame: np.ndarray
    notes: tuple[Note, ...]
    settings: SignalSettings
    partner: np.ndarray | InputError  # the frame of another row of its file, or why there is none


class SignalVariation(BaseVariation):
    """`vary` gets a (T, C) wave."""

    input_noun, amount = "signal", "{:.0%}"

    def series(self, reference: SignalReference, steps: int) -> Series:
        frame, wave = reference.frame, self.start(reference)
        return self.sampled(
            reference, lambda theta: with_wave(frame, self.vary(wave, theta)) if theta else frame, steps
        )

    def start(self, reference: SignalReference) -> np.ndarray:
        return wave_of(reference.frame).astype(np.float64)


def _spread(wave: np.ndarray) -> np.ndarray:
    """A flat channel takes that of the others."""
    own = wave.std(axis=0)
    return np.where(own > 0, own, own.max() or 1)


class Noise(SignalVariation):
    """Add the same noise, ever more strongly."""

    name, doing, axis = "noise", "Adding noise to {}", "Noise (share of the spread)"
    end: float = Field(0.3, gt=0, le=3, description="The last frame's noise, as a share of the signal's spread.")

    def vary(self, wave: np.ndarray, theta: float) -> np.ndarray:
        return wave + theta * _spread(wave) * np.random.default_rng(0).standard_normal(wave.shape)


class Shift(SignalVariation):
    """Slide the signal in time. Its first or last value fills the gap."""

    name, doing, axis, amount = "shift", "Shifting {}", "Shift (share of the length)", "{:.1%}"
    end: Signed = Field(
        0.05, ge=-0.9, le=0.9, description="How far it moves, as a share of its length. Later if above 0."
    )

    def vary(self, wave: np.ndarray, theta: float) -> np.ndarray:
        return resampled(wave, np.arange(len(wave)) - theta * len(wave))


class Amplitude(SignalVariation):
    """Make the swings about the mean larger or smaller."""

    name, doing, axis = "amplitude", "Scaling {}", "Change in amplitude"
    end: Signed = Field(-0.5, ge=-1, le=4, description="At -1 the last frame is flat, and at 1 twice as large.")

    def vary(self, wave: np.ndarray, theta: float) -> np.ndarray:
        return wave + theta * (wave - wave.mean(axis=0))


class Drift(SignalVariation):
    """Add a slope, as from a sensor that wanders."""

    name, doing, axis = "drift", "Adding drift to {}", "Drift (share of the spread)"
    end: Signed = Field(1, ge=-5, le=5, description="How far the last sample is lifted, in the signal's spreads.")

    def vary(self, wave: np.ndarray, theta: float) -> np.ndarray:
        return wave + theta * _spread(wave) * np.linspace(0, 1, len(wave))[:, None]


class Warp(SignalVariation):
    """Slow one half down and speed the other up, while both ends stay."""

    name, doing, axis = "warp", "Warping {}", "Change in pace"
    end: Signed = Field(0.2, ge=-0.95, le=0.95, description="How much slower the start is, and quicker the end.")

    def vary(self, wave: np.ndarray, theta: float) -> np.ndarray:
        along = np.linspace(0, 1, len(wave))
        return resampled(wave, (len(wave) - 1) * (along - theta * np.sin(np.pi * along) / np.pi))


class Blend(SignalVariation):
    """Fade into another signal."""

    name, doing, axis, changes_class = "blend", "Blending {} into another", "Share of the other signal", True
    row: Annotated[int | None, ShownFirst, OfTheInput] = Field(
        None, ge=0, title="Other row", description="Its number. If unset, the next that has another class."
    )
    signal: Annotated[str | None, IsFile] = Field(
        None, title="Other signal", description="Its file, if that is not this signal's own."
    )

    def start(self, reference: SignalReference) -> np.ndarray:
        other, own = reference.partner, super().start(reference)
        if self.signal:
            shape, settings = Shape(*own.shape), reference.settings
            found = files.read(self.signal, shape, settings)
            other = found.frame(
                check_row(self.row or 0, found.count, Path(self.signal).name, "blend.row"), shape, settings
            )[0]
        if isinstance(other, InputError):
            raise other
        return np.array([own, wave_of(other)])

    def vary(self, waves: np.ndarray, theta: float) -> np.ndarray:
        return (1 - theta) * waves[0] + theta * waves[1]


VARIATIONS: dict[str, type[BaseVariation]] = {kind.name: kind for kind in (Noise, Shift, Amplitude, Drift, Warp, Blend)}
