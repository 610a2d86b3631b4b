"""A run cut down to what one of the paper's figures shows, small enough to ship."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.request import Request
from semcont.engine.requests import given_in
from semcont.paper.published import FACES, SHAPES, Published
from semcont.store.migrations import stored_request
from semcont.verdict.continuity import Correlation

FILE = "figures.npz"
SETTINGS = {"paper": "Paper preset", "defaults": "Our defaults"}


@dataclass(frozen=True)
class Figure:
    name: str  # in published.SHAPES or FACES
    setting: str  # in SETTINGS
    request: Request
    prediction: str
    notes: list[str]
    values: dict[str, list[Correlation]]  # by explainer, in the order of ROWS
    plot: str  # a chart, as JSON
    labels: list[str] | None
    target: int
    arrays: dict[str, np.ndarray]  # for the strips: the shown frames and maps only, in 8 bits

    @property
    def published(self) -> Published:
        return (SHAPES | FACES)[self.name]

    @property
    def is_comparable(self) -> bool:
        """The paper's faces are not ours, so their values are not judged."""
        return self.name in SHAPES

    def maps(self, explainer: str) -> np.ndarray:
        """The shown maps, back on their own scales."""
        low, high = self.arrays[f"range_{explainer}"][..., None, None]
        return low + (high - low) * (self.arrays[f"map_{explainer}"] / 255)


def by_series(figures: Sequence[Figure]) -> list[list[Figure]]:
    """Each series' figures: one for each setting."""
    return [list(same) for _, same in groupby(figures, lambda figure: figure.name)]


def save(folder: Path, figures: Sequence[Figure], command: str) -> None:
    arrays: dict[str, Any] = {f"{i}.{key}": array for i, one in enumerate(figures) for key, array in one.arrays.items()}
    record = {
        "command": command,
        "figures": [asdict(one) | {"request": given_in(one.request), "arrays": list(one.arrays)} for one in figures],
    }
    with (folder / FILE).open("wb") as file:
        np.savez_compressed(file, record=np.frombuffer(json.dumps(record).encode(), np.uint8), **arrays)


def load(folder: Path) -> tuple[list[Figure], str]:
    """The figures, and the command that made them."""
    with np.load(folder / FILE, allow_pickle=False) as stored:
        record = json.loads(stored["record"].tobytes())
        for index, one in enumerate(record["figures"]):
            one["request"] = stored_request(Request, one["request"])
            one["arrays"] = {key: stored[f"{index}.{key}"] for key in one["arrays"]}
            one["values"] = {name: [Correlation(**row) for row in rows] for name, rows in one["values"].items()}
    return [Figure(**one) for one in record["figures"]], record["command"]
