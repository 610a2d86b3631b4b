"""Naming things by their content."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.files import MB


def digest(array: np.ndarray) -> str:
    found = hashlib.sha256(f"{array.shape}{array.dtype}".encode())
    for part in np.array_split(array, 1 + array.nbytes // (16 * MB)):  # never a copy of a whole series
        found.update(part.tobytes())
    return found.hexdigest()


def file_digest(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
