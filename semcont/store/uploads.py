"""A visitor's files.

A link lets others build on them, so they stay for as long as anyone's work needs them, or until she withdraws them.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath

from semcont.core.digests import file_digest
from semcont.core.errors import InputError
from semcont.core.paths import data_dir
from semcont.core.replacing import replacing
from semcont.store import places, quotas

_UNSAFE = re.compile(r'[\0-\x1f:*?"|]|^\.*$|^\.(?=semcont-)')
_SLASH = "\u2215"  # looks like one, and makes no folder
_LONGEST = 240  # bytes in a file's name, with room for a number
_MENTION = re.compile(r"uploads[/\\]+([0-9a-f]{32})[/\\]+([0-9a-f]{32})")


def safe_name(name: str) -> str:
    return _UNSAFE.sub("_", PureWindowsPath(name).name)


def with_folders(name: str) -> str:
    """A safe name that still tells the folders which a file came in, since they may be named after classes."""
    parts = [_UNSAFE.sub("_", part) for part in re.split(r"[/\\]+", name.strip("/\\"))]
    while parts[1:] and len(_SLASH.join(parts).encode(errors="replace")) > _LONGEST:
        del parts[0]
    return _SLASH.join(parts)


def called(path: str) -> str:
    """An upload as its owner knows it, such as cats/1.jpg."""
    return os.path.basename(path).replace(_SLASH, "/")


def keep(visitor: str, files: Mapping[str, bytes | Path]) -> list[str]:
    """Files that go together share a folder and keep their names, which a model's weights file needs.

    A path stands for an earlier upload.
    """
    named = {safe_name(name): content for name, content in files.items()}
    home = places.uploads(visitor) / places.name_of({name: file_digest(one) for name, one in named.items()})
    if not all(os.path.exists(home / name) for name in named):  # else a job may be reading them
        _make_room(visitor, list(named.values()))
        _note_origins(home, named)
        with replacing(home) as staged:
            for name, content in named.items():
                _write(content, staged / name)
    return [str(home / name) for name in named]


def _origins_of(home: Path) -> Path:
    """A record of who first uploaded those of a folder's files that were taken over from another's work."""
    return data_dir() / "origins" / f"{home.parent.name}-{home.name}"


def _origins(home: Path) -> dict[str, str]:
    record = _origins_of(home)
    return json.loads(record.read_bytes()) if record.exists() else {}


def _note_origins(home: Path, files: Mapping[str, bytes | Path]) -> None:
    earlier, of = {name: one for name, one in files.items() if isinstance(one, Path)}, cache(_origins)
    origins = {name: of(one.parent).get(one.name, one.parent.parent.name) for name, one in earlier.items()}
    if others := {name: origin for name, origin in origins.items() if origin != home.parent.name}:
        record = _origins_of(home)
        places.keep({record.name: json.dumps(others).encode()}, record.parent)


def originating_from(visitor: str) -> Iterator[Path]:
    """Every file that she uploaded, and every copy of one among others' uploads."""
    hers = places.uploads(visitor)
    for home in data_dir().glob("uploads/*/*"):
        origins = _origins(home)
        if origins or home.parent == hers:
            yield from (file for file in home.glob("*") if origins.get(file.name, home.parent.name) == hers.name)


def withdraw(visitor: str) -> None:
    """Remove her files, whoever else uses them, and her copies of others' files."""
    files, homes = list(originating_from(visitor)), list(places.uploads(visitor).glob("*"))
    for file in files:
        with suppress(OSError):
            file.unlink()
    for home in {file.parent for file in files}:
        origins, record = _origins(home), _origins_of(home)
        if left := {name: origin for name, origin in origins.items() if (home / name).exists()}:
            places.keep({record.name: json.dumps(left).encode()}, record.parent)
        else:
            record.unlink(missing_ok=True)
    for home in homes:
        _origins_of(home).unlink(missing_ok=True)
    shutil.rmtree(places.uploads(visitor), ignore_errors=True)


def _make_room(visitor: str, files: list[bytes | Path]) -> None:
    """Files that she has removed from her form go before she is refused."""
    if not (size := sum(len(one) for one in files if isinstance(one, bytes))):
        return  # she is only removing some
    try:
        quotas.check_room(visitor, size)
    except InputError:
        let_go(visitor, set(batches(visitor)) - {one.parent for one in files if isinstance(one, Path)})
        quotas.check_room(visitor, size)


def batches(visitor: str) -> list[Path]:
    """Her folders of uploads. Each holds the files that one field had."""
    return list(places.uploads(visitor).glob("[0-9a-f]" * 32))


def let_go(visitor: str, folders: set[Path]) -> None:
    """Remove those of her own that no field, draft or saved work holds any more."""
    hers = {home for home in folders if home.parent == places.uploads(visitor)}
    release(hers - mentioned(places.drafts(visitor).glob("*.files")) if hers else hers)


def _title_of(batch: Path) -> Path:
    return data_dir() / "visitors" / batch.parent.name / "uploads" / batch.name


def title(batch: Path) -> str:
    return _title_of(batch).read_text(encoding="utf-8") if _title_of(batch).exists() else ""


def rename(batch: Path, words: str) -> None:
    places.keep({batch.name: words.strip().encode(errors="replace")}, _title_of(batch).parent)


def _write(content: bytes | Path, path: Path) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
        return
    try:
        os.link(content, path)  # so that adding a frame does not store the others again
    except OSError:
        shutil.copyfile(content, path)


def _memory(visitor: str, field: str) -> Path:
    return places.drafts(visitor) / f"{places.name_of(field)}.files"


def remember(visitor: str, field: str, paths: list[str]) -> None:
    """Keep an upload field's files, so that it has them again when the visitor comes back from an example."""
    path = _memory(visitor, field)
    places.keep({path.name: json.dumps(paths).encode()}, path.parent)


def remembered(visitor: str, field: str) -> list[str]:
    path = _memory(visitor, field)
    return list(filter(os.path.exists, json.loads(path.read_bytes()))) if path.exists() else []


def mentioned(records: Iterable[Path]) -> set[Path]:
    """The folders of uploads that these requests name."""
    texts = (record.read_text(encoding="utf-8", errors="replace") for record in records if record.exists())
    return {data_dir().joinpath("uploads", *parts) for text in texts for parts in _MENTION.findall(text)}


def in_saved_work() -> set[Path]:
    """Anyone's."""
    return mentioned(one for plural in places.PLURAL.values() for one in data_dir().glob(f"{plural}/*/request.json"))


def release(folders: set[Path], despite_drafts: bool = False) -> None:
    """Remove those that nothing needs any more."""
    drafts = () if despite_drafts else data_dir().glob("visitors/*/*/*.draft")
    for home in folders - in_saved_work() - mentioned(drafts) if folders else ():
        shutil.rmtree(home, ignore_errors=True)
        _origins_of(home).unlink(missing_ok=True)
        _title_of(home).unlink(missing_ok=True)
