"""Keeping people out of the results. A *scan* is any file that a modality says `is_private`.

Exports put a patient's name or number into the names of files and folders, in more ways than can be recognised. So a
result knows a scan only by its code, which is the start of its content's digest.
"""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from semcont.core.digests import file_digest, key
from semcont.core.errors import InputError, Note
from semcont.core.files import START, start_of
from semcont.core.folders import is_litter, paths_in
from semcont.core.reader import Reader
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.engine.catalogue import file_keys, modalities

SEVERAL = "scan:several"  # stands for all that `choose` was given, of which it reads only some
BY_CODE = Note(
    "Scans go by a code here, since a file's name may tell of a patient. To see which is which, open \"Which scan is "
    'which" in the dashboard, or type: semcont scans FOLDER',
    "scans_by_code",
)
_CODE = re.compile(r"scan:([0-9a-f]{12}|several)")
_DIGITS = 12
_MAPS = "given"
# In place of the notes that list files.
_NAMELESS = {
    "files_left_out": "Files of other kinds were left out.",
    "unreadable_folder": "A folder that could not be read was left out.",
    "truth_missing": "The truth table gives no class for some series, so the split by case leaves them out.",
    "order_against_names": "The files' names give another order. For that, set series.order=name.",
    "ambiguous_dates": "The dates in the files' names can be read in more than one way. series.order settles which.",
}


def is_code(value: Any) -> bool:
    return isinstance(value, str) and bool(_CODE.fullmatch(value))


def refuse_codes(given: Any) -> None:
    """Raises InputError if a scan's code is given in place of its file, alone or in a list."""
    for one in filter(is_code, paths_in(given)):
        words = f"{one} is the code of a scan. Give its file instead, which `semcont scans FOLDER` finds."
        raise InputError(words, "scans_needed")


def _readers() -> list[Reader]:
    """The modalities that have scans. Only their files enter a folder's code, so other plug-ins cannot change it."""
    return [one for one in modalities().values() if type(one).is_private is not Reader.is_private]


def is_scan_file(start: bytes, name: str) -> bool:
    return any(reader.is_private(start, name) for reader in _readers())


def is_scan(source: Any) -> bool:
    """Whether an absolute path is a scan, or a folder or a zip that holds one."""
    if not (isinstance(source, str) and os.path.isabs(source)):
        return False
    return any(map(_holds_a_scan, _files(Path(source))))


def _holds_a_scan(file: Path) -> bool:
    if file.suffix.lower() == ".zip":
        with suppress(Exception), zipfile.ZipFile(file) as archive:  # what is wrong with it is said when it is read
            return any(is_scan_file(_start_of(archive, name), name) for name in archive.namelist())
    return is_scan_file(start_of(file), file.name)


def _start_of(archive: zipfile.ZipFile, name: str) -> bytes:
    with suppress(Exception), archive.open(name) as member:
        return member.read(START)
    return b""


def _is_input(file: Path) -> bool:
    is_read = any(reader.is_input(file) for reader in _readers())
    return not is_litter(PurePath(file.name)) and (is_read or _holds_a_scan(file))


def _files(path: Path) -> list[Path]:
    """Of a folder, its own inputs or, where it has none, those of its subfolders."""
    if not os.path.isdir(path):
        return [path]
    found: list[Path] = []
    for parent, _, names in os.walk(path):
        found += filter(_is_input, (Path(parent, name) for name in names))
        if found and parent == str(path):
            break
    return found


def code(source: str) -> str:
    """A digest of the content of a file, a zip or a folder, such as scan:0123456789ab."""
    digests = sorted(map(_digest, _files(Path(source))))
    return f"scan:{(key(digests) if os.path.isdir(source) else digests[0])[:_DIGITS]}"


def _digest(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():  # a pipe would block
            found = file.stat()
            return _read_digest(file, (found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns))
    return "0" * _DIGITS


@lru_cache(maxsize=2**15)
def _read_digest(file: Path, stamp: tuple[int, ...]) -> str:
    return file_digest(file)


def codes_by_name(inputs: Mapping[str, Any]) -> dict[str, str]:
    """What results call each file. Empty without a scan; with one, all get codes, as they may share its folder."""
    files = {name: source for name, source in inputs.items() if isinstance(source, str) and os.path.isabs(source)}
    if not any(map(is_scan, files.values())):
        return {}
    names, seen = {}, Counter[str]()
    for name, source in files.items():
        seen[its := code(source)] += 1
        names[name] = its if seen[its] == 1 else f"{its}, copy {seen[its]}"
    return names


def withheld(source: Any) -> Any:
    """The code for a scan, and anything else as it is. In a list that holds a scan, every file gets a code."""
    if isinstance(source, dict) and any(map(is_scan, source.values())):
        source = list(source.values())
    if isinstance(source, list | tuple) and any(map(is_scan, source)):
        return [code(one) for one in source]
    return code(source) if is_scan(source) else source


def private_maps(request: Request) -> str | None:
    """The file of maps that comes with a scan, and is likely to be named after it."""
    file = request.settings.get("series.maps")
    return file if isinstance(file, str) and any(map(is_scan, [request.input, *paths_in(request.series)])) else None


def with_codes(request: Request) -> Request:
    """With codes in place of the paths of scans."""
    settings = {key: withheld(value) if key in file_keys() else value for key, value in request.settings.items()}
    if file := private_maps(request):
        settings["series.maps"] = code(file)
    files = {name: withheld(getattr(request, name)) for name in ("input", "series", "like")}
    return replace(request, **files, settings=settings)


def inputs_in(path: str) -> Iterator[str]:
    """All that may have a code: the path itself, and the folders and files below it."""
    yield path
    seen = {os.path.realpath(path)}  # links can lead in a circle
    for parent, folders, names in os.walk(path, followlinks=True):
        real = {name: os.path.realpath(os.path.join(parent, name)) for name in folders}
        folders[:] = sorted(name for name in folders if real[name] not in seen and not is_litter(PurePath(name)))
        seen.update(real.values())
        yield from (os.path.join(parent, name) for name in folders)
        yield from (os.path.join(parent, name) for name in sorted(names) if not is_litter(PurePath(name)))


def found_again(codes: Sequence[str], candidates: Iterable[str]) -> list[str]:
    """The path for each code. No more candidates are read than that takes."""
    missing, found = set(codes), {}
    for path in candidates:
        if not missing:
            break
        if (its := code(path)) in missing:
            found[its] = path
            missing.remove(its)
    if missing:
        words = (
            f"None of the given files is {next(one for one in codes if one in missing)}, which this was made with. "
            "Give the same scans, unchanged. `semcont scans FOLDER` lists the codes of yours."
        )
        raise InputError(words, "other_scan")
    return [found[one] for one in codes]


def nameless(note: str) -> str:
    """The note without any names of files."""
    if isinstance(note, Note) and note.code in _NAMELESS:
        return Note(_NAMELESS[note.code], note.code, *note.settings)
    return note


def with_nameless_maps(series: Series, file: str) -> Series:
    """Renames the maps of an .npy, which go by the file's name and so, most likely, by that of their scan."""
    own = Path(file).stem
    quoted = f"'{own}'"
    maps = tuple((_MAPS if name == own else name, values) for name, values in series.maps)
    notes = tuple(
        Note(note.replace(quoted, f"'{_MAPS}'"), note.code) if isinstance(note, Note) and quoted in note else note
        for note in series.notes
    )
    return replace(series, maps=maps, notes=notes)


def nameless_error(error: str, source: str) -> str:
    """The error without names of files. Our messages put those in quotes, and what a library says in brackets."""
    its, path = code(source), Path(source)
    for name in _names(path):
        error = error.replace(f"'{name}'", f"a file of {its}" if name not in (source, path.name) else its)
    error = re.sub(r" \(.*\)", "", error, flags=re.DOTALL)
    if re.search(r"""(?<!\w)['"]|[/\\]""", error):
        return f"{its} could not be used. For the reason, give it by itself to `semcont run`."
    return error


def _names(path: Path) -> list[str]:
    inside: list[str] = []
    with suppress(Exception):
        if path.is_dir():
            inside = [str(file) for file in path.iterdir()]
        else:
            with zipfile.ZipFile(path) as archive:
                inside = archive.namelist()
    names = {str(path), path.name, *inside, *(PureWindowsPath(name).name for name in inside)}
    return sorted(names, key=len, reverse=True)
