"""Signals: a frame is a record, as signal.py describes, and a map is (T, C)."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import ndimage

from semcont.core import folders
from semcont.core.enlarging import enlarged
from semcont.core.errors import InputError
from semcont.core.features import Cut, Features
from semcont.core.modality import Space, misfit
from semcont.core.model import Model
from semcont.core.plots import Lines
from semcont.core.probes import smooth_masks
from semcont.core.reader import numbers
from semcont.core.rows import Row
from semcont.core.sources import ListSettings
from semcont.core.variation import Augmentation
from semcont.modalities.rows import InRows, check_row
from semcont.modalities.sheets import Sheet
from semcont.modalities.signal import features, files
from semcont.modalities.signal.drawing import drawn
from semcont.modalities.signal.form import SignalInputs
from semcont.modalities.signal.heartbeats import HEARTBEATS
from semcont.modalities.signal.model.loading import Hint, SignalLoader, stated_shape
from semcont.modalities.signal.settings import SignalSettings
from semcont.modalities.signal.signal import FIELDS, Shape, SignalForm, wave_of
from semcont.modalities.signal.variations import VARIATIONS, SignalReference


def _swing(frame: np.ndarray) -> np.ndarray:
    """From each channel's mean, in its own spread."""
    wave = wave_of(frame).astype(np.float64)
    return (wave - wave.mean(axis=0)) / np.where(wave.std(axis=0) > 0, wave.std(axis=0), 1)


def _smoothed(values: np.ndarray) -> np.ndarray:
    return ndimage.gaussian_filter1d(values, len(values) / 48, axis=0, mode="nearest")


def energy(frame: np.ndarray, index: int) -> np.ndarray:
    return _smoothed(np.abs(_swing(frame)))


def random(frame: np.ndarray, index: int) -> np.ndarray:
    length, channels = wave_of(frame).shape
    return smooth_masks((length,), np.random.default_rng(index), channels).T.astype(np.float64)


class Signal(InRows):
    name, plural, noun, steps = "signal", "signals", "signal", 10
    suffixes, series_suffixes = files.SUFFIXES, files.OF_RECORDERS
    formats, example = "CSV, TSV, Excel, .npy, .ts, EDF or WFDB files", "new.csv"
    input_help = "a time series or a spectrum: a file, with --row if it holds several"
    inputs_help = "a file with many signals, or a folder of files"
    loader, input_form, offers = SignalLoader(), SignalInputs, ("gradients", "layers")
    variations, groups = VARIATIONS, (SignalSettings, ListSettings)
    controls = {"control_energy": energy, "control_random": random}  # noqa: RUF012
    ignored_settings = ("fill", "segmentation")
    augmentations = (
        (Augmentation("noise", 0.3), Augmentation("amplitude", -0.4), Augmentation("drift", 1)),
        (Augmentation("shift", 0.04), Augmentation("warp", 0.15)),
    )

    # Reading.

    def bundled(self) -> list[str]:
        return [HEARTBEATS]

    def resolve(self, given: Any) -> Any:
        if isinstance(given, str | os.PathLike | Row | Sheet):
            return folders.resolve(given, self.bundled())
        return Sheet.of(given) if hasattr(given, "columns") else numbers(given, "signal")

    def resolve_many(self, given: Any) -> Any:
        is_whole = isinstance(given, np.ndarray) or hasattr(given, "columns")
        if isinstance(given, list | tuple) and given and not isinstance(given[0], str | os.PathLike | Sheet):
            # Each item is one signal, whatever its shape.
            return [one if (one := self.resolve(item)).ndim != 2 else one[None] for item in given]
        found = [self.resolve(given)] if is_whole else super().resolve_many(given)
        is_companion = lambda one: isinstance(one, str) and one.lower().endswith((".dat", ".mat"))  # noqa: E731
        return [one for one in found if not is_companion(one)] or found if isinstance(found, list) else found

    def rows_in(self, given: Any, settings: Mapping[str, Any], model: Any) -> list[Row]:
        shape = stated_shape(model, self.loader.parsed(settings).axes)
        found = files.read(given, shape, SignalSettings.parse(settings), is_many=True)
        return [Row(found, number) for number in range(found.count)]

    def partner_of(self, row: Row, settings: Mapping[str, Any]) -> int | None:
        told = super().partner_of(row, settings)
        return row.holder.unlike(row.number) if told is None else told

    def hint(self, given: Any, settings: Mapping[str, Any]) -> Hint:
        return Hint(self.portable(given, settings), SignalSettings.parse(settings))

    def reference(self, given: Any, form: SignalForm | None, settings: Mapping[str, Any]) -> SignalReference:
        own, shape = SignalSettings.parse(settings), Shape(*form.frame_shape) if form else Shape()
        row = Hint(given, own).row(shape)
        found, partner = row.holder, self.partner_of(row, settings)
        frame, notes = found.frame(row.number, shape, own)
        try:
            if partner is None:
                words = "There is no other signal to blend into. Give its file as blend.signal."
                raise InputError(words, "no_second_input", "blend.signal")
            other = found.frame(check_row(partner, found.count, found.name, "blend.row"), shape, own)[0]
        except InputError as error:
            other = error.with_traceback(None)
        return SignalReference(frame, notes, own, other)

    def stack(self, references: Sequence[SignalReference]) -> np.ndarray:
        frames = np.repeat(references[0].frame[None], len(references), axis=0)
        frames["wave"] = [one.frame["wave"] for one in references]
        return frames

    # Explaining.

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        is_record = frame.shape == (1,) and frame.dtype.names == FIELDS
        if not is_record or "".join(frame[name].dtype.kind for name in FIELDS) != "ffUU":
            raise ValueError("its frames are no signals")
        shape = frame["wave"].shape[1:]
        are_finite = np.isfinite(frame["wave"]).all() and np.isfinite(frame["times"]).all()
        if not (
            are_finite and min(shape, default=0) and shape == frame["times"].shape[1:] + frame["channels"].shape[1:]
        ):
            raise ValueError("its frames are no signals")
        return shape

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return features.parts_of(model, frame, cut)

    def space(self, model: Model, frame: np.ndarray, fill: str) -> Space:
        wave = wave_of(frame)
        return Space(wave, wave.mean(axis=0), np.asarray, wave.std(axis=0))

    def from_cells(self, model: Model, cells: np.ndarray, frame: np.ndarray) -> np.ndarray:
        """A convolution along time has mixed the channels, so all get the same map. One over both keeps them apart."""
        order = model.form.order
        is_a_plane = len(order) == 3 and min(cells.shape) > 1
        along_time = (cells.T if "ct" in order.replace("1", "") else cells) if is_a_plane else cells.reshape(-1, 1)
        return enlarged(along_time, self.map_shape(frame))

    def probe_masks(self, model: Model, frame: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        return features.probe_masks(self.map_shape(frame), rng, count)

    def impostors(self, frame: np.ndarray) -> list[np.ndarray]:
        """How far it is from its mean, in either direction or in one, and how fast it moves."""
        swing = _swing(frame)
        return [np.abs(swing), swing, _smoothed(np.abs(np.gradient(swing, axis=0)))]

    def to_user(self, frame: np.ndarray) -> np.ndarray:
        return wave_of(frame).copy()

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        return np.asarray(inputs, np.float32).reshape(-1, *self.map_shape(frame))

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        length, channels = shape = self.map_shape(frame)
        values = result.squeeze()
        values = values.T if values.shape == (channels, length) != shape else values
        if result.dtype.kind not in "biuf" or values.shape not in (shape, (length,)):
            raise misfit(result, f"a map of shape {shape}, or a value for each moment")
        return np.broadcast_to(values.reshape(length, -1), shape).astype(np.float64)

    # Showing.

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Lines:
        return drawn(frame, values, first)

    def axis_arrays(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        return {"signals": wave_of(frames), "times": frames["times"][0, 0], "channels": frames["channels"][0, 0]}


SIGNAL = Signal()
