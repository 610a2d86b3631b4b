"""Naming things by their content."""

import hashlib
import json
from typing import Any

import numpy as np

from semcont.core.files import MB


def digest(array: np.ndarray) -> str:
    found = hashlib.sha256(f"{array.shape}{array.dtype}".encode())
    for part in np.array_split(array, 1 + array.nbytes // (16 * MB)):  # never a copy of a whole series
        found.update(part.tobytes())
    return found.hexdigest()


def key(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
