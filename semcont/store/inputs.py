"""How saved work points to its inputs: from its own folder, and to a scan only by its code."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar

from semcont.core import doubts
from semcont.core.errors import InputError
from semcont.core.folders import absolute
from semcont.core.paths import data_dir
from semcont.core.request import Request
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue, file_keys, modalities
from semcont.engine.requests import arguments_of, request_of
from semcont.models.hubs.names import is_hub

R = TypeVar("R", bound=Request)
Change = Callable[[Any, str], Any]  # gets a value, and the name of its field or setting
_FILE_FIELDS = ("model", "series", "labels", "like", "truth")


def with_files_in(arguments: Mapping[str, Any], change: Change) -> dict[str, Any]:
    """A request's arguments, with each value that may name a file changed."""
    modality = catalogue(arguments["modality"]).modality
    names = (*_FILE_FIELDS, modality.plural, *([modality.name] if modality.inputs_are_files else []))

    def changed(value: Any, name: str) -> Any:
        is_many = modality.inputs_are_files and name in (modality.plural, "like")
        # Other lists hold sentences or the names of classes. A lone one, as a series, is a file of them.
        if isinstance(value, list | tuple) and (
            is_many or (name == "series" and (modality.inputs_are_files or not value[1:]))
        ):
            return [change(one, name) for one in value]
        if isinstance(value, dict) and is_many and "in_memory" not in value:
            return {called: change(one, name) for called, one in value.items()}
        return change(value, name)

    fields = {name: changed(arguments[name], name) for name in names if arguments.get(name) is not None}
    return {**arguments, **fields, "settings": with_file_settings(arguments.get("settings", {}), change)}


def with_file_settings(settings: Mapping[str, Any], change: Change) -> dict[str, Any]:
    return {key: change(value, key) if key in file_keys() else value for key, value in settings.items()}


def with_files(request: R, change: Change) -> R:
    return request_of(type(request), **with_files_in(arguments_of(request), change))


def files_in(arguments: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values that may name a file, by field or setting."""
    found: dict[str, list[Any]] = {}
    with_files_in(arguments, lambda value, name: found.setdefault(name, []).append(value))
    return found


def has_scans(arguments: Mapping[str, Any]) -> bool:
    return any(map(privacy.is_code, chain(*files_in(arguments).values())))


def is_upload(value: Any) -> bool:
    return isinstance(value, str) and Path(value).is_relative_to(data_dir() / "uploads")


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and any(slash in value for slash in "/\\") and not is_hub(value)


def _is_absolute(path: str) -> bool:
    """Whether it is absolute on POSIX or on Windows, since saved work moves between systems."""
    return path.startswith("/") or PureWindowsPath(path).is_absolute()


def _unstaged(folder: Path) -> Path:
    """The folder that a save's hidden staging folder will become."""
    return Path(*(part for part in folder.absolute().parts if not part.startswith(".semcont-")))


def saved_from(folder: Path | None, of_scans: bool = False) -> Change:
    """Makes paths relative to a record in this folder. A download has no folder, and keeps only the names.

    Work on scans names no folder but the dashboard's own, since a model or a map may lie in a patient's.
    """
    home = folder and Path(os.path.realpath(_unstaged(folder)))

    def change(value: Any, _: str) -> Any:
        if not (_is_path(value) and _is_absolute(value)):
            return value
        beside = f"./{PureWindowsPath(value).name}"
        if home is None or not os.path.isabs(value):
            return beside
        path = _shortest(Path(value), home)
        names_a_folder = bool(set(path.split("/")[:-1]) - {".", "..", "~"})
        return beside if of_scans and names_a_folder and not is_upload(value) else path

    return change


def _shortest(path: Path, folder: Path) -> str:
    """The path relative to the folder, or to ~ where that would otherwise spell out the user's home."""
    forms = [path, Path(os.path.realpath(path.parent), path.name)]
    for home in () if Path.home() == Path(path.anchor) else (Path.home(), Path.home().resolve()):
        for form in forms:
            if form.is_relative_to(home) and not folder.is_relative_to(home.resolve()):
                return f"~/{form.relative_to(home).as_posix()}"
    with suppress(ValueError):  # on another drive
        way = min((Path(os.path.relpath(form, folder)) for form in forms), key=lambda way: len(way.parts))
        return way.as_posix() if way.parts[1:] and way.parts[0] == ".." else f"./{way.as_posix()}"
    return str(path)


def opened_from(folder: Path) -> Change:
    """Undoes `saved_from`. No input is opened, since the record may be a stranger's."""
    as_named, real = _unstaged(folder), os.path.realpath(_unstaged(folder))

    def change(value: Any, _: str) -> Any:
        if not _is_path(value) or _is_absolute(value):
            return value
        if value.startswith("~/"):
            return absolute(value)
        # They part ways where the path leads up out of a linked folder.
        plain, true = (os.path.abspath(os.path.join(start, value)) for start in (as_named, real))
        return plain if plain == true or os.path.realpath(plain) == os.path.realpath(true) else true

    return change


def found_from(folder: Path) -> Change:
    """As `opened_from`, but a file that has gone is looked for beside the record."""
    opened = opened_from(folder)

    def change(value: Any, name: str) -> Any:
        if not _is_path(value):
            return value
        places = (opened(value, name), absolute(folder / PureWindowsPath(value).name))
        return next(filter(os.path.exists, places), places[0])

    return change


def refuse_changes(given: Mapping[str, Any], what: str) -> None:
    """Refuses flags and settings that would change saved work as it is repeated."""
    inputs = (name for one in modalities().values() for name in (one.name, one.plural))
    allowed = (*_FILE_FIELDS, *inputs, *file_keys(), *doubts.KEYS)
    if others := [name for name in given if name not in allowed]:
        raise _as_it_was(others[0], what)


def _flag(name: str) -> str:
    return f"--set {name}" if "." in name else f"--{name}"


def _as_it_was(name: str, what: str) -> InputError:
    words = f"A saved {what} is repeated as it was. Leave out {_flag(name)}, or edit a copy of {what}.json."
    return InputError(words, "bad_flag")


def given_again(saved: R, given: Mapping[str, Any], what: str) -> R:
    """The saved request with the files that the user gives again: the same scans, and files that have gone.

    And with what a model leaves unstated, if the record does too.
    """
    refuse_changes(given, what)
    files, again = files_in(arguments_of(saved)), {}
    for name, value in given.items():
        before = files.get(name, [])
        is_unanswered = name in doubts.KEYS and saved.settings.get(name) in (None, "auto")
        if (
            is_unanswered
            or before == [privacy.SEVERAL]
            or any(_is_path(one) and not os.path.exists(one) for one in before)
        ):
            again[name] = value
        elif any(map(privacy.is_code, before)):
            paths = [absolute(one) for one in (value if isinstance(value, list) else [value])]
            found = privacy.found_again(before, chain.from_iterable(map(privacy.inputs_in, paths)))
            again[name] = found if name == "series" or (name == "like" and found[1:]) else found[0]
        else:
            raise _as_it_was(name, what)
    for name, before in files.items():
        if name not in again and any(map(privacy.is_code, before)):
            words = f"A saved {what} does not say where its scans are. Give them again, with {_flag(name)}"
            raise InputError(f"{words}{'=' if '.' in name else ' '}PATH.", "scans_needed")
    fields = {name: value for name, value in again.items() if "." not in name}
    return request_of(type(saved), **arguments_of(saved) | fields).adjusted(
        {key: value for key, value in again.items() if key not in fields}
    )
