"""Trials that leave files, such as maps. A file's name holds a digest of its content, so it never takes another's."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from semcont.core.digests import file_digest
from semcont.core.folders import FINISHED
from semcont.core.replacing import atomic, saving_to
from semcont.engine.trial import Outcome
from semcont.store.trials import TrialStore, read_trial, write_trial

RAW, OVERLAYS = "raw", "overlays"
# A record may be a stranger's, and must lead nowhere else.
PATH = rf"^({RAW}|{OVERLAYS})/\w[\w-]*\.(npy|png|jpg)$"
_LETTERS, _DIGITS = 48, 8  # in a file's name


class File(NamedTuple):
    """An outcome brings these under "contents", one for each folder. Once kept, it has "files": a path and a digest."""

    name: str  # the input's
    suffix: str
    content: bytes


class FileStore(TrialStore):
    def get(self, name: str) -> Outcome | None:
        outcome = super().get(name)
        return outcome if outcome and self._folder and len(list(_intact(self._folder, outcome))) == 2 else None

    def _write(self, folder: Path, name: str, outcome: Outcome) -> None:
        keep(folder, name, outcome)


def keep(folder: Path, name: str, outcome: Outcome) -> None:
    """Replaces the outcome's "contents" by its "files"."""
    contents = outcome.pop("contents")
    outcome["files"] = {home: _free_path(folder, home, file) for home, file in contents.items()}
    write_trial(folder, name, outcome)  # first, so that no file is ever there without a trial that knows it
    for home, (path, _) in outcome["files"].items():
        with saving_to(folder), atomic(folder / path) as file:
            file.write(contents[home].content)


def _free_path(folder: Path, home: str, file: File) -> tuple[str, str]:
    """A file that she has changed, say by drawing on it, is hers."""
    digest = file_digest(file.content)
    stem = "_".join(re.findall(r"[^\W_]+", re.sub(r"\.\w{1,5}$", "", file.name)))[-_LETTERS:] or "input"
    paths = (f"{home}/{stem}-{digest[:_DIGITS]}{f'-{copy}' if copy > 1 else ''}{file.suffix}" for copy in count(1))
    return next(path for path in paths if not os.path.lexists(folder / path) or _holds(folder / path, digest)), digest


def _holds(path: Path, digest: str) -> bool:
    with suppress(OSError):
        return path.is_file() and file_digest(path) == digest
    return False


def _intact(folder: Path, outcome: Outcome) -> Iterator[str]:
    files = outcome.get("files", {}).values()
    return (path for path, digest in files if re.match(PATH, path) and _holds(folder / path, digest))


def contents_of(folder: Path, name: str, paths: list[str]) -> dict[str, File]:
    """Kept files, read again to be kept elsewhere."""
    return {
        Path(path).parent.name: File(name, PurePosixPath(path).suffix, (folder / path).read_bytes()) for path in paths
    }


def remove_others(folder: Path, trials: Container[str], paths: Container[str]) -> None:
    """What earlier work left in the folder, since an old map beside a new one would mislead."""
    for record in (folder / FINISHED).glob("*.json"):
        if record.stem not in trials and (outcome := read_trial(folder, record.stem)) and "files" in outcome:
            with saving_to(folder):
                for path in _intact(folder, outcome):
                    if path not in paths:
                        (folder / path).unlink()
                record.unlink()
