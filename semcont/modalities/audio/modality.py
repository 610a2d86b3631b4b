"""Sound: a frame is a record, as sound.py describes, and a map is (bands, columns), the lowest band first."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import folders
from semcont.core.drawing import Picture
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality, Source, Variations, misfit
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.series import Series, check_length, reported
from semcont.core.sources import ListSettings, Varied
from semcont.core.variation import Augmentation
from semcont.modalities.audio import files
from semcont.modalities.audio.controls import CONTROLS
from semcont.modalities.audio.features import Cells
from semcont.modalities.audio.model.loading import SoundLoader
from semcont.modalities.audio.sound import BANDS, FIELDS, MAX_COLUMNS, Clip, SoundForm, wave_of
from semcont.modalities.audio.spectrum import Spectrum, cells_at, height_of, hertz, middles, pooling
from semcont.modalities.audio.variations import VARIATIONS, Reference
from semcont.verdict.distances import normalise

_DRAWN = (96, 128)  # the height and width of a spectrogram
_MARKED = 0.2  # the share of a map that is played as what it marks


class UserWave(np.ndarray):
    """A wave for someone's own explainer. It may give a value for each sample, or for each cell of `spectrogram`."""

    rate: int
    spectrogram: np.ndarray


class Ready(Source):
    """Recordings in the order in which they are listed, or a folder's by their names."""

    def __init__(self, request: Request) -> None:
        self._given, self._settings = request.series, ListSettings.parse(request.settings)
        self._part = files.AudioSettings.parse(request.settings)
        self.groups = (self._settings, self._part)

    def _sounds(self) -> list[Any]:
        is_folder = isinstance(self._given[0], str) and os.path.isdir(self._given[0])
        return list(files.by_name(self._given[0], {}, []).values() if is_folder else self._given)

    def extent(self) -> tuple[int, int]:
        return len(self._sounds()), 0

    def hint(self) -> Clip:
        return files.read(self._sounds()[0], self._part)

    def series(self, form: SoundForm) -> Series:
        thetas, axis = self._settings.thetas_for(len(sounds := self._sounds()))
        check_length(len(sounds), form)
        read = [Reference.load(one, form.rate, self._part) for one in sounds]
        room = max(len(one.wave) for one in read)
        notes = tuple({reported("A sound was", note): None for one in read for note in one.notes})
        frames = np.array([read[0].framed(one.wave, room) for one in read])
        return Series(frames, thetas, axis, None, self._settings.changes_class, notes=notes, by_edits=True)


class Sound(Modality):
    name, plural, noun, steps = "audio", "sounds", "sound", 10
    explainers = ("rise", "lime", "kernelshap", "occlusion")
    variations, groups = VARIATIONS, (files.AudioSettings, ListSettings)
    loader, controls = SoundLoader(), CONTROLS
    idle = ("fill", "segmentation")
    augmentations = (
        (Augmentation("noise", 1), Augmentation("gain", -20)),
        (Augmentation("tempo", 0.2), Augmentation("pitch", 2)),
    )
    located, located_many, many = staticmethod(files.sound), staticmethod(files.sounds), staticmethod(files.by_name)
    bundled = staticmethod(files.bundled_sounds)

    def located_series(self, given: Any) -> Any:
        return tuple(map(folders.absolute, folders.paths_in(given))) or np.asarray(given)

    def claims(self, series: Any) -> bool:
        paths = folders.paths_in(series)
        if len(paths) == 1 and os.path.isdir(paths[0]):
            paths = [path for path in Path(paths[0]).glob("*") if not folders.is_litter(Path(path.name))]
        return 2 * sum(map(files.is_named_a_sound, paths)) > len(paths)

    def reference(self, given: Any, form: SoundForm, settings: Mapping[str, Any]) -> Reference:
        return Reference.load(given, form.rate, files.AudioSettings.parse(settings))

    def source(self, request: Request, variations: Variations) -> Source:
        if request.series is not None:
            return Ready(request)
        part = files.AudioSettings.parse(request.settings)
        return Varied(self, request, variations, lambda given: files.read(given, part), part)

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        return not np.array_equal(wave_of(first), wave_of(last))

    def between(self, first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
        mixed = first.copy()
        wave = wave_of(mixed)
        wave += share * (np.resize(wave_of(second), len(wave)) - wave)
        return mixed

    def meaningless(self, frame: np.ndarray) -> list[np.ndarray]:
        wave = wave_of(frame)
        return [wave[::-1], np.random.default_rng(0).normal(0, wave.std(), len(wave)).astype(np.float32)]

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
        return Cells(model, frame, cut)

    def to_user(self, frame: np.ndarray) -> UserWave:
        spectrum = Spectrum(frame)
        wave = spectrum.wave.copy().view(UserWave)
        wave.rate, wave.spectrogram = spectrum.rate, spectrum.loudness()
        return wave

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        return np.atleast_2d(np.asarray(inputs, np.float32))

    def fitted(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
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
        return Picture(1 - ink.clip(0, 1)[..., None], values, ("0", f"{room / rate:.2g} s"), up)

    def sound(self, frame: np.ndarray, values: np.ndarray | None) -> bytes:
        spectrum = Spectrum(frame)
        return files.as_mp3(spectrum.wave if values is None else marked(spectrum, values), spectrum.rate)

    def described(self, frames: np.ndarray) -> dict[str, np.ndarray]:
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
