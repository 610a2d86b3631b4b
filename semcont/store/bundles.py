"""Many files that came as one: a zip, or the page's own bundle.

A bundle is a line of JSON with the files' names and sizes, and then their bytes.
"""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZipFile

from semcont.core.errors import InputError
from semcont.core.files import MB, refusing
from semcont.core.folders import is_litter
from semcont.store.uploads import with_folders

SUFFIX = ".semcont-files"  # as in assets/bundling.js
_MOST = 20_000
_MOST_UNPACKED = 1024 * MB  # as much as one upload may be


def files_in(sent: Iterable[Any]) -> list[tuple[str, bytes]]:
    """Each under a safe name that tells its folders. What was sent has a `name` and can be read, and may be plain."""
    with refusing("The upload is damaged", "Try it again.", "damaged_upload"):
        files = list(islice((one for file in sent for one in _opened(file)), _MOST + 1))
    if files[_MOST:]:
        raise InputError(f"At most {_MOST:,} files can be uploaded at once. Give them in parts.", "too_many_inputs")
    return [(with_folders(name), content) for name, content in files if not is_litter(PurePosixPath(name))]


def _opened(file: Any) -> Iterator[tuple[str, bytes]]:
    file.seek(0)
    if file.name.lower().endswith(".zip"):
        yield from _unzipped(file)
        return
    if not file.name.endswith(SUFFIX):
        yield file.name, file.read()
        return
    for name, size in json.loads(file.readline()):
        if len(content := file.read(size)) != size:
            raise ValueError("it ends early")
        (inner := io.BytesIO(content)).name = name = name.encode(errors="replace").decode()
        yield from _unzipped(inner) if "/" not in name and name.lower().endswith(".zip") else [(name, content)]


def _unzipped(file: Any) -> Iterator[tuple[str, bytes]]:
    with refusing(f"'{file.name}' cannot be unpacked", "Zip the files again, without a password.", "damaged_archive"):
        archive = ZipFile(file)
        members = [one for one in archive.infolist() if not one.is_dir()]
        if sum(one.file_size for one in members) > _MOST_UNPACKED:
            words = f"'{file.name}' unpacks to over {_MOST_UNPACKED // MB:,} MB. Give it in parts."
            raise InputError(words, "archive_too_large")
        for one in members:
            yield one.filename.replace("\\", "/"), archive.read(one)
