"""A frame as people see it, perhaps with a map. A modality gives one of these two, and report/drawings.py draws it."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from PIL import Image

_THUMBNAIL = 160  # pixels


@dataclass(frozen=True)
class Picture:
    is_text: ClassVar[bool] = False

    pixels: np.ndarray  # (H, W, 1 or 3), in 0..1
    values: np.ndarray | None = None  # (H, W)
    # If its sides measure something: evenly spaced marks along them, and a sentence on how to read it.
    across: tuple[str, ...] = ()
    up: tuple[str, ...] = ()
    axes_note: str = ""

    def packed(self, low: float, high: float) -> dict[str, Any]:
        """Small, and as JSON. The map's 256 greys span `low` to `high`."""
        assert self.values is not None
        colour, shares = np.broadcast_to(self.pixels, (*self.values.shape, 3)), self.values - low
        return {"frame": _encoded(colour, "JPEG"), "map": _encoded(shares / (high - low or np.inf), "PNG")}


class Word(NamedTuple):
    before: str
    word: str
    after: str
    edit: Literal["", "changed", "added", "removed"] = ""  # since the reference


@dataclass(frozen=True)
class WordRow:
    is_text: ClassVar[bool] = True  # so it needs a page's whole width
    axes_note: ClassVar[str] = ""

    words: list[Word]
    values: np.ndarray | None = None  # one for each

    def packed(self, low: float, high: float) -> dict[str, Any]:
        assert self.values is not None
        return {"words": self.words, "values": self.values.tolist()}


Drawing = Picture | WordRow


def unpacked(fields: Mapping[str, Any]) -> Drawing:
    """From what `packed` gave, with its `low` and `high`."""
    if fields["words"]:
        return WordRow(fields["words"], np.array(fields["values"]))
    return Picture(
        _decoded(fields["frame"]), fields["low"] + (fields["high"] - fields["low"]) * _decoded(fields["map"])
    )


def _encoded(shares: np.ndarray, kind: str) -> str:
    image = Image.fromarray((shares.clip(0, 1) * 255).round().astype(np.uint8))
    image.thumbnail((_THUMBNAIL, _THUMBNAIL))
    file = io.BytesIO()
    image.save(file, kind, quality=90)
    return base64.b64encode(file.getvalue()).decode()


def _decoded(text: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG", "PNG"])) / 255
