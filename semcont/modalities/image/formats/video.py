"""Video, through PyAV."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import av
import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.files import refusing
from semcont.modalities.image.formats.page import FIRST_FRAME, Page, check_size
from semcont.modalities.image.formats.reel import Reel

# FFmpeg also knows playlists, which would have it open other files and addresses.
_ONLY_THIS_FILE = {"format_whitelist": "mov,matroska,avi,mpeg,mpegvideo,asf", "protocol_whitelist": "none"}
_INDEXED = ("mov", "matroska")  # these state each frame's time, and can seek to it
_TURNED = Note("turned upright as the video says", "turned_upright")
_WIDENED = Note("stretched to the shape that the video states", "video_stretched")


class Clip(Reel):
    most = 60

    def __init__(self, path: Path) -> None:
        """Indexes the frames from their packets, without decoding any."""
        self._path = path
        with self._opened() as (container, stream):
            check_size(path.name, stream.width * stream.height)
            self._seeks = container.format.name.startswith(_INDEXED)
            stamps, packets, end = [], 0, 0.0
            for packet in container.demux():
                stamp = packet.pts if self._seeks or packet.dts is None else packet.dts
                if packet.size and stamp is not None:
                    end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.size and packet.stream.index == stream.index:
                    packets += not packet.is_corrupt
                    if not packet.is_discard:
                        stamps.append(stamp)
            self.count, rate = len(stamps), float(stream.average_rate or stream.guessed_rate or 25)
            if not stamps or self._ends_early(container, stream, packets, end + 2 / rate):
                raise EOFError("it ends before its last frame")
            if None in stamps:
                self._seeks, self.seconds = False, np.arange(self.count) / rate
            else:
                self._stamps = np.sort(np.array(stamps, np.int64))
                tick = stream.time_base
                self.seconds = (self._stamps - self._stamps[0]) * tick.numerator / tick.denominator

    def _ends_early(self, container: Any, stream: Any, packets: int, end: float) -> bool:
        if container.format.name.startswith("mov"):
            return packets < stream.frames
        stated = (container.duration or 0) / av.time_base
        if container.format.name == "avi":  # FFmpeg shortens its duration to what is there
            stated = float(stream.frames * stream.time_base)
        return end < 0.98 * stated

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        name = self._path.name
        with (
            refusing(f"'{name}' is damaged or cut off", "Save or copy it again.", "picture_damaged"),
            self._path.open("rb") as file,
            # Tags are not used, and old programs write them in any encoding.
            av.open(file, "r", container_options=_ONLY_THIS_FILE, metadata_errors="ignore") as container,
        ):
            if (stream := container.streams.best("video")) is None:
                raise InputError(f"'{name}' holds no video. Give one that has pictures.", "no_frames")
            yield container, stream

    def pages(self, numbers: Sequence[int]) -> Iterator[Page]:
        with self._opened() as (container, stream):
            frames, place = container.decode(stream), 0
            for number in numbers:
                frame = None
                if self._seeks and number - place > 30:
                    stamp = int(self._stamps[number])
                    container.seek(stamp, stream=stream)
                    frames = container.decode(stream)
                    frame = next((one for one in frames if one.pts >= stamp), None)
                    if frame is None or frame.pts != stamp:  # its index is wrong, so it is read from the start
                        container.seek(int(self._stamps[0]), stream=stream)
                        frames, place, frame = container.decode(stream), 0, None
                frame, place = frame or next(islice(frames, number - place, None), None), number + 1
                if frame is None:
                    raise EOFError("it ends before its last frame")
                yield _page(frame, float(stream.sample_aspect_ratio or 1))

    def still(self) -> tuple[int, Note]:
        return 0, FIRST_FRAME


def _page(frame: Any, pixel_shape: float) -> Page:
    width = round(frame.width * min(4, max(0.25, pixel_shape)))
    pixels = frame.to_ndarray(format="rgb24", width=width, height=frame.height)
    notes = [] if width == frame.width else [_WIDENED]
    if matrix := frame.side_data.get("DISPLAYMATRIX"):
        # How a stored x and y each enter the shown x and y. It holds a mirror too, which `frame.rotation` does not.
        (x_to_x, x_to_y, _), (y_to_x, y_to_y, _), _ = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3).tolist()
        is_turned = abs(x_to_y) > abs(x_to_x)
        across, down = (y_to_x, x_to_y) if is_turned else (x_to_x, y_to_y)
        pixels = pixels.swapaxes(0, 1) if is_turned else pixels
        pixels = pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
        notes += [_TURNED] if is_turned or min(across, down) < 0 else []
    return Page(pixels, notes=notes)
