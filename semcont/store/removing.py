"""Removing all of a visitor's data, wherever a link has taken it."""

import shutil
from pathlib import Path

from semcont.core.cache import Cache, exports
from semcont.core.paths import data_dir
from semcont.store import places, uploads, visitors
from semcont.store.places import KINDS, PLURAL


def work_to_remove(visitor: str) -> list[Path]:
    """The folders of her work, and of others' that was made from her inputs, since results hold their inputs."""
    works = [*_own(visitor), *_derived(visitor)]
    return [*works, *(question for work in works for question in places.questions_on(work))]


def _own(visitor: str) -> list[Path]:
    return [places.folder(name, kind) for kind in KINDS for name in visitors.runs(visitor, kind)]


def _derived(visitor: str) -> list[Path]:
    hers, own = set(uploads.originating_from(visitor)), set(_own(visitor))
    homes = {file.parent for file in hers}
    return [
        record.parent
        for kind in KINDS
        for record in data_dir().glob(f"{PLURAL[kind]}/*/request.json")
        if record.parent not in own
        and uploads.mentioned([record]) & homes
        and hers.intersection(visitors.inputs_of(record.parent.name, kind))
    ]


def remove_all(visitor: str) -> None:
    """Others' work that used only her model or labels keeps its results."""
    works, derived = work_to_remove(visitor), _derived(visitor)
    used = uploads.mentioned(folder / "request.json" for folder in works)
    for folder in (*works, places.index(visitor)):
        _clear(folder, folder in derived)
    uploads.withdraw(visitor)
    uploads.release(used)
    clear_caches()


def _clear(folder: Path, is_anothers: bool) -> None:
    """Another visitor's work leaves a mark, which tells him why it has gone."""
    shutil.rmtree(folder, ignore_errors=True)
    if is_anothers:
        places.keep({visitors.WITHDRAWN: b""}, folder)


def clear_caches() -> None:
    """Only what was computed for work that is still there stays. So a run that she deleted earlier leaves nothing."""
    there = {record.parent.name for kind in KINDS for record in data_dir().glob(f"{PLURAL[kind]}/*/request.json")}
    Cache().keep_only(there)
    exports().keep_only(set())  # they hold weights, and anyone's job may have made them from hers


def clear_if_deleted(folder: Path) -> bool:
    """Whether its work was deleted. What its job still wrote during its last turn is then removed."""
    if is_deleted := not (folder / "request.json").exists():
        _clear(folder, (folder / visitors.WITHDRAWN).exists())
    return is_deleted
