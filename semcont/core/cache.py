"""Finished maps on disk, keyed on everything that went into them."""

import io
import shutil
import sqlite3
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import diskcache
import numpy as np

from semcont.core.files import MB
from semcont.core.paths import cache_dir


class _BytesOnly(diskcache.Disk):
    """diskcache would unpickle an entry that someone else had put in the folder."""

    def fetch(self, mode: int, *more: Any) -> Any:
        return None if mode == diskcache.core.MODE_PICKLE else super().fetch(mode, *more)


class Cache:
    """Only ever an aid: an entry that cannot be read or written is computed again."""

    def __init__(self, folder: Path | None = None, limit: int = 2048 * MB) -> None:
        self.folder, self.limit = folder or cache_dir() / "estimates", limit
        shutil.rmtree(cache_dir() / "maps", ignore_errors=True)  # the first release's cache, which nothing reads

    @cached_property
    def _store(self) -> diskcache.Cache:
        policy = "least-recently-used"
        return diskcache.Cache(self.folder, timeout=5, disk=_BytesOnly, size_limit=self.limit, eviction_policy=policy)

    def get(self, key: str) -> list[np.ndarray] | None:
        with suppress(Exception):
            # An .npz, because its checksums expose a damaged entry.
            return list(np.load(io.BytesIO(self._store[key]), allow_pickle=False).values())
        return None

    def put(self, key: str, arrays: list[np.ndarray]) -> None:
        file = io.BytesIO()
        np.savez(file, *arrays)
        try:
            self._store[key] = file.getvalue()
        except Exception as error:
            if type(error) is sqlite3.DatabaseError:  # its index is damaged, and would stay so
                shutil.rmtree(self.folder, ignore_errors=True)
