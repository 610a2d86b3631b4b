"""Reading a user's file with a clear error. `output` and `replacing` are the writing side."""

import os
from pathlib import Path

from semcont.core.errors import InputError
from semcont.core.replacing import recover

MB = 1024 * 1024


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
