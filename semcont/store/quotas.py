"""Holding visitors to a shared server's limits. Each refusal says what to do."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from semcont.core.errors import InputError, either
from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.core.paths import data_dir
from semcont.core.request import Request
from semcont.core.settings import IsHubModel
from semcont.engine.catalogue import marked_keys
from semcont.models.hubs.allowed import is_allowed, listed
from semcont.models.hubs.names import is_hub, published
from semcont.store import places

_AT_HOME = "or run semcont on your own computer"
NO_ROOM, TOO_MANY_JOBS = "visitor_quota", "too_many_jobs"  # what she can mend on the page of her work


def size_of(folders: Iterable[Path]) -> int:
    """In bytes. A file with several names counts once."""
    sizes = {}
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):  # it was deleted meanwhile
                    found = os.stat(os.path.join(parent, name))
                    sizes[found.st_ino] = found.st_size
    return sum(sizes.values())


def used_by(visitor: str) -> int:
    return _used_by(places.index(visitor))


def _used_by(index: Path) -> int:
    return size_of(folder for folders in _folders(index).values() for folder in folders)


def _folders(index: Path) -> dict[str, list[Path]]:
    """All of one visitor's, by what they hold."""
    found = {"uploads": [data_dir() / "uploads" / index.name]}
    for kind in places.KINDS:
        marks = (index / ("" if kind == "run" else places.PLURAL[kind])).glob("[0-9a-f]" * 32)
        plural = places.PLURAL["gallery" if kind == "question" else kind]
        found.setdefault(plural, []).extend(places.folder(mark.name, kind) for mark in marks)
    return found


def size_text(size: float) -> str:
    return f"{size / MB:,.0f} MB" if size >= 10 * MB else f"{max(size / MB, 0.1):.1f} MB"


def what_is_kept(visitor: str) -> str:
    """Such as "15 MB: 14 MB of studies and 1.0 MB of uploads"."""
    sizes = {plural: size_of(folders) for plural, folders in _folders(places.index(visitor)).items()}
    largest = sorted(filter(sizes.get, sizes), key=sizes.__getitem__, reverse=True)
    parts = [f"{size_text(sizes[plural])} of {plural}" for plural in largest]
    return f"{size_text(sum(sizes.values()))}: {either(parts, 'and')}" if parts[1:] else next(iter(parts), "nothing")


def _used_by_all() -> int:
    return size_of(data_dir() / name for name in ("uploads", *places.PLURAL.values()))


def room_for(work: Path) -> float:
    """The bytes that this folder may grow to, for work whose size no estimate tells."""
    if not (allowed := limits()):
        return math.inf
    owners = (mark.parent.parent for mark in data_dir().glob(f"visitors/*/{work.parent.name}/{work.name}"))
    hers = (allowed.visitor_mb * MB - _used_by(index) for index in owners)
    return size_of([work]) + min([allowed.total_mb * MB - _used_by_all(), *hers])


def check_room(visitor: str, more: int = 0) -> None:
    if not (allowed := limits()):
        return
    used, rule = used_by(visitor), f"Each visitor may keep {allowed.visitor_mb:,g} MB on this server"
    if more > allowed.visitor_mb * MB:
        raise InputError(f"{rule}, and this is {size_text(more)}. Give less, {_AT_HOME}.", "upload_over_quota")
    if (excess := used + more - allowed.visitor_mb * MB) > 0:
        words = f"{rule}, and you keep {what_is_kept(visitor)}. Delete {size_text(excess)} to go on, {_AT_HOME}."
        raise InputError(words, NO_ROOM)
    if (excess := _used_by_all() + more - allowed.total_mb * MB) > used:
        raise InputError(f"The server is full. Ask its host for room, {_AT_HOME}.", "total_quota")
    if excess > 0:
        words = f"The server is full, and you keep {what_is_kept(visitor)}. Delete {size_text(excess)} to go on."
        raise InputError(words, NO_ROOM)


def check_passes(passes: int, times: float = 1) -> None:
    """Against so many `times` the limit."""
    if (allowed := limits()) and passes > times * allowed.passes:
        words = f"This would run the model about {passes:,} times, and this server allows {allowed.passes:,}."
        raise InputError(
            f"{words} Choose a smaller budget, fewer steps or fewer inputs, {_AT_HOME}.", "too_many_passes"
        )


def check_jobs(under_way: int) -> None:
    if (allowed := limits()) and under_way >= allowed.jobs:
        words = f"You have {under_way} under way already, which is all that this server allows at once."
        raise InputError(f"{words} Wait for one to finish, or open it and cancel it.", TOO_MANY_JOBS)


def check_models(request: Request) -> None:
    """Those that it would have the server download."""
    if not limits():
        return
    further = (published(name) or "hf:" for key in marked_keys(IsHubModel) if (name := request.settings.get(key)))
    for name in filter(is_hub, [str(request.model), *further]):
        if not is_allowed(name):
            others = f" Choose from {', '.join(listed())}; or upload" if listed() else " Upload"
            raise InputError(
                f"This server does not download {name}.{others} the model, or ask the host to allow it.",
                "model_not_allowed",
            )
