"""Sound: a frame is a record, as sound.py describes, and a map is (bands, columns), the lowest band first."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from semcont.core.drawing import Picture
from semcont.core.errors import InputError
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality, misfit
from semcont.core.model import Model
from semcont.core.probes import smooth_masks
from semcont.core.sources import ListSettings
from semcont.core.variation import Augmentation
from semcont.modalities.audio import files
from semcont.modalities.audio.controls import CONTROLS
from semcont.modalities.audio.features import SpectrogramParts
from semcont.modalities.audio.form import SoundInputs
from semcont.modalities.audio.model.loading import SoundLoader
from semcont.modalities.audio.sound import BANDS, FIELDS, MAX_COLUMNS, Clip, SoundForm, wave_of
from semcont.modalities.audio.spectrum import Spectrum, cells_at, height_of, hertz, middles, pooling
from semcont.modalities.audio.variations import VARIATIONS, SoundReference
from semcont.verdict.distances import normalise

_DRAWN = (96, 128)  # the height and width of a spectrogram
_HEARD_AT = 22_050  # Hz
_MARKED = 0.2  # the share of a map that is played as what it marks


class UserWave(np.ndarray):
    """A wave for someone's own explainer. It may give a value for each sample, or for each cell of `spectrogram`."""

    rate: int
    spectrogram: np.ndarray


class Sound(Modality):
    name, plural, noun, steps = "audio", "sounds", "sound", 10
    suffixes, formats = files.SUFFIXES, "WAV, FLAC, MP3, OGG or M4A files"
    variations, groups = VARIATIONS, (files.AudioSettings, ListSettings)
    loader, input_form, controls, audible = SoundLoader(), SoundInputs, CONTROLS, True
    on_playback = f"only the {_MARKED:.0%} of the times and pitches that the map rates highest. The rest is silenced"
    ignored_settings = ("fill",)
    augmentations = (
        (Augmentation("noise", 1), Augmentation("gain", -20)),
        (Augmentation("tempo", 0.2), Augmentation("pitch", 2)),
    )
    bundled = staticmethod(files.bundled_sounds)

    def resolve(self, given: Any) -> Any:
        found = super().resolve(given)
        if isinstance(found, np.ndarray) and (found.dtype.kind not in "if" or found.ndim not in (1, 2)):
            raise InputError("The sound is neither a path nor an array of samples. Give one of those.", "not_an_array")
        return found

    def reference(self, given: Any, form: SoundForm, settings: Mapping[str, Any]) -> SoundReference:
        return SoundReference.load(given, form.rate, files.AudioSettings.parse(settings))

    def hint(self, given: Any, settings: Mapping[str, Any]) -> Clip:
        return files.read(given, files.AudioSettings.parse(settings))

    def stack(self, references: Sequence[SoundReference]) -> np.ndarray:
        room = max(len(one.wave) for one in references)
        return np.array([references[0].framed(one.wave, room) for one in references])

    def called(self, name: str) -> str:
        return f"a spoken \u201c{name}\u201d" if name in self.bundled() else name

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        return not np.array_equal(wave_of(first), wave_of(last))

    def probe_masks(self, model: Model, frame: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        if not model.form.whole_stretches:
            return super().probe_masks(model, frame, rng, count)
        return np.repeat(smooth_masks(self.map_shape(frame)[1:], rng, count)[:, None], BANDS, axis=1)

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        if frame.dtype.names != FIELDS or frame.shape != (1,) or not np.isfinite(frame["wave"]).all():
            raise ValueError("its frames are no sounds")
        _, length, rate, columns, pitch = frame[0]
        if not (
            0 < length <= frame["wave"].size and 1000 <= rate <= 192_000 and 0 < columns <= MAX_COLUMNS and pitch > 0
        ):
            raise ValueError("its frames are no sounds")
        return BANDS, int(columns)

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return SpectrogramParts(model, frame, cut)

    def to_user(self, frame: np.ndarray) -> UserWave:
        spectrum = Spectrum(frame)
        wave = spectrum.wave.copy().view(UserWave)
        wave.rate, wave.spectrogram = spectrum.rate, spectrum.loudness()
        return wave

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        return np.atleast_2d(np.asarray(inputs, np.float32))

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        spectrum, plane = Spectrum(frame), np.atleast_2d(result.squeeze())
        if result.dtype.kind not in "biuf" or plane.ndim != 2 or plane.shape[1] < 2:
            raise misfit(result, "values along time, or by frequency and time")
        bands, columns = spectrum.shape
        starts = np.arange(columns) * plane.shape[1] // columns
        plane = np.add.reduceat(plane.astype(np.float64), starts, axis=1) / np.diff(starts, append=plane.shape[1]).clip(
            1
        )
        if len(plane) in (1, bands):
            return np.broadcast_to(plane, spectrum.shape).copy()
        return pooling(spectrum.heights(len(plane)), bands) @ plane

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Picture:
        """Drawn in true seconds and hertz, though the maps are kept and compared in the reference's."""
        spectrum, room = Spectrum(frame), frame["wave"].size
        rate, (bands, columns) = spectrum.rate, spectrum.shape
        rows = cells_at(height_of(hertz(middles(_DRAWN[0])[::-1], rate) / spectrum.pitch, rate), bands)
        times = middles(_DRAWN[1]) * room / len(spectrum.wave)
        cells, is_over = np.ix_(rows, cells_at(times, columns)), times > 1
        ink = np.where(is_over, 0, spectrum.loudness()[cells] / (Spectrum(first).loudness().max() or 1))
        if values is not None:
            values = np.where(is_over, np.clip(0, values.min(), values.max()), values[cells])
        up = tuple(f"{mark / 1000:.2g} kHz" for mark in hertz(np.array([0, 0.5, 1]), rate))
        end = f"{room / rate:.2g} s"
        note = (
            f"Each picture is a spectrogram: time runs from 0 to {end}, and pitch rises from {up[0]}, "
            f"through {up[1]} halfway, to {up[2]}. Dark is loud."
        )
        return Picture(1 - ink.clip(0, 1)[..., None], values, ("0", end), up, note)

    def playback(self, frame: np.ndarray, values: np.ndarray | None) -> bytes:
        spectrum = Spectrum(frame)
        return files.as_mp3(spectrum.wave if values is None else marked(spectrum, values), spectrum.rate)

    def as_heard(self, given: Any, settings: Mapping[str, Any]) -> bytes:
        return self.playback(self.reference(given, SoundForm(_HEARD_AT), settings).frame, None)

    def axis_arrays(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        spectrum = Spectrum(frames[0])
        times = middles(spectrum.shape[1]) * len(spectrum.wave) / spectrum.rate
        return {"times": times, "frequencies": hertz(middles(BANDS), spectrum.rate)}


def marked(spectrum: Spectrum, values: np.ndarray) -> np.ndarray:
    """The wave with only the map's highest cells left. Of a flat map, nothing is."""
    shares = normalise(values)
    return spectrum.under(
        ((shares >= np.quantile(shares, 1 - _MARKED)) & (shares > 0) & ((values > 0) | (values.max() < 0)))[None]
    )[0]


SOUND = Sound()
