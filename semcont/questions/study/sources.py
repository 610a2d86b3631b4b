"""The files that a series is made from: to tell whether they have changed, and to send them to a worker."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from semcont.core.files import MAX_ARCHIVE_BYTES, check_file, read_file
from semcont.engine.catalogue import file_keys, modalities

# By path from the source's parent. None stands for the source itself, if it is a folder.
Parcel = dict[str, bytes | None]


def _files(source: str) -> list[Path]:
    path = Path(source)
    if not path.is_dir():
        return [path]
    files = filter(Path.is_file, path.iterdir())
    return sorted(file for file in files if any(one.is_input(file) for one in modalities().values()))


def is_file(source: Any) -> bool:
    """Every path of a plan is absolute. What is not is a bundled name."""
    return isinstance(source, str) and os.path.isabs(source)


def setting_files(settings: Mapping[str, Any]) -> dict[str, str]:
    """The model's weights are left out: they travel, and are fingerprinted, inside the model."""
    return {key: settings[key] for key in file_keys() if is_file(settings.get(key)) and not key.startswith("model.")}


def fingerprint(source: str) -> str | dict[str, str]:
    if not is_file(source):
        return source
    digests = {}
    for path in _files(source):
        check_file(path, "file", MAX_ARCHIVE_BYTES)
        with path.open("rb") as file:
            digests[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def stamp(source: str) -> list[tuple[object, ...]] | None:
    """Differs after any write to the source, even one that was undone. None if it cannot be looked at."""
    if not is_file(source):
        return []
    try:
        found = {path.name: path.stat() for path in _files(source)}
    except OSError:
        return None
    return [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in found.items()]


def pack(source: str) -> Parcel:
    home = Path(source).parent
    parcel: Parcel = {Path(source).name: None}
    return parcel | {p.relative_to(home).as_posix(): read_file(p, "file", MAX_ARCHIVE_BYTES) for p in _files(source)}


def unpack(parcel: Parcel, home: Path) -> str:
    """The source's path under `home`."""
    home.mkdir(parents=True, exist_ok=True)
    for name, content in parcel.items():
        if content is None:
            (home / name).mkdir()
        else:
            (home / name).write_bytes(content)
    return str(home / next(iter(parcel)))
