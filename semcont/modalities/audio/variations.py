"""The variations of sound."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError, Note
from semcont.core.series import Series, check_length
from semcont.core.settings import IsFile, SecondInput, ShownFirst, Signed
from semcont.core.variation import BaseVariation, Render
from semcont.modalities.audio import files
from semcont.modalities.audio.decoding import check_seconds
from semcont.modalities.audio.sound import MAX_SECONDS, SoundForm, frame_of
from semcont.modalities.audio.spectrum import columns_for
from semcont.modalities.audio.vocoder import pitch_shift, time_stretch


@dataclass(frozen=True)
class SoundReference:
    wave: np.ndarray
    rate: int
    notes: tuple[Note, ...] = ()

    @classmethod
    def load(cls, given: object, rate: int, part: files.AudioSettings = files.WHOLE) -> "SoundReference":
        clip = files.read(given, part)
        files.check_length(len(clip.wave) / (clip.rate or rate), "The sound")
        words = f"resampled from {clip.rate or rate:,} Hz to the model's {rate:,} Hz"
        return cls(clip.at(rate), rate, () if clip.rate in (None, rate) else (Note(words, "sound_resampled"),))

    def framed(self, wave: np.ndarray, room: int, pitch: float = 1) -> np.ndarray:
        return frame_of(wave, self.rate, columns_for(len(self.wave), self.rate), room, pitch)

    @property
    def frame(self) -> np.ndarray:
        return self.framed(self.wave, len(self.wave))


class SoundVariation(BaseVariation):
    input_noun = "sound"

    def renderer(self, reference: SoundReference) -> Render:
        """From a theta to the wave there."""
        raise NotImplementedError

    def pitch_at(self, theta: float) -> float:
        return 1

    def axis_title(self) -> str:
        return self.axis

    def series(self, reference: SoundReference, steps: int) -> Series:
        check_length(steps + 1, SoundForm(reference.rate))
        wave_at = self.renderer(reference)
        room = max(len(reference.wave), len(wave_at(self.end)))
        check_seconds(room / reference.rate, "The last frame")

        def render(theta: float) -> np.ndarray:
            return reference.framed(wave_at(theta) if theta else reference.wave, room, self.pitch_at(theta))

        return self.sampled(reference, render, steps, axis=self.axis_title())


class Noise(SoundVariation):
    """Add one fixed hiss, ever louder."""

    name = "noise"
    doing = "Adding noise to {}"
    end: float = Field(1, gt=0, le=10, description="The noise's amplitude in the last frame. 1 gives the ratio below.")
    snr: Annotated[float, ShownFirst] = Field(
        10, ge=-30, le=80, title="Signal-to-noise ratio (dB)", description="At theta 1. Lower is noisier."
    )
    seed: int = Field(0, ge=0, le=2**32, title="Seed of the noise", description="Which hiss.")

    def axis_title(self) -> str:
        return f"Noise (1 is a signal-to-noise ratio of {self.snr:g} dB)"

    def renderer(self, reference: SoundReference) -> Render:
        hiss = np.random.default_rng(self.seed).standard_normal(len(reference.wave))
        hiss *= np.sqrt(np.mean(reference.wave**2) / np.mean(hiss**2)) * 10 ** (-self.snr / 20)
        return lambda theta: reference.wave + theta * hiss


class Gain(SoundVariation):
    """Turn the sound down, or up."""

    name = "gain"
    doing = "Changing the volume of {}"
    axis = "Gain (dB)"
    end: Signed = Field(-20, ge=-60, le=40, description="The last frame's gain in decibels; below 0 is quieter.")

    def renderer(self, reference: SoundReference) -> Render:
        return lambda theta: reference.wave * 10 ** (theta / 20)


class Pitch(SoundVariation):
    """Raise or lower the sound, at the same pace."""

    name = "pitch"
    doing = "Changing the pitch of {}"
    axis = "Pitch (semitones)"
    end: Signed = Field(3, ge=-12, le=12, description="The last frame's shift in semitones; below 0 is lower.")

    def pitch_at(self, theta: float) -> float:
        return 2 ** (theta / 12)

    def renderer(self, reference: SoundReference) -> Render:
        return lambda theta: pitch_shift(reference.wave, reference.rate, self.pitch_at(theta))


class Tempo(SoundVariation):
    """Speed the sound up or slow it down, at the same pitch."""

    name = "tempo"
    doing = "Changing the tempo of {}"
    axis = "Tempo (share faster)"
    end: Signed = Field(0.3, ge=-0.5, le=1, description="How much faster the last frame is; below 0 is slower.")

    def renderer(self, reference: SoundReference) -> Render:
        return lambda theta: time_stretch(reference.wave, reference.rate, 1 + theta)


class Blend(SoundVariation):
    """Cross-fade into a second recording, of another class."""

    name = "blend"
    doing = "Blending {} into another sound"
    axis = "Share of the second sound"
    changes_class = True
    end: float = Field(1, gt=0, le=1, description="The second sound's share of the last frame.")
    audio: Annotated[str | None, IsFile, SecondInput("go")] = Field(
        None, title="Second sound", description="A file or a bundled name."
    )

    def renderer(self, reference: SoundReference) -> Render:
        if self.audio is None:
            raise InputError(
                "A blend needs a second sound. Give one as blend.audio.", "needs_second_sound", "blend.audio"
            )
        length = len(reference.wave)
        second = SoundReference.load(
            self.audio, reference.rate, files.AudioSettings(seconds=self._seconds(reference))
        ).wave
        second = np.pad(second[:length], (0, max(0, length - len(second))))
        return lambda theta: (1 - theta) * reference.wave + theta * second

    def _seconds(self, reference: SoundReference) -> float:
        return min(len(reference.wave) / reference.rate, MAX_SECONDS)

    def series(self, reference: SoundReference, steps: int) -> Series:
        series, seconds = super().series(reference, steps), self._seconds(reference)
        longest = SoundReference.load(self.audio, reference.rate, files.AudioSettings(seconds=MAX_SECONDS))
        if len(longest.wave) <= len(reference.wave):
            return series
        note = Note(f"Only the loudest {seconds:.1f} s of the second sound are used.", "second_sound_cut")
        return replace(series, notes=(*series.notes, note))


VARIATIONS: dict[str, type[BaseVariation]] = {kind.name: kind for kind in (Noise, Gain, Pitch, Tempo, Blend)}
