"""A row as a frame, and what is known of its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from semcont.core.digests import digest
from semcont.core.errors import Note

FIELDS = ("name", "value", "text", "middle", "spread")
Cell = float | str  # a missing one is NaN, in a column of texts too


class Column(NamedTuple):
    name: str
    is_text: bool
    levels: tuple[Any, ...]  # a text's values, the commonest first; or a number's, if it has few. Else empty
    low: float = 0
    high: float = 0
    middle: float = 0
    spread: float = 1
    is_whole: bool = False
    takes_missing: bool = False

    def nearest(self, value: float) -> float:
        """That her data could hold."""
        if self.levels:
            return float(min(self.levels, key=lambda level: abs(level - value)))
        return float(round(value)) if self.is_whole else value


@dataclass(frozen=True, eq=False, repr=False)
class TableForm:
    columns: Sequence[Column]
    wanted: Sequence[str]  # what finds each of them in a table
    background: np.ndarray  # (B, D) cells: the rows that a hidden column takes its values from
    spellings: Mapping[str, str] = field(default_factory=dict)  # the model's own, of categories, by their plain form

    @property
    def frame_shape(self) -> tuple[int]:
        return (len(self.columns),)

    map_shape = frame_shape

    def framed(self, rows: Sequence[Sequence[Cell] | np.ndarray] | np.ndarray) -> np.ndarray:
        """(N, D) records. Each carries its column's name and usual values, so that a saved run can be drawn."""
        texts = [[cell if isinstance(cell, str) else "" for cell in row] for row in rows]
        parts = [
            np.array([one.name for one in self.columns]),
            np.array([[np.nan if isinstance(cell, str) else cell for cell in row] for row in rows], np.float64),
            np.array(texts, str),
            np.array([one.middle for one in self.columns], np.float64),
            np.array([one.spread for one in self.columns], np.float64),
        ]
        frames = np.empty(parts[1].shape, [(name, part.dtype) for name, part in zip(FIELDS, parts, strict=True)])
        for name, part in zip(FIELDS, parts, strict=True):
            frames[name] = part
        return frames

    def __repr__(self) -> str:
        return f"TableForm({self.columns}, {digest(self.framed(self.background))})"


class RowReference(NamedTuple):
    frame: np.ndarray
    form: TableForm
    partner: np.ndarray | None = None  # the frame of the row that `blend.row` names
    notes: tuple[Note, ...] = ()


def cells_of(frames: np.ndarray) -> np.ndarray:
    """In float64, or as objects if there are texts among them."""
    has_text = frames["text"] != ""
    return np.where(has_text, frames["text"].astype(object), frames["value"]) if has_text.any() else frames["value"]


def shown(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return "missing" if np.isnan(cell) else f"{cell:.0f}" if 1e5 <= abs(cell) < 1e12 else f"{cell:.5g}"
