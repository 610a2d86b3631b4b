"""The signals of one file, and bringing one of them to what the model takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import ndimage

from semcont.core.errors import InputError, Note, count
from semcont.core.tables import plain, quoted
from semcont.modalities.signal.settings import FEWEST_SAMPLES, SignalSettings
from semcont.modalities.signal.signal import Shape, frame_of, resampled


@dataclass(frozen=True, eq=False, repr=False)
class Recordings:
    waves: Any  # each (T, C), by its number
    count: int
    digest: str
    source: str | None = None
    channels: Sequence[str] = ()  # their names, if they have any
    times: np.ndarray | None = None  # of each sample, if they are not just counted
    unit: str = ""
    classes: np.ndarray | None = None
    is_flat: bool = False  # she gave them without an axis for channels
    notes: tuple[Note, ...] = ()

    @property
    def name(self) -> str:
        return quoted(Path(self.source).name) if self.source else "the array"

    def only(self, numbers: Sequence[int]) -> Self:
        return replace(self, waves={number: np.array(self.waves[number]) for number in numbers if number < self.count})

    def unlike(self, number: int) -> int | None:
        """The next of another class, or else just the next."""
        others = np.roll(np.arange(self.count), -number - 1)[:-1]
        differing = others if self.classes is None else others[self.classes[others] != self.classes[number]]
        return next((int(one) for some in (differing, others) for one in some[:1]), None)

    def frame(self, number: int, shape: Shape, settings: SignalSettings) -> tuple[np.ndarray, tuple[Note, ...]]:
        what = f"Row {number} of {self.name}" if self.count > 1 else f"The signal in {self.name}"
        whole = self.waves[number]
        names = list(self.channels) or [f"channel {n}" * (whole.shape[1] > 1) for n in range(1, whole.shape[1] + 1)]
        picks = _picked(names, shape.channels, settings.channels, what)
        times = np.arange(len(whole)) if self.times is None else self.times
        part = slice(settings.start, settings.start + shape.length if settings.fit == "cut" and shape.length else None)
        wave, times, notes = np.asarray(whole[part][:, picks], np.float64), times[part], list(self.notes)
        if self.times is None and self.count > 1 and not settings.start:  # rows of unequal length end in empty cells
            wave = wave[: 1 + np.flatnonzero(np.r_[True, np.isfinite(wave[1:]).any(axis=1)])[-1]]
        if (gaps := np.argwhere(~(np.abs(wave) < np.finfo(np.float32).max))).size:
            sample, channel = gaps[0]
            where = f"sample {settings.start + sample}" + f" of {quoted(names[picks[channel]])}" * bool(picks[1:])
            raise InputError(f"{what} has no number at {where}. Fill it in, or leave that part out.", "missing_value")
        if len(wave) < len(whole) and (settings.start or settings.fit == "cut"):
            notes.append(Note(f"cut to {len(wave):,} of its {len(whole):,} samples", "signal_cut", "signal.start"))
        times, length = times[: len(wave)], shape.length or len(wave)
        if len(wave) < FEWEST_SAMPLES or (len(wave) != length and settings.fit != "stretch"):
            raise _wrong_length(what, len(wave), max(length, FEWEST_SAMPLES))
        if len(wave) != length:
            notes.append(Note(f"stretched from {len(wave):,} samples to {length:,}", "signal_stretched", "signal.fit"))
            wave, times = stretched(wave, length), np.interp(np.linspace(0, len(times) - 1, length), *_counted(times))
        return frame_of(wave, times, [names[pick] for pick in picks], self.unit), tuple(notes)


def _counted(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(len(times)), times


def stretched(wave: np.ndarray, length: int) -> np.ndarray:
    """Smoothed first if it shrinks, so that what is too fast to keep does not come back as a slow wave."""
    smooth = ndimage.uniform_filter1d(wave, 1 + 2 * (len(wave) // length // 2), axis=0, mode="nearest")
    return resampled(smooth, np.linspace(0, len(wave) - 1, length))


def _picked(names: list[str], takes: int | None, told: str | None, what: str) -> list[int]:
    known = {str(at + 1): at for at in range(len(names))} | {plain(name): at for at, name in enumerate(names)}
    wanted = [one for one in (told or "").split(",") if one.strip()]
    some = ", ".join(quoted(name or "1") for name in names[:12]) + ", ..." * bool(names[12:])
    if unknown := [one for one in wanted if plain(one) not in known]:
        words = f"{what} has no channel {quoted(unknown[0].strip())}. Set signal.channels from: {some}."
        raise InputError(words, "no_such_channel", "signal.channels")
    picks = [known[plain(one)] for one in wanted] or list(range(len(names)))
    if takes and len(picks) != takes:
        remedy = (
            f"Set signal.channels to those, in its order, from: {some}." if len(names) >= takes else "Give another."
        )
        words = f"{what} has {count(len(picks), 'channel')}, and the model takes {takes}. {remedy}"
        raise InputError(words, "shape_misfit", "signal.channels")
    return picks


def _wrong_length(what: str, length: int, takes: int) -> InputError:
    cut = "Set signal.fit=cut to take a part from signal.start on, or" if length > takes else "Give another, or set"
    words = f"{what} has {count(length, 'sample')}, and the model takes {takes:,}."
    remedy = f"{cut} signal.fit=stretch to resample it." if length >= FEWEST_SAMPLES else "Give a longer one."
    return InputError(f"{words} {remedy}", "signal_length", "signal.fit")
