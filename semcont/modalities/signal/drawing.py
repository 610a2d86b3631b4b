"""A signal on its own axis of time."""

import numpy as np

from semcont.core.plots import Lines
from semcont.modalities.signal.signal import DATES, resampled, wave_of

_MARKS = 3
_DAY = 86_400  # seconds
_FINEST = 2000  # places, for a signal whose times are uneven


def _marks(times: np.ndarray, unit: str) -> tuple[str, ...]:
    places = np.linspace(times[0], times[-1], _MARKS)
    if unit != DATES:
        places[1] = times[np.abs(times - places[1]).argmin()] if not unit else places[1]
        digits = next(n for n in range(3, 18) if n == 17 or len({f"{one:.{n}g}" for one in places}) == _MARKS)
        texts = [np.format_float_positional(one, digits, fractional=False, trim="-") for one in places]
        return *texts[:-1], f"{texts[-1]} {unit}" if unit == "s" else texts[-1]
    span = abs(times[-1] - times[0])
    texts = [str(np.datetime64(round(1000 * one), "ms")).replace("T", " ") for one in places.clip(-6e10, 2e11)]
    start = 11 if times.max() < _DAY and times.min() >= 0 else 0  # a time of day alone
    end = 10 if span >= 3 * _DAY else 16 if span >= 600 else 19 if span >= 10 else 23
    return tuple(text[start:end] for text in texts)


def drawn(frame: np.ndarray, values: np.ndarray | None, first: np.ndarray) -> Lines:
    wave, times, unit = wave_of(frame).astype(np.float64), frame["times"][0], str(frame["unit"][0])
    # On the reference's scale, so that a smaller swing looks smaller.
    both = np.concatenate([wave, wave_of(first)])
    ranges = np.column_stack([both.min(axis=0), both.max(axis=0)])
    along = np.abs(times - times[0])
    if np.ptp(np.diff(along)) > 0.01 * along[-1] / len(along):
        places = np.interp(np.linspace(0, along[-1], max(len(along), _FINEST)), along, np.arange(len(along)))
        wave, values = resampled(wave, places), None if values is None else resampled(values, places)
    heights = np.divide(
        wave - ranges[:, 0], np.ptp(ranges, axis=1), np.full(wave.shape, 0.5), where=np.ptp(ranges, axis=1) > 0
    )
    what = "Time" if unit in ("s", DATES) else f"\u201c{unit}\u201d" if unit else "The signal"
    rows = ", with a row for each channel" if wave.shape[1] > 1 else ""
    note = f"{what} runs from left to right{rows}. The map is the colour along the line."
    spans = [f"{low:.3g} to {high:.3g}" for low, high in ranges]
    return Lines(heights, values, frame["channels"][0].tolist(), spans, _marks(times, unit), note)
