"""A sound's short-time Fourier transform (STFT), and the grid of bands and columns that its maps lie on."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from semcont.modalities.audio.sound import BANDS, MAX_COLUMNS, wave_of

_HOP = 0.016  # seconds. A window is twice as long


def hop_at(rate: int) -> int:
    return fft.next_fast_len(round(_HOP * rate), real=True)


def columns_for(length: int, rate: int) -> int:
    return min(MAX_COLUMNS, length // hop_at(rate))


def hertz(shares: np.ndarray, rate: int) -> np.ndarray:
    """The frequencies at these shares of a map's height. The bands are even in mels, as hearing roughly is."""
    return 700 * ((1 + rate / 1400) ** shares - 1)


def height_of(frequencies: np.ndarray, rate: int) -> np.ndarray:
    return np.log1p(frequencies / 700) / np.log1p(rate / 1400)


def cells_at(shares: np.ndarray, count: int) -> np.ndarray:
    return (shares * count).astype(int).clip(0, count - 1)


def middles(count: int) -> np.ndarray:
    return (np.arange(count) + 0.5) / count


def pooling(shares: np.ndarray, count: int) -> np.ndarray:
    """(count, len(shares)): the mean around each cell, which is widened where the points lie further apart."""
    reach = np.maximum(1 / count, np.interp(middles(count), shares, np.gradient(shares)))
    weights = np.maximum(1e-12, 1 - np.abs(middles(count)[:, None] - shares) / reach[:, None])
    return weights / weights.sum(axis=1, keepdims=True)


def spreading(shares: np.ndarray, count: int) -> np.ndarray:
    """(len(shares), count): linear between the cells' middles. Whole cells would make a jump as the pitch moves."""
    places = (shares * count - 0.5).clip(0, count - 1)
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(count))).astype(np.float32)


class Spectrum:
    def __init__(self, frame: np.ndarray) -> None:
        self.wave, self.rate, self.pitch = wave_of(frame), int(frame["rate"][0]), float(frame["pitch"][0])
        self.shape = BANDS, int(frame["columns"][0])
        self._hop = hop = hop_at(self.rate)
        # Used on the way in and on the way out, its overlapping squares sum to 1.
        self._window = np.sin(np.pi * np.arange(2 * hop) / (2 * hop)).astype(np.float32)
        moments = -(-len(self.wave) // hop) + 1
        self._times, self._heights = np.arange(moments) * hop / len(self.wave), self.heights(hop + 1)
        self._across, self._up = spreading(self._times, self.shape[1]), spreading(self._heights, BANDS).T.copy()

    def heights(self, bins: int) -> np.ndarray:
        """Where an STFT's bins, from 0 Hz to half the rate, lie on the grid, as shares of its height."""
        return height_of(np.linspace(0, self.rate / 2, bins) / self.pitch, self.rate)

    @cached_property
    def stft(self) -> np.ndarray:
        """(moments, bins)."""
        hop = self._hop
        padded = np.pad(self.wave, (hop, hop + -len(self.wave) % hop))
        return fft.rfft(sliding_window_view(padded, 2 * hop)[::hop] * self._window)

    def loudness(self) -> np.ndarray:
        """On the grid, and compressed about as the ear does."""
        power = pooling(self._heights, BANDS) @ np.abs(self.stft.T) ** 2 @ pooling(self._times, self.shape[1]).T
        return power**0.15

    def under(self, masks: np.ndarray) -> np.ndarray:
        """(n, samples), from (n, bands or 1, columns) masks. What is hidden is subtracted, so all else is exact."""
        hidden = self._across @ (1 - masks.astype(np.float32)).swapaxes(1, 2)
        windows = fft.irfft((hidden if hidden.shape[2] == 1 else hidden @ self._up) * self.stft, overwrite_x=True)
        windows *= self._window
        gone = windows[:, :-1, self._hop :] + windows[:, 1:, : self._hop]
        return self.wave - gone.reshape(len(masks), -1)[:, : len(self.wave)]
