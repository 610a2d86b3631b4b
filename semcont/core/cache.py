"""Finished maps on disk, keyed on everything that went into them."""

import io
import shutil
import sqlite3
from collections.abc import Container
from contextlib import closing, suppress
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any

import diskcache
import numpy as np

from semcont.core.files import MB
from semcont.core.paths import cache_dir

# The dashboard's work that this thread computes. Its entries carry its name, so that they can be removed with it.
OWNER: ContextVar[str | None] = ContextVar("owner", default=None)


class _BytesOnly(diskcache.Disk):
    """Stores only bytes, since diskcache would unpickle an entry that someone else had put in the folder."""

    def fetch(self, mode: int, *more: Any) -> Any:
        return None if mode == diskcache.core.MODE_PICKLE else super().fetch(mode, *more)


class Cache:
    """The cache never fails a run: an entry that cannot be read or written is computed again."""

    def __init__(self, folder: Path | None = None, limit: int = 2048 * MB) -> None:
        self.folder, self.limit = folder or cache_dir() / "estimates", limit
        self._owner = OWNER.get()

    @cached_property
    def _store(self) -> diskcache.Cache:
        # Small entries lie in SQLite's own file, which would keep their bytes after they are deleted.
        settings = {"size_limit": self.limit, "eviction_policy": "least-recently-used", "sqlite_secure_delete": 1}
        return diskcache.Cache(self.folder, timeout=5, disk=_BytesOnly, **settings)

    def get(self, key: str) -> list[np.ndarray] | None:
        with suppress(Exception):
            # An .npz, because its checksums expose a damaged entry.
            return list(np.load(io.BytesIO(self._store[key]), allow_pickle=False).values())
        return None

    def put(self, key: str, arrays: list[np.ndarray]) -> None:
        file = io.BytesIO()
        np.savez(file, *arrays)
        try:
            self._store.set(key, file.getvalue(), tag=self._owner, retry=True)
        except Exception as error:
            if type(error) is sqlite3.DatabaseError:  # its index is damaged, and would stay so
                shutil.rmtree(self.folder, ignore_errors=True)

    def keep_only(self, owners: Container[str]) -> None:
        """Entries without an owner go too."""
        try:
            store = self._store
            with closing(sqlite3.connect(self.folder / diskcache.core.DBNAME, timeout=60)) as index:
                entries = index.execute("SELECT key, tag FROM Cache").fetchall()  # diskcache lists no tags
                with store.transact(retry=True):
                    for key in (key for key, owner in entries if owner not in owners):
                        store.delete(key)
                index.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.Error:
            shutil.rmtree(self.folder, ignore_errors=True)


def exports() -> Cache:
    """Torch models, exported to run faster."""
    return Cache(cache_dir() / "exports")
