"""Reading a user's file with a clear error, and writing one without ever leaving half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from semcont.errors import InputError

MB = 1024 * 1024


def check_file(path: Path, what: str, limit: int) -> None:
    if not os.path.isfile(path):
        problem = "is a folder, not a file" if os.path.isdir(path) else "does not exist"
        raise InputError(f"The {what} '{path}' {problem}. Check the path.")
    if not os.access(path, os.R_OK):
        raise InputError(f"The {what} '{path}' may not be read. Check its permissions.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"The {what} '{path.name}' is empty. Save or copy it again.")
    if size > limit:
        raise InputError(f"The {what} '{path.name}' is over the limit of {limit // MB} MB. Use a smaller one.")


def read_file(path: Path, what: str, limit: int) -> bytes:
    check_file(path, what, limit)
    return path.read_bytes()


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that appears at `path` whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
