"""A sound file's samples, a little at a time, so that a part of a long file costs no more than that part."""

import math
import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.modalities.audio.sound import MAX_SECONDS

LONGEST_FILE = 600  # seconds, to take a part of
_OPTIONS = {
    "format_whitelist": "wav,w64,flac,mp3,ogg,mov,aac,aiff,caf,matroska",  # a playlist would open other files
    "max_size": "131072",  # bytes in a packet of a WAV, which are otherwise many and small
    "max_probe_packets": "1",  # or FFmpeg searches megabytes of a WAV for another format inside it
}
_MOST_SAMPLES = 60_000_000  # in all channels: the longest file in stereo at 48 kHz, and a little more
_CODEC_SLACK = 0.1  # seconds by which a file's stated length may pass its true one
_RUN_UP = 2  # seconds that are decoded before a part, since a codec's frames build on earlier ones
_PIECE = 32_768  # samples
_AAC_BLOCK = 2048  # samples, at most
_OGG_PAGE = 65_307  # bytes, at most
# By a file's first bytes, where its header gives its size: the place, the width and the byte order.
_SIZES: dict[bytes, tuple[int, int, Any]] = {
    b"RIFF": (4, 4, "little"),
    b"RIFX": (4, 4, "big"),
    b"FORM": (4, 4, "big"),
    b"RF64": (20, 8, "little"),
    b"riff": (16, 8, "little"),
}


def check_seconds(seconds: float, what: str, longest: float = MAX_SECONDS) -> None:
    if seconds > longest + _CODEC_SLACK:
        remedy = "Take a part of it with audio.seconds." if longest == MAX_SECONDS else "Cut out the part that matters."
        raise InputError(f"{what} lasts over the limit of {longest} s. {remedy}", "sound_too_long", "audio.seconds")


class Track:
    """`rate` is known once samples have come, and `length` once all have."""

    def __init__(self, path: Path, longest: float) -> None:
        self._path, self._longest, self.name = path, longest, f"'{path.name}'"
        self.rate = self.length = 0
        self._first: int | None = None  # the number of the first sample that was asked for and found

    def between(self, start: float, stop: float) -> tuple[np.ndarray, int]:
        """(channels, samples) that cover these seconds as far as the file does, and the number of the first."""
        found = list(self.pieces(start, stop))
        if self._first is None:
            return np.empty((1, 0), np.float32), self.length
        return np.hstack(found)[:, : max(0, self.length - self._first)], self._first

    def pieces(self, start: float = 0, stop: float = math.inf) -> Iterator[np.ndarray]:
        """The samples in this span, in blocks. Packets outside it are only counted, to detect a truncated file."""
        import av

        # Tags are not used, and old programs write them in any encoding.
        with self._path.open("rb") as file, av.open(file, "r", options=_OPTIONS, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise ValueError("it has no sound track")
            stream, samples = container.streams.audio[0], 0
            floats = av.AudioResampler("fltp", frame_size=_PIECE)
            for frame in chain(self._frames(container, stream, start, stop), [None]):  # None brings out the rest
                for piece in (one.to_ndarray() for one in floats.resample(frame)):
                    if (samples := samples + piece.size) > _MOST_SAMPLES:
                        words = f"{self.name} has over {_MOST_SAMPLES:,} samples. Cut out the part that matters."
                        raise InputError(words, "sound_too_long")
                    yield piece
            self._check_end(container.format.name, stream)

    def _frames(self, container: Any, stream: Any, start: float, stop: float) -> Iterator[Any]:
        """Skipping packets is exact where seeking is not, as in an MP3, and takes little longer."""
        self.length, self._first, tick = 0, None, float(stream.time_base)
        origin, has_skipped = None, False  # the first sample's time stamp
        for packet in container.demux(stream):
            if origin is not None and packet.pts is not None:
                begins, ends = ((packet.pts + more - origin) * tick for more in (0, packet.duration or 0))
                # WebM stamps in milliseconds, and Vorbis only to within a block.
                is_exact = round(1 / tick) >= self.rate and stream.name != "vorbis"
                if (is_exact and ends < start - _RUN_UP) or begins > stop + _CODEC_SLACK:
                    self._reach(round(ends * self.rate))
                    has_skipped = True
                    continue
            for frame in packet.decode():
                if not self.length:
                    origin, self.rate = frame.pts, frame.sample_rate
                place = round((frame.pts - origin) * tick * self.rate) if has_skipped else self.length
                has_skipped = False
                self._reach(place + frame.samples)
                if self.length > start * self.rate and place <= stop * self.rate:
                    self._first = place if self._first is None else self._first
                    yield frame

    def _reach(self, length: int) -> None:
        self.length = length
        check_seconds(length / self.rate, self.name, self._longest)

    def _check_end(self, kind: str, stream: Any) -> None:
        if not self.length:
            raise ValueError("it holds no samples")
        stated, size = float((stream.duration or 0) * stream.time_base), _stated_size(self._path)
        # FFmpeg guesses the length of a bare AAC or MP3 stream from its bit rate.
        is_guessed = kind == "aac" or (kind == "mp3" and not stream.start_time)
        is_short = stated > self.length / self.rate + _CODEC_SLACK or self._path.stat().st_size < size
        if (is_short and not is_guessed and not _is_placeholder(size)) or (kind == "ogg" and _lacks_end(self._path)):
            raise ValueError(f"it ends after {self.length / self.rate:.1f} s, before it should")
        # AAC fills its last block with silence, which FFmpeg leaves in.
        if kind.startswith("mov") and 0 < self.length - stated * self.rate < _AAC_BLOCK:
            self.length = round(stated * self.rate)


def _stated_size(path: Path) -> int:
    """In bytes, or 0. FFmpeg takes the length of these formats from what is there."""
    with path.open("rb") as file:
        header = file.read(28)
    place, width, order = _SIZES.get(header[:4], (0, 0, "big"))
    return int.from_bytes(header[place : place + width], order)


def _is_placeholder(size: int) -> bool:
    """A program that writes to a pipe cannot know the size, and gives a large round number, or just about."""
    slack = 2**17
    is_round = any((size + slack) % unit < 2 * slack for unit in (10**8, 2**24))
    return size > 10**9 - slack and (is_round or size >= 2**31)


def _lacks_end(ogg: Path) -> bool:
    with ogg.open("rb") as file:
        file.seek(-min(_OGG_PAGE, ogg.stat().st_size), os.SEEK_END)
        data = file.read()
    page = data[data.rfind(b"OggS\0") :].ljust(27, b"\0")
    return not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])  # 4 marks the last page
