"""A signal as a frame."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

FIELDS = ("wave", "times", "channels", "unit")
DATES = "date"  # as a unit: the times are seconds since 1970


class Shape(NamedTuple):
    """What a model takes. None where it does not say."""

    length: int | None = None
    channels: int | None = None


@dataclass(frozen=True)
class SignalForm:
    length: int
    channels: int
    order: str = "tc"  # of the axes of one input: t for time, c for the channels, and 1 for one of length 1

    @property
    def frame_shape(self) -> tuple[int, int]:
        return self.length, self.channels

    map_shape = frame_shape

    @property
    def sampling_defaults(self) -> dict[str, Any]:
        return {"segmentation": "soft", "segments": 24, "fill": "mean"}


def frame_of(wave: np.ndarray, times: np.ndarray, channels: list[str], unit: str) -> np.ndarray:
    """One record, which holds its own axes so that a saved run can be drawn. `wave` is (T, C)."""
    parts: list[np.ndarray] = [
        wave.astype(np.float32),
        times.astype(np.float64),
        np.array(channels, str),
        np.array(unit, str),
    ]
    frame = np.zeros(1, [(name, part.dtype, part.shape) for name, part in zip(FIELDS, parts, strict=True)])
    for name, part in zip(FIELDS, parts, strict=True):
        frame[name][0] = part
    return frame


def wave_of(frames: np.ndarray) -> np.ndarray:
    """(T, C) of a frame, and (N, T, C) of a stack."""
    return frames["wave"][..., 0, :, :]


def with_wave(frame: np.ndarray, wave: np.ndarray) -> np.ndarray:
    changed = frame.copy()
    changed["wave"][0] = wave
    return changed


def resampled(wave: np.ndarray, places: np.ndarray) -> np.ndarray:
    """At these places, counted in samples. Beyond either end it keeps its last value."""
    return np.column_stack([np.interp(places, np.arange(len(wave)), channel) for channel in wave.T])
