"""The files that a series is made from: to tell whether they have changed, and to send them to a worker."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from semcont.core.digests import digest, file_digest
from semcont.core.files import MAX_ARCHIVE_BYTES, check_file, read_file
from semcont.core.request import Request
from semcont.core.rows import Row
from semcont.engine.catalogue import catalogue, file_keys, modalities


def is_file(source: Any) -> bool:
    """Every path of a plan is absolute. What is not is a bundled name."""
    return isinstance(source, str) and os.path.isabs(source)


def source_path(request: Request) -> str | None:
    """The file or folder of its one series or input. None for a bundled name, an array or a sentence."""
    if request.series is not None:
        return request.series[0] if is_file(request.series[0]) else None
    return request.input if catalogue(request.modality).modality.inputs_are_files and is_file(request.input) else None


def setting_files(settings: Mapping[str, Any]) -> dict[str, str]:
    """The model's weights are left out: they travel, and are fingerprinted, inside the model."""
    return {key: settings[key] for key in file_keys() if is_file(settings.get(key)) and not key.startswith("model.")}


def _files(path: str) -> list[Path]:
    if not os.path.isdir(path):
        return [Path(path)]
    files = filter(Path.is_file, Path(path).iterdir())
    return sorted(file for file in files if any(one.is_input(file) for one in modalities().values()))


def _sha256(path: Path) -> str:
    check_file(path, "file", MAX_ARCHIVE_BYTES)
    return file_digest(path)


def _stamp(path: str) -> list[tuple[object, ...]] | None:
    """Differs after any write, even one that was undone. None if the files cannot be looked at."""
    try:
        found = {file.name: file.stat() for file in _files(path)}
    except OSError:
        return None
    return [(name, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in found.items()]


class Snapshot(NamedTuple):
    """An input's content at one moment."""

    content: Any  # as JSON: digests, or a name or a sentence itself
    path: str | None = None
    stamp: object = None

    @classmethod
    def of_path(cls, path: str) -> Self:
        stamp = _stamp(path)  # first, so that a write during the reading shows
        return cls({file.name: _sha256(file) for file in _files(path)}, path, stamp)

    @classmethod
    def of(cls, request: Request) -> Self:
        if path := source_path(request):
            return cls.of_path(path)
        given = request.input if request.series is None else request.series[0]
        return cls(given if isinstance(given, str) else repr(given) if isinstance(given, Row) else digest(given))

    def has_changed(self) -> bool:
        return self.path is not None and _stamp(self.path) != self.stamp


class PackedFiles:
    """A file, or the files of a folder, in memory."""

    def __init__(self, path: str) -> None:
        self._name, self._is_folder = Path(path).name, os.path.isdir(path)
        self._contents = {file.name: read_file(file, "file", MAX_ARCHIVE_BYTES) for file in _files(path)}

    def unpack(self, home: Path) -> str:
        """Returns its new path, under `home`."""
        folder = home / self._name if self._is_folder else home
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self._contents.items():
            (folder / name).write_bytes(content)
        return str(home / self._name)
