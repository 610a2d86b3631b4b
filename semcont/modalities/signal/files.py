"""Reading signals from each kind of file, or from an array."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import extras
from semcont.core.digests import digest
from semcont.core.errors import InputError
from semcont.core.files import MB, check_file, refusing
from semcont.core.rows import Row
from semcont.core.table_files import read_text
from semcont.core.tables import plain, quoted
from semcont.modalities import sheets
from semcont.modalities.sheets import MAX_BYTES, Sheet
from semcont.modalities.signal.heartbeats import HEARTBEATS, heartbeats
from semcont.modalities.signal.layouts import recordings_in
from semcont.modalities.signal.recordings import Recordings
from semcont.modalities.signal.settings import SignalSettings
from semcont.modalities.signal.signal import Shape

OF_RECORDERS = (".ts", ".edf", ".bdf", ".hea")
SUFFIXES = (*sheets.SUFFIXES, ".npy", *OF_RECORDERS)


def read(given: Any, shape: Shape, settings: SignalSettings, is_many: bool = False) -> Recordings:
    """Of a resolved source. If the shape leaves it open, an array of two axes `is_many` signals, or one."""
    if isinstance(given, Row):
        return given.holder
    if isinstance(given, np.ndarray):
        return of_array(given, shape, settings, is_many)
    if isinstance(given, Sheet):
        return recordings_in(given, shape, settings)
    if given == HEARTBEATS:
        return heartbeats()
    check_file(path := Path(given), "signal", MAX_BYTES)
    stat = path.stat()
    stamp = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    cached = _read.__wrapped__ if path.suffix.lower() == ".hea" else _read  # whose samples lie in other files
    return cached(path, stamp, shape, settings.model_copy(update={"row": None}), is_many)


@lru_cache(maxsize=2)
def _read(path: Path, stamp: Any, shape: Shape, settings: SignalSettings, is_many: bool) -> Recordings:
    suffix = path.suffix.lower()
    if suffix not in (".npy", *OF_RECORDERS):
        return recordings_in(sheets.read(path, settings), shape, settings)
    with refusing(f"{quoted(path.name)} cannot be read", "Save or copy it again.", "damaged_input"):
        if suffix == ".npy":
            found = of_array(np.array(np.load(path, mmap_mode="r", allow_pickle=False)), shape, settings, is_many)
        else:
            found = _of_ts(path) if suffix == ".ts" else _of_wfdb(path) if suffix == ".hea" else _of_edf(path, settings)
    return replace(found, source=str(path))


def of_array(array: np.ndarray, shape: Shape, settings: SignalSettings, is_many: bool) -> Recordings:
    if array.dtype.kind not in "biuf" or not (array.size and 1 <= array.ndim <= 3):
        words = (
            f"An array of {array.dtype} and shape {array.shape} is no signal. Give (T), (T, C), (N, T) or (N, T, C)."
        )
        raise InputError(words, "not_a_signal")
    length, channels = shape
    waves, is_flat = array, array.ndim == 1
    if array.ndim == 2:
        rows, columns = array.shape
        if channels == 1:
            is_flat = columns > 1
        elif channels is None:
            is_flat = columns > 1 and (length == columns or rows == 1 or (length != rows and is_many))
            is_flat = is_flat or (length is None and settings.row is not None)
        is_flat = settings.layout == "rows" or (is_flat and settings.layout == "auto" and not settings.channels)
        waves = array[..., None] if is_flat else array[None]
        if is_flat and settings.label in ("first", "last"):
            waves = waves[:, 1:] if settings.label == "first" else waves[:, :-1]
    elif is_flat:
        waves = array[None, :, None]
    # Channels first, as aeon and torch have them.
    if not is_flat and waves.shape[1:] != shape and channels == waves.shape[1] != waves.shape[2]:
        waves = waves.swapaxes(1, 2)
    return Recordings(waves, len(waves), digest(array), is_flat=is_flat)


def _of_ts(path: Path) -> Recordings:
    """aeon's format: a line for each signal, with colons between its channels and before its class.

    aeon itself is not used, since it holds pandas, NumPy and SciPy to older versions.
    """
    lines = [line.strip() for line in read_text(path, "signal", MAX_BYTES, of_names=True).splitlines()]
    stated = {words[0]: words[1:2] == ["true"] for line in lines if (words := line.lower().split()) and line[0] == "@"}
    if stated.get("@timestamps") or "@data" not in stated:
        raise ValueError("it has no @data line, or has a time stamp with each value")
    has_class = stated.get("@classlabel") or stated.get("@targetlabel")
    rows = [line.replace("?", "nan").split(":") for line in lines if line and line[0] not in "@#%"]
    waves = [np.array([part.split(",") for part in (row[:-1] if has_class else row)], np.float64).T for row in rows]
    classes = np.array([row[-1] for row in rows]) if has_class else None
    return Recordings(waves, len(waves), digest(np.concatenate(waves)), classes=classes, is_flat=waves[0].shape[1] == 1)


def _at_a_rate(wave: np.ndarray, rate: float, names: list[str]) -> Recordings:
    return Recordings([wave], 1, digest(wave), channels=names, times=np.arange(len(wave)) / rate, unit="s")


def _of_edf(path: Path, settings: SignalSettings) -> Recordings:
    """Its header tells of the patient, and none of that is read."""
    extras.need("edfio", "edf", f"{quoted(path.name)} is an EDF file")
    import edfio

    recording = (edfio.read_bdf if path.suffix.lower() == ".bdf" else edfio.read_edf)(path)
    named = {plain(name) for name in (settings.channels or "").split(",")}
    signals: list[Any] = list(recording.signals)
    if len({one.sampling_frequency for one in signals}) > 1:
        signals = [one for one in signals if plain(one.label) in named] or signals
    if len({one.sampling_frequency for one in signals}) > 1:
        rates = ", ".join(f"{quoted(one.label)} at {one.sampling_frequency:g} Hz" for one in signals[:12])
        words = f"{quoted(path.name)} has {rates}. Set signal.channels to the names of some that share a rate."
        raise InputError(words, "rates_differ", "signal.channels")
    wave = np.column_stack([one.data for one in signals])
    return _at_a_rate(wave, signals[0].sampling_frequency, [one.label for one in signals])


def _of_wfdb(path: Path) -> Recordings:
    extras.need("wfdb", "wfdb", f"{quoted(path.name)} is a WFDB record")
    import wfdb

    header = wfdb.rdheader(str(path.with_suffix("")))
    if isinstance(header, wfdb.MultiRecord) or 8 * (header.sig_len or 0) * header.n_sig > 4 * MAX_BYTES:
        raise ValueError(f"it has several segments, or over {4 * MAX_BYTES // MB:,} MB of samples")
    for name in header.file_name:
        if Path(name).name != name or not path.with_name(name).is_file():
            words = f"{quoted(path.name)} keeps its samples in {quoted(name)}. Put that beside it, or upload both."
            raise InputError(words, "no_such_file")
    record = wfdb.rdrecord(str(path.with_suffix("")))
    return _at_a_rate(record.p_signal, record.fs, [name or "" for name in record.sig_name])
