"""The arrays in a NumPy file. They are judged by their headers and read a frame at a time, as they may be vast."""

import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.lib import format as npy

from semcont.core.errors import InputError
from semcont.core.files import MAX_ARCHIVE_BYTES, MB

MAX_ARRAYS = 2000
MAX_FRAME_PIXELS = 32_000_000
MAX_READ_BYTES = 512 * MB  # at once


@dataclass(frozen=True)
class Stored:
    """An array that is still in its file."""

    path: Path
    member: str | None  # in an .npz
    shape: tuple[int, ...]
    dtype: np.dtype
    by_columns: bool  # Fortran's order, in which no frame lies in one piece
    start: int  # of the values

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __iter__(self) -> Iterator[np.ndarray]:
        size = math.prod(self.shape[1:]) * self.dtype.itemsize
        if size > MAX_READ_BYTES or math.prod(sorted(self.shape[1:])[-2:]) > MAX_FRAME_PIXELS:
            raise InputError(
                f"'{self.path.name}' holds an array of shape {self.shape}. One frame or map may have "
                f"{MAX_FRAME_PIXELS // 10**6} megapixels and {MAX_READ_BYTES // MB} MB. Scale them down.",
                "frame_too_large",
            )
        if self.by_columns:
            yield from self.whole()
            return
        with self._opened() as file:
            file.seek(self.start)
            for _ in range(self.shape[0]):
                yield np.frombuffer(file.read(size), self.dtype).reshape(self.shape[1:])

    def whole(self) -> np.ndarray:
        if self.size * self.dtype.itemsize > MAX_READ_BYTES:
            raise InputError(
                f"'{self.path.name}' holds an array of over {MAX_READ_BYTES // MB} MB that cannot be read in parts. "
                "Make it smaller, or pass it through numpy.ascontiguousarray before saving.",
                "array_too_large",
            )
        with self._opened() as file:
            return npy.read_array(file, allow_pickle=False)

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes]]:
        with _reading(self.path), self.path.open("rb") as file:
            if self.member is None:
                yield file
            else:
                with zipfile.ZipFile(file) as archive, archive.open(self.member) as inner:
                    yield inner


def arrays_in(path: Path) -> dict[str, Stored]:
    """An .npz's arrays by their names, or an .npy's one under the file's name."""
    with _reading(path), path.open("rb") as file:
        if file.peek(2)[:2] != b"PK":
            return {path.stem: _header(file, path, None, path.stat().st_size)}
        archive = zipfile.ZipFile(file)
        members = [member for member in members_of(archive, path) if member.filename.endswith(".npy")]
        if len(members) > MAX_ARRAYS:
            raise InputError(
                f"'{path.name}' holds over {MAX_ARRAYS} arrays. Stack the frames into one, named 'frames'.",
                "too_many_arrays",
            )
        found = {}
        for member in members:
            name = member.filename
            found[name.removesuffix(".npy")] = _header(archive.open(member), path, name, member.file_size)
        return found


def members_of(archive: zipfile.ZipFile, path: Path) -> list[zipfile.ZipInfo]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"'{path.name}' unpacks to over {MAX_ARCHIVE_BYTES // MB} MB. Use fewer or smaller frames.",
            "archive_too_large",
        )
    return members


def _header(file: IO[bytes], path: Path, member: str | None, size: int) -> Stored:
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, by_columns, dtype = read(file)
    if dtype.hasobject or min(shape, default=0) < 0 or file.tell() + math.prod(shape) * dtype.itemsize > size:
        raise ValueError("it holds objects, or less than its header says")
    return Stored(path, member, shape, dtype, by_columns, file.tell())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception:  # NumPy, zipfile and zlib raise anything on a damaged file
        raise InputError(
            f"'{path.name}' is damaged or holds pickled objects, which are never opened. "
            "Save plain arrays with NumPy, with all frames of one size.",
            "damaged_arrays",
        ) from None
