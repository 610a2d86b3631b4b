"""A sound as a frame."""

from dataclasses import dataclass
from typing import Any, NamedTuple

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

    @property
    def sampling_defaults(self) -> dict[str, Any]:
        """For RISE, LIME and KernelSHAP. A map along time alone has few parts, so one small pool serves all three."""
        if not self.whole_stretches:
            return {"fill": "mean", "segmentation": "grid"}
        return {
            "fill": "mean",
            "segmentation": "soft",
            "sampling": "pooled",
            "segments": 12,
            "samples": 64,
            "masks": 64,
        }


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
