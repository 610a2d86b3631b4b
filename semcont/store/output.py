"""What a command may replace: only files that semcont wrote for the same kind of work, and never an input.

A file is known by its content, not by a list kept beside it. So copied folders and those of earlier releases are
known too, and a file that a user has put in the place of one of ours is not.
"""

import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from semcont.core.errors import InputError
from semcont.core.files import MB
from semcont.core.replacing import replacing, undisturbed
from semcont.store.seals import SEALS

IsOurs = Callable[[Path], bool]
Makers = Mapping[str, Callable[[], bytes]]  # of files, by name
EXPORTED: Mapping[str, IsOurs] = {name: seal.is_whole for name, seal in SEALS.items()}


@dataclass(frozen=True)
class Output:
    folder: Path
    what: str  # such as "run"
    files: Mapping[str, IsOurs]  # by path within the folder. A save removes those that it does not write
    stale: Mapping[str, IsOurs] = field(default_factory=dict)  # never written: removed if ours, and else left alone

    def exporting(self, export: bool) -> "Output":
        """With the files of --export. Without the flag, those of an earlier result must still go."""
        return replace(self, files={**self.files, **EXPORTED}) if export else replace(self, stale=EXPORTED)

    def check(self, inputs: Iterable[object] = ()) -> None:
        """Raises InputError if saving would overwrite a user's file, or one of the `inputs`. It creates nothing."""
        for folder in {(self.folder / name).parent for name in self.files}:
            check_writable(folder)
        with undisturbed(self.folder):
            named = [source for source in inputs if isinstance(source, str) and os.path.isabs(source)]
            for source, name in product(filter(os.path.isfile, named), [*self.files, *self._stale()]):
                if os.path.isfile(path := self.folder / name) and path.samefile(source):
                    words = f"'{path}' is an input, and would be overwritten. Choose another --out."
                    raise InputError(words, "out_is_input")
            self._replaceable()

    def replacing(self) -> AbstractContextManager[Path]:
        """A staging folder. It checks once more at the end, since a file may have appeared during the work."""
        return replacing(self.folder, self._replaceable)

    def _replaceable(self) -> list[str]:
        names = [name for name in self.files if os.path.lexists(self.folder / name)]
        for name in names:
            if not _is(self.folder / name, _is_empty, self.files[name]):
                raise InputError(
                    f"'{self.folder / name}' would be overwritten, and is not from an earlier {self.what} of "
                    "semcont. Move it away, or choose another --out.",
                    "foreign_file",
                )
        return names + self._stale()

    def _stale(self) -> list[str]:
        return [name for name, is_ours in self.stale.items() if _is(self.folder / name, is_ours)]


def check_writable(folder: Path) -> None:
    try:
        existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise InputError(
            f"Nothing can be written to '{folder}' ({error.strerror}). Choose another --out.", "cannot_write"
        ) from None


def _is_empty(path: Path) -> bool:
    return path.stat().st_size == 0


def _is(path: Path, *kinds: IsOurs) -> bool:
    try:
        return path.is_file() and any(is_kind(path) for is_kind in kinds)
    except Exception:  # whatever cannot be read as a file of ours is not one
        return False


def _start(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def mentions(*marks: str, least: int | None = None) -> IsOurs:
    """Recognises a text by these marks: all of them, or `least` of them if it may be edited or damaged."""

    def is_ours(path: Path) -> bool:
        text = _start(path, 64 * MB)
        found = [mark for mark in marks if mark.encode() in text]
        return len(found) >= (least or len(marks))

    return is_ours


def page_with(mark: str) -> IsOurs:
    """Recognises one of our HTML pages. `mark` tells its kind from the others."""
    return mentions('<!doctype html><html lang="en"><meta charset="utf-8">', ".semcont ", mark)


def table_of(columns: Iterable[str]) -> IsOurs:
    header = ",".join(columns).encode()
    return lambda path: _start(path, len(header) + 1).splitlines()[0] == header


def arrays_named(first: str, *others: str) -> IsOurs:
    """Recognises an .npz with these arrays, even one that was cut short."""

    def is_ours(path: Path) -> bool:
        if not zipfile.is_zipfile(path):
            return f"{first}.npy".encode() in _start(path, 64)
        with zipfile.ZipFile(path) as archive:
            return {f"{name}.npy" for name in (first, *others)} <= set(archive.namelist())

    return is_ours
