"""Many files that a browser sent as one: a line of JSON with their names and sizes, and then their bytes."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.core.folders import is_litter
from semcont.store.uploads import with_folders

SUFFIX = ".semcont-files"  # as in assets/bundling.js
_MOST = 20_000


def files_in(sent: Iterable[Any]) -> list[tuple[str, bytes]]:
    """Each under a safe name that tells its folders. What was sent has a `name` and can be read, and may be plain."""
    with refusing("The upload is damaged", "Try it again.", "damaged_upload"):
        files = list(islice((one for file in sent for one in _opened(file)), _MOST + 1))
    if files[_MOST:]:
        raise InputError(f"At most {_MOST:,} files can be uploaded at once. Give them in parts.", "too_many_inputs")
    return [(with_folders(name), content) for name, content in files if not is_litter(PurePosixPath(name))]


def _opened(file: Any) -> Iterator[tuple[str, bytes]]:
    file.seek(0)
    if not file.name.endswith(SUFFIX):
        yield file.name, file.read()
        return
    for name, size in json.loads(file.readline()):
        if len(content := file.read(size)) != size:
            raise ValueError("it ends early")
        yield name.encode(errors="replace").decode(), content
