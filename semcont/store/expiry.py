"""Removing what nobody has opened for a long time, on a shared server."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from semcont.core.limits import limits
from semcont.core.paths import data_dir
from semcont.store import places, uploads
from semcont.store.places import Kind

DAY = 24 * 3600


def opened(run: str, kind: Kind) -> None:
    """Put off its expiry."""
    if limits():
        with suppress(OSError):
            os.utime(places.folder(run, kind))


def sweep(is_under_way: Callable[[str], object]) -> None:
    if not (allowed := limits()):
        return
    # Work from before the limits were first on gets its full time from then.
    since = data_dir() / "limited-since"
    if not since.exists():
        places.keep({since.name: b""}, since.parent)

    def is_older(path: Path, days: float) -> bool:
        with suppress(OSError):
            return time.time() - max(path.stat().st_mtime, since.stat().st_mtime) > days * DAY
        return False

    for plural in places.PLURAL.values():
        for folder in data_dir().glob(f"{plural}/*"):
            if is_older(folder, allowed.days) and not is_under_way(folder.name):
                shutil.rmtree(folder, ignore_errors=True)
    for note in data_dir().glob("visitors/**/*"):  # a run's mark with its name, or a draft
        homes = [*places.PLURAL.values(), f"uploads/{note.parent.parent.name}"]
        is_a_live_mark = any(os.path.isdir(data_dir() / home / note.name) for home in homes)
        if note.is_file() and not is_a_live_mark and is_older(note, allowed.days):
            note.unlink(missing_ok=True)
    uploads.release({folder for folder in data_dir().glob("uploads/*/*") if is_older(folder, min(1, allowed.days))})
