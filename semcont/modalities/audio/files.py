"""Reading a sound from any usual file, and writing one for a browser."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.files import MB, check_file, refusing
from semcont.core.paths import ASSETS
from semcont.core.settings import Settings
from semcont.modalities.audio.decoding import LONGEST_FILE, Track, check_seconds
from semcont.modalities.audio.sound import MAX_SECONDS, Clip

SUFFIXES = (".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".caf", ".weba")
_SHORTEST = 0.1  # seconds
_SILENT = 1e-4  # three steps of 16 bits, which dither alone can reach
_MARGIN = 2  # seconds around the loudest stretch, in which its exact start is sought


class AudioSettings(Settings):
    name = "audio"
    seconds: float | None = Field(
        None, ge=_SHORTEST, le=MAX_SECONDS, title="Seconds to use", description="All of it if unset."
    )
    start: float | None = Field(
        None,
        ge=0,
        le=LONGEST_FILE,
        title="From second",
        description="If unset, the loudest stretch of that length is taken.",
    )


WHOLE = AudioSettings()


def bundled_sounds() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "sounds").glob("*.flac"))


def read(given: Any, part: AudioSettings = WHOLE) -> Clip:
    """In mono, at its own rate. An array has none, so it is taken whole."""
    if isinstance(given, np.ndarray):
        channels = np.atleast_2d(given / (np.iinfo(given.dtype).max + 1) if given.dtype.kind == "i" else given)
        return _checked(channels if len(channels) < channels.shape[1] else channels.T, None, "The sound")
    path = ASSETS / "sounds" / f"{given}.flac" if given in bundled_sounds() else Path(given)
    if not path.suffix and not path.exists():
        raise InputError(
            f"There is no sound '{path.name}'. Give a file, or one of: {', '.join(bundled_sounds())}.", "unknown_sound"
        )
    check_file(path, "sound", 256 * MB)
    with refusing(f"'{path.name}' is cut off, damaged or no sound file", "Save or copy it again.", "sound_damaged"):
        track = Track(path, MAX_SECONDS if part == WHOLE else LONGEST_FILE)
        if part.start is None and part.seconds:
            channels = _loudest(track, part.seconds)
        else:
            channels = _from(track, part.start or 0, part.seconds or MAX_SECONDS + 1)  # a longer one is refused below
    return _checked(channels, track.rate, track.name)


def _from(track: Track, start: float, seconds: float) -> np.ndarray:
    channels, first = track.between(start, start + seconds)
    if (begin := round(start * track.rate)) >= track.length:
        words = f"The sound ends after {track.length / track.rate:.1f} s. Lower audio.start."
        raise InputError(words, "no_frames", "audio.start")
    return channels[:, max(0, begin - first) :][:, : round(seconds * track.rate)]


def _loudest(track: Track, seconds: float) -> np.ndarray:
    """Found roughly in the whole file, and then to the sample. Its middle counts most, so that a word lies there."""
    from scipy import signal

    energies, block = _energies(track)
    window = np.hanning(min(len(energies), round(seconds / block)))
    about = np.correlate(energies, window).argmax() * block
    channels, _ = track.between(about - _MARGIN, about + seconds + _MARGIN)
    length = min(channels.shape[1], round(seconds * track.rate))
    start = int(signal.fftconvolve((channels**2).sum(axis=0), np.hanning(length), "valid").argmax())
    return channels[:, start : start + length]


def _energies(track: Track) -> tuple[np.ndarray, float]:
    """Of each hundredth of a second or so, and how many seconds that is."""
    sums, left, size = [], np.empty(0, np.float32), 1
    for piece in track.pieces():
        size, power = max(1, track.rate // 100), np.concatenate([left, np.einsum("cs,cs->s", piece, piece)])
        whole, left = np.split(power, [len(power) // size * size])
        sums.append(whole.reshape(-1, size).sum(axis=1))
    energies = np.concatenate([*sums, [left.sum()]], dtype=np.float64)
    _check_finite(energies, track.name)
    return energies, size / track.rate


def check_length(seconds: float, what: str) -> None:
    check_seconds(seconds, what)
    if seconds < _SHORTEST:
        raise InputError(f"{what} lasts under {_SHORTEST} s. Give a longer sound.", "sound_too_short")


def _check_finite(values: np.ndarray, what: str) -> None:
    if not np.isfinite(values).all():
        raise InputError(f"{what} holds NaN or infinite samples. Replace those.", "sound_damaged")


def _checked(channels: np.ndarray, rate: int | None, what: str) -> Clip:
    _check_finite(channels, what)
    if not channels.size or np.ptp(channels, axis=1).max() < _SILENT:
        raise InputError(f"{what} is silent. Check the microphone, or give another sound.", "silence")
    wave = channels.mean(axis=0, dtype=np.float64)
    if wave.std() < 0.1 * channels.std(axis=1).max() / len(channels):
        raise InputError(f"The channels of {what} cancel each other. Save one of them alone.", "silence")
    if rate:
        check_length(len(wave) / rate, what)
    return Clip(wave.astype(np.float32), rate)


def as_mp3(wave: np.ndarray, rate: int) -> bytes:
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", "mp3") as container:
        stream = container.add_stream("mp3", 22050, layout="mono", bit_rate=32_000, options={"compression_level": "9"})
        frame = av.AudioFrame.from_ndarray(wave[None].clip(-1, 1).astype(np.float32), "fltp", "mono")
        frame.sample_rate = rate
        for packet in (*stream.encode(frame), *stream.encode(None)):
            container.mux(packet)
    return buffer.getvalue()
