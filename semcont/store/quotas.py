"""Holding visitors to a shared server's limits. Each refusal says what to do."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from semcont.core.errors import InputError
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
    homes = {kind: index / ("" if kind == "run" else places.PLURAL[kind]) for kind in places.KINDS}
    works = (places.folder(mark.name, kind) for kind, home in homes.items() for mark in home.glob("[0-9a-f]" * 32))
    return size_of([data_dir() / "uploads" / index.name, *works])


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
    if (used := used_by(visitor)) + more > allowed.visitor_mb * MB:
        words = (
            f"You have {used / MB:,.0f} MB here, "
            f"and with this it would be over the {allowed.visitor_mb:,g} MB that each visitor may keep."
        )
        raise InputError(f"{words} Delete some of your work on the Runs page, {_AT_HOME}.", "visitor_quota")
    if _used_by_all() + more > allowed.total_mb * MB:
        raise InputError(
            "The server is full. Delete some of your work on the Runs page, or ask its host for room.", "total_quota"
        )


def check_passes(passes: int) -> None:
    if (allowed := limits()) and passes > allowed.passes:
        words = f"This would run the model about {passes:,} times, and this server allows {allowed.passes:,}."
        raise InputError(
            f"{words} Choose a smaller budget, fewer steps or fewer inputs, {_AT_HOME}.", "too_many_passes"
        )


def check_jobs(under_way: int) -> None:
    if (allowed := limits()) and under_way >= allowed.jobs:
        words = f"You have {under_way} under way already, which is all that this server allows at once."
        raise InputError(f"{words} Wait for one to finish, or open it and cancel it.", "too_many_jobs")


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
