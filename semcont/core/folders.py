"""Finding the inputs in a folder, or naming those of a list."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any

from natsort import natsorted, ns

from semcont.core.errors import InputError, Note

FINISHED = "finished"  # the folder in which long work keeps what it has done
_RECORDS = ("study.json", "answer.json", "explanations.json", "comparison.json")


def absolute(path: str | os.PathLike) -> str:
    return os.path.abspath(os.path.expanduser(path))


def resolve(value: Any, bundled: Sequence[str] = ()) -> Any:
    """A bundled name in its one spelling, or an absolute path. Anything else stays as it is."""
    if isinstance(value, str) and value.lower() in bundled and not os.path.isfile(value):
        return value.lower()
    if isinstance(value, str) and value in bundled:
        return value
    return absolute(value) if isinstance(value, str | os.PathLike) else value


def paths_in(value: Any) -> list[Any]:
    """A path or a list of paths, as a list. Empty for anything else."""
    parts = [value] if isinstance(value, str | os.PathLike) else value
    return (
        list(parts)
        if isinstance(parts, list | tuple) and all(isinstance(one, str | os.PathLike) for one in parts)
        else []
    )


def is_litter(path: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in ("__macosx", "thumbs.db", "desktop.ini") for part in path.parts)


def _text(name: str) -> str:
    """A printable name, since a file's may hold bytes that are no text."""
    return name.encode(errors="backslashreplace").decode()


def listed(sources: Sequence[str]) -> dict[str, str]:
    names = [_text(PurePath(source).name) for source in sources]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Two of the files are called '{twice[0]}'. Remove or rename one.", "duplicate_name")
    return dict(natsorted(zip(names, sources, strict=True), alg=ns.IGNORECASE))


def by_name(inputs: Sequence[Any], noun: str) -> dict[str, Any]:
    """Names the inputs after their files if those names are unique, and else numbers them."""
    paths = [one for one in inputs if isinstance(one, str)]
    if len({os.path.basename(path) for path in paths}) == len(inputs):
        return listed(paths)
    return {f"{noun} {number}": one for number, one in enumerate(inputs, 1)}


def has_finished(folder: Path) -> bool:
    return any((folder / FINISHED).glob("[0-9a-f]" * 32 + ".json"))


def _is_a_study(path: Path) -> bool:
    """The results may lie among the inputs, whole or stopped, and are no input themselves."""
    if path.name == FINISHED and has_finished(path.parent):
        return True
    return any(os.path.exists(path / record) for record in _RECORDS) or (os.path.isdir(path) and has_finished(path))


def _files_below(root: Path, notes: list[str]) -> Iterable[Path]:
    seen = set()

    def unreadable(error: OSError) -> None:
        notes.append(
            Note(f"The folder '{_text(error.filename)}' was left out ({error.strerror}).", "unreadable_folder")
        )

    for parent, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # links can lead in a circle
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_litter(PurePath(name)))
        if parent == str(root) or not _is_a_study(Path(parent)):
            yield from (Path(parent, name) for name in files)
        else:
            folders.clear()


def in_folder(
    folder: str, what: str, wanted: str, is_input: Callable[[Path], bool], notes: list[Any], deep: bool = True
) -> dict[str, str]:
    """A folder's inputs by name. If `deep`, subfolders are searched too; else each subfolder is one input."""
    root = Path(absolute(folder))
    if not root.is_dir():
        problem = "is a file, not a folder" if root.exists() else "does not exist"
        raise InputError(f"The folder '{root}' {problem}. Give a folder of {what}.", "no_such_folder")
    if not os.access(root, os.R_OK | os.X_OK):
        raise InputError(f"The folder '{root}' may not be read. Check its permissions.", "unreadable_folder")
    found: dict[str, str] = {}
    others = []
    for path in _files_below(root, notes) if deep else root.iterdir():
        if is_litter(PurePath(path.name)) or _is_a_study(path):
            continue
        name = _text(path.relative_to(root).as_posix())
        if path.is_dir() or is_input(path):
            found[name] = str(path)
        else:
            others.append(name)
    if not found:
        raise InputError(f"The folder '{root}' holds no {what.partition(',')[0]}. Give one with {wanted}.", "no_input")
    if others:
        notes.append(Note(f"Files of other kinds were left out: {some(sorted(others))}.", "files_left_out"))
    return dict(natsorted(found.items(), alg=ns.IGNORECASE))


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
