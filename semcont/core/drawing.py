"""A frame as people see it, perhaps with a map. Each modality gives one of these two, and the faces draw only these."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Picture:
    pixels: np.ndarray  # (H, W, 1 or 3), in 0..1
    values: np.ndarray | None = None  # (H, W)
    # Evenly spaced marks along its sides, if those measure something.
    across: tuple[str, ...] = ()
    up: tuple[str, ...] = ()


class Word(NamedTuple):
    before: str
    word: str
    after: str
    edit: Literal["", "changed", "added", "removed"] = ""  # since the reference


@dataclass(frozen=True)
class Sentence:
    words: list[Word]
    values: np.ndarray | None = None  # one for each


Drawing = Picture | Sentence
