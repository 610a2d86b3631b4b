"""Replacing a set of files whole or not at all, whatever stops the process and whoever else is writing.

Under the folder's lock, the new files are written into NEW, the old ones are moved into OLD, NEW is renamed READY,
and its files are moved out. That one rename decides: whoever takes the lock next undoes a save that stopped before
it, and completes one that stopped after it. Old and new files never lie side by side.
"""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from filelock import FileLock

from semcont.core.errors import InputError, brief

_LOCK, _NEW, _OLD, _READY = (f".semcont-{name}" for name in ("lock", "new", "old", "ready"))
_DEPTH = 2  # how many folders down the files of one save may lie
T = TypeVar("T")


@contextmanager
def replacing(folder: Path, outdated: Callable[[], Iterable[str]] = tuple) -> Iterator[Path]:
    """An empty folder to write into. When the block ends, its files replace those of `folder` together.

    `outdated` is asked at the last moment. It names further files that must go, or refuses the save by raising.
    """
    with saving_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            try:
                (folder / _NEW).mkdir()
                yield folder / _NEW
                _commit(folder, outdated())
                _settle(folder)
            except BaseException:
                _settle(folder)
                raise


def read_whole(record: Path, read: Callable[[], T]) -> T:
    """Call `read` on the files of one save, such as `record`. It locks only if another save gets in the way."""
    recover(record.parent)
    with suppress(InputError, OSError):
        before = record.stat()
        found = read()
        after = record.stat()
        if (before.st_ino, before.st_mtime_ns) == (after.st_ino, after.st_mtime_ns):
            return found
    with undisturbed(record.parent):
        return read()


@contextmanager
def undisturbed(folder: Path) -> Iterator[None]:
    """Within the block, the files of `folder` are whole and no save changes them."""
    recover(folder)
    with ExitStack() as stack:
        if os.path.isdir(folder):
            with suppress(OSError):  # a folder that cannot be written to can still be read
                stack.enter_context(_locked(folder))
        yield


def recover(folder: Path) -> None:
    """Undo or complete a killed save that had files in `folder`."""
    folder = folder.absolute()
    for home in (folder, *folder.parents[:_DEPTH]):
        if _is_folder(home / _OLD) or _is_folder(home / _READY):
            with suppress(OSError), _locked(home):
                pass


@contextmanager
def saving_to(path: Path) -> Iterator[None]:
    """Puts the system's failure to write into words."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Saving to '{path}' failed ({error.strerror or brief(error)}). Make room or close its files, "
            "and try again.",
            "cannot_write",
        ) from None


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """One file that appears whole or not at all. It takes no lock, so it is for files named after their content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with FileLock(folder / _LOCK):
        try:
            _settle(folder)
            yield
        finally:
            # Safe while it is held: since 3.29.5, filelock starts again if the file that it has locked is gone,
            # and removes none itself, which by then could be another's.
            with suppress(OSError):
                (folder / _LOCK).unlink()


def _commit(folder: Path, outdated: Iterable[str]) -> None:
    staged = _files(folder / _NEW)
    for name in staged:
        with (folder / _NEW / name).open("rb+") as file:
            os.fsync(file.fileno())
    names = sorted({*staged, *outdated})
    if len(names) == len(staged) == 1:  # one rename is enough
        _move(folder / _NEW / names[0], folder / names[0])
        return
    for name in names:
        if os.path.lexists(folder / name):
            _move(folder / name, folder / _OLD / name)
    (folder / _NEW).replace(folder / _READY)


def _settle(folder: Path) -> None:
    """Bring a save to its end, from any point. It may itself be stopped and called again."""
    source = folder / (_READY if _is_folder(folder / _READY) else _OLD)
    for name in _files(source):
        if not os.path.lexists(folder / name):  # else someone has put a file there since
            _move(source / name, folder / name)
    # READY goes last, or what is left in OLD would be taken for a save to undo.
    for name in (_NEW, _OLD, _READY):
        if _is_folder(folder / name):
            shutil.rmtree(folder / name)


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _files(folder: Path) -> list[str]:
    if not _is_folder(folder):
        return []
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())


def _move(source: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    source.replace(destination)
