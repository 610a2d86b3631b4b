"""Reading a user's file with a clear error. `replacing` is the writing side."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from semcont.core.errors import InputError, brief
from semcont.core.replacing import recover

MB = 1024 * 1024
MAX_ARCHIVE_BYTES = 4096 * MB  # of a file that holds a whole series
START = 4096  # bytes that tell any kind of file


def check_file(path: Path, what: str, limit: int) -> None:
    if not os.path.isfile(path):
        recover(path.parent)  # it may belong to a save that was killed
    if not os.path.isfile(path):
        problem = "is a folder, not a file" if os.path.isdir(path) else "does not exist"
        raise InputError(f"The {what} '{path}' {problem}. Check the path.", "no_such_file")
    if not os.access(path, os.R_OK):
        raise InputError(f"The {what} '{path}' may not be read. Check its permissions.", "unreadable_file")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"The {what} '{path.name}' is empty. Save or copy it again.", "empty_file")
    if size > limit:
        raise InputError(
            f"The {what} '{path.name}' is over the limit of {limit // MB} MB. Use a smaller one.", "file_too_large"
        )


def read_file(path: Path, what: str, limit: int) -> bytes:
    check_file(path, what, limit)
    return path.read_bytes()


def start_of(path: Path) -> bytes:
    """The file's first bytes. Empty if it is unreadable, which opening it reports later."""
    with suppress(OSError):
        if path.is_file():  # a pipe would block
            with path.open("rb") as file:
                return file.read(START)
    return b""


@contextmanager
def refusing(problem: str, remedy: str, code: str, *settings: str) -> Iterator[None]:
    """Libraries raise anything on a bad file. This quotes their error between `problem` and `remedy`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{problem} ({brief(error)}). {remedy}", code, *settings) from None
