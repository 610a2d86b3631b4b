"""A sound as a frame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

MAX_SECONDS = 30
BANDS, MAX_COLUMNS = 48, 128  # of a map
FIELDS = ("wave", "length", "rate", "columns", "pitch")


class Clip(NamedTuple):
    wave: np.ndarray
    rate: int | None  # None for an array, which is taken to be at the model's

    def at(self, rate: int) -> np.ndarray:
        import soxr

        return self.wave if self.rate in (None, rate) else soxr.resample(self.wave, self.rate, rate)


@dataclass(frozen=True)
class SoundForm:
    rate: int
    whole_stretches: bool = False  # a part that is hidden spans all frequencies
    map_shape = (BANDS, MAX_COLUMNS)  # at most

    @property
    def frame_shape(self) -> tuple[int]:
        return (MAX_SECONDS * self.rate,)  # at most


def frame_of(wave: np.ndarray, rate: int, columns: int, room: int, pitch: float = 1) -> np.ndarray:
    """One record, with `room` for the longest wave of its series.

    Its map has `columns` however long it lasts, and bands that rise with `pitch`, so that maps stay aligned.
    """
    frame = np.zeros(1, list(zip(FIELDS, [("f4", (room,)), "i4", "i4", "i4", "f8"], strict=True)))
    frame["wave"][0, : len(wave)] = wave
    frame["length"], frame["rate"], frame["columns"], frame["pitch"] = len(wave), rate, columns, pitch
    return frame


def wave_of(frame: np.ndarray) -> np.ndarray:
    """Of a frame, or of a plain wave."""
    return frame if frame.dtype.names is None else frame["wave"][0, : frame["length"][0]]
