"""Finished maps on disk, keyed on everything that went into them."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from semcont.core.files import MB
from semcont.core.paths import cache_dir
from semcont.core.replacing import atomic

# Bytes since each folder's size was checked. Kept across runs, or a study would list the folder for every series.
_WRITTEN: dict[Path, int] = {}


class Cache:
    """Only ever an aid: an entry that cannot be read or written is computed again."""

    def __init__(self, folder: Path | None = None, limit: int = 2048 * MB) -> None:
        self.folder = folder or cache_dir() / "maps"
        self.limit = limit

    def get(self, key: str) -> np.ndarray | None:
        path = self.folder / f"{key}.npz"
        try:
            # An .npz, not an .npy, because its checksum exposes a damaged entry.
            with path.open("rb") as file:
                array = np.load(file, allow_pickle=False)["map"]
            os.utime(path)
        except Exception:
            return None
        return array

    def put(self, key: str, array: np.ndarray) -> None:
        with suppress(OSError):
            with atomic(self.folder / f"{key}.npz") as file:
                np.savez(file, map=array)
            _WRITTEN[self.folder] = _WRITTEN.get(self.folder, self.limit) + array.nbytes
            if _WRITTEN[self.folder] > self.limit / 20:
                _WRITTEN[self.folder] = 0
                self._trim()

    def _trim(self) -> None:
        """Drop the least recently used entries, leaving room for the writes before the next check."""
        entries = [(entry.stat(), entry.path) for entry in os.scandir(self.folder)]
        excess = sum(stat.st_size for stat, _ in entries) - 0.95 * self.limit
        for stat, path in sorted(entries, key=lambda entry: entry[0].st_mtime_ns):
            if excess <= 0:
                break
            Path(path).unlink(missing_ok=True)
            excess -= stat.st_size
