"""A phase vocoder, which changes tempo and pitch independently.

A plain one gives each speed its own artefacts, which a model hears and its maps follow. This one is continuous in the
speed, so that a step can be bisected, and mends its phases as Griffin and Lim (1984) do.
"""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from semcont.modalities.audio.spectrum import hop_at

_ROUNDS = 16  # of Griffin-Lim. More hardly steady a map further
_OVERLAP = 4


def time_stretch(wave: np.ndarray, rate: int, speed: float) -> np.ndarray:
    """`speed` times as fast, at the same pitch."""
    hop = hop_at(rate) // 2
    window = np.hanning(_OVERLAP * hop + 1)[:-1].astype(np.float32)  # a longer one, as for music, smears speech
    stft = _stft(wave.astype(np.float32), window)
    times = np.arange(0, len(stft), speed)
    stft = np.pad(stft, ((0, 2), (0, 0)))
    # Each new frame lies between two old ones. It mixes their magnitudes, and how far their phases advance.
    even = 2 * np.pi / _OVERLAP * np.arange(stft.shape[1])
    advance = even + _between(np.angle(stft[1:] * stft[:-1].conj() * np.exp(-1j * even)), times)
    phases = np.exp(1j * (np.angle(stft[0]) + advance.cumsum(axis=0) - advance)).astype(np.complex64)
    magnitudes = _between(abs(stft), times).astype(np.float32)
    for _ in range(_ROUNDS):
        heard = _stft(_wave(magnitudes * phases, window), window)
        phases = heard / abs(heard).clip(1e-20)
    return _with_length(_wave(magnitudes * phases, window), round(len(wave) / speed)).astype(wave.dtype)


def pitch_shift(wave: np.ndarray, rate: int, factor: float) -> np.ndarray:
    """With every frequency `factor` times as high, at the same tempo."""
    return _with_length(soxr.resample(time_stretch(wave, rate, 1 / factor), rate * factor, rate), len(wave))


def _between(rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    before, share = times.astype(int), times[:, None] % 1
    return (1 - share) * rows[before] + share * rows[before + 1]


def _stft(wave: np.ndarray, window: np.ndarray) -> np.ndarray:
    size = len(window)
    return fft.rfft(sliding_window_view(np.pad(wave, size // 2), size)[:: size // _OVERLAP] * window)


def _wave(stft: np.ndarray, window: np.ndarray) -> np.ndarray:
    """The longest that has this many frames."""

    def overlapped(frames: np.ndarray) -> np.ndarray:
        hops = frames.reshape(len(frames), _OVERLAP, -1)
        joined = np.zeros((len(frames) + _OVERLAP - 1, hops.shape[2]), np.float32)
        for turn in range(_OVERLAP):
            joined[turn : turn + len(frames)] += hops[:, turn]
        return joined[_OVERLAP // 2 :][: len(frames)].ravel()[:-1]

    return overlapped(fft.irfft(stft) * window) / overlapped(np.tile(window**2, (len(stft), 1)))


def _with_length(wave: np.ndarray, length: int) -> np.ndarray:
    return np.pad(wave[:length], (0, max(0, length - len(wave))))
