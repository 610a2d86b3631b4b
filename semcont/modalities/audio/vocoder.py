"""A phase vocoder, which changes tempo and pitch independently. The tests hold it to librosa's results.

librosa is not used, since it brings numba and LLVM, of 200 MB, and compiles for seconds on its first call.
"""

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from semcont.modalities.audio.spectrum import hop_at


def time_stretch(wave: np.ndarray, rate: int, speed: float) -> np.ndarray:
    """`speed` times as fast, at the same pitch."""
    size, hop = 2 * hop_at(rate), hop_at(rate) // 2  # a longer window, as is usual for music, smears speech
    window = np.hanning(size + 1)[:-1]
    stft = fft.rfft(sliding_window_view(np.pad(wave, size // 2), size)[::hop] * window)
    # Each new frame lies between two old ones. It mixes their magnitudes, and its phase advances as theirs does.
    steps = np.arange(0, len(stft), speed)
    stft, share = np.pad(stft, ((0, 2), (0, 0))), steps[:, None] % 1
    before, after = stft[steps.astype(int)], stft[steps.astype(int) + 1]
    advance = np.angle(after) - np.angle(before)
    phase = np.angle(stft[0]) + advance.cumsum(axis=0) - advance
    frames = fft.irfft(((1 - share) * abs(before) + share * abs(after)) * np.exp(1j * phase)) * window
    # Overlap and add.
    places = (hop * np.arange(len(frames))[:, None] + np.arange(size)).ravel()
    weights = np.bincount(places, np.tile(window**2, len(frames)))
    joined = np.bincount(places, frames.ravel()) / weights.clip(1e-30)
    return _with_length(joined[size // 2 :], round(len(wave) / speed)).astype(wave.dtype)


def pitch_shift(wave: np.ndarray, rate: int, factor: float) -> np.ndarray:
    """With every frequency `factor` times as high, at the same tempo."""
    return _with_length(soxr.resample(time_stretch(wave, rate, 1 / factor), rate * factor, rate), len(wave))


def _with_length(wave: np.ndarray, length: int) -> np.ndarray:
    return np.pad(wave[:length], (0, max(0, length - len(wave))))
