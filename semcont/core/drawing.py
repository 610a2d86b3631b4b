"""A frame as people see it, perhaps with a map. A modality gives one of these two, and report/drawings.py draws it."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from semcont.verdict.distances import is_flat

_THUMBNAIL, _AVERAGE = 160, 96  # pixels
_CLIPPED = 0.002  # of a map, at either end of its colours
_WEIGHTIEST, _SLIGHT = 15, 0.05  # words; and the share of the first one's weight that they need
_NEAR = 1 / 6  # of a picture's side
_OUTLINE = (1, 0.84, 0)
_FEWEST = 4  # maps, for a place that they share to mean anything


@dataclass(frozen=True)
class Picture:
    is_text: ClassVar[bool] = False

    pixels: np.ndarray  # (H, W, 1 or 3), in 0..1
    values: np.ndarray | None = None  # (H, W)
    # If its sides measure something: evenly spaced marks along them, and a sentence on how to read it.
    across: tuple[str, ...] = ()
    up: tuple[str, ...] = ()
    axes_note: str = ""
    seen: tuple[int, int, int, int] | None = None  # left, top, right, bottom, if the model gets only that part
    outline: np.ndarray | None = None  # (H, W) booleans: where the target is. It is drawn on top of any map

    def around(self, outline: np.ndarray | None) -> "Picture":
        return replace(self, outline=outline)

    def outlined(self, part: np.ndarray, width: float) -> "Picture":
        """With a line around these pixels, as wide as this share of a side. Its dark edge shows on any colour."""
        pixels, reach = np.broadcast_to(self.pixels, (*part.shape, 3)).copy(), max(1, round(width * max(part.shape)))
        inside = ndimage.binary_erosion(part, iterations=reach)
        pixels[ndimage.binary_dilation(part) & ~part] = 0
        pixels[part & ~inside] = _OUTLINE
        return replace(self, pixels=pixels)

    def packed(self, low: float, high: float) -> dict[str, Any]:
        """Small, and as JSON. The map's 256 greys span `low` to `high`."""
        assert self.values is not None
        colour, shares = np.broadcast_to(self.pixels, (*self.values.shape, 3)), self.values - low
        box = self.seen and (np.array(self.seen) / np.tile(self.values.shape[::-1], 2)).tolist()  # in shares
        files = {"frame": _encoded(colour, "JPEG"), "map": _encoded(shares / (high - low or np.inf), "PNG")}
        return files | {"seen": box, "outline": "" if self.outline is None else _encoded(self.outline, "PNG")}

    @staticmethod
    def average(drawings: Iterable["Picture"]) -> tuple["Picture", str]:
        """Where maps lie above zero, each counting alike, on the mean picture. And words, if most share one place."""
        size, colours, heat, peaks = (0, 0), np.zeros(()), np.zeros(()), list[np.ndarray]()
        for one in drawings:
            assert one.values is not None
            shape = np.array(one.values.shape)
            size = size if peaks else tuple((shape * _AVERAGE // shape.max()).clip(_AVERAGE // 2))
            own = _resized(one.values.clip(0), size)
            colours = colours + np.stack([_resized(plane, size) for plane in np.moveaxis(one.pixels, -1, 0)], axis=-1)
            heat = heat + own / (own.mean() or 1)
            peaks.append(_peak(own))
        return Picture(colours / len(peaks), heat / len(peaks)), _shared_place(np.array(peaks), _peak(heat))


def _resized(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return np.asarray(Image.fromarray(plane.astype(np.float32)).resize(size[::-1], Image.Resampling.BILINEAR))


def _peak(heat: np.ndarray) -> np.ndarray:
    """Down and across, in shares of the picture."""
    return (np.array(np.unravel_index(heat.argmax(), heat.shape)) + 0.5) / heat.shape


def _shared_place(peaks: np.ndarray, place: np.ndarray) -> str:
    """A subject is often in the middle, so that is no finding."""
    near = int((np.abs(peaks - place).max(axis=1) <= _NEAR).sum())
    sides = zip(place, (("top", "bottom"), ("left", "right")), strict=True)
    where = " ".join(names[int(share > 0.5)] for share, names in sides if abs(share - 0.5) > 0.25)
    if not where or near < max(_FEWEST, len(peaks) / 2):
        return ""
    return f"{near} of {len(peaks)} maps peak at the {where}. Look there for a mark that these inputs share."


class Word(NamedTuple):
    before: str
    word: str
    after: str
    edit: Literal["", "changed", "added", "removed"] = ""  # since the reference


@dataclass(frozen=True)
class WordRow:
    is_text: ClassVar[bool] = True  # so it needs a page's whole width
    across: ClassVar[tuple[str, ...]] = ()
    up: ClassVar[tuple[str, ...]] = ()
    axes_note: ClassVar[str] = ""
    seen: ClassVar[None] = None

    words: list[Word]
    values: np.ndarray | None = None  # one for each

    def around(self, outline: np.ndarray | None) -> "WordRow":
        return self

    def outlined(self, part: np.ndarray, width: float) -> "WordRow":
        return self

    def packed(self, low: float, high: float) -> dict[str, Any]:
        assert self.values is not None
        return {"words": self.words, "values": self.values.tolist()}

    @staticmethod
    def average(drawings: Iterable["WordRow"]) -> tuple["WordRow", str]:
        """The words that weigh most over all. In each sentence, the weightiest counts 1."""
        weights, sentences = defaultdict[str, float](float), 0
        for one in drawings:
            assert one.values is not None
            sentences += 1
            for word, share in zip(one.words, one.values / (np.abs(one.values).max() or 1), strict=True):
                weights[word.word.lower()] += share
        least = _SLIGHT * max([0, *weights.values()])
        top = [word for word in sorted(weights, key=lambda word: -weights[word])[:_WEIGHTIEST] if weights[word] > least]
        return WordRow([Word("", word, " ") for word in top], np.array([weights[word] for word in top]) / sentences), ""


Drawing = Picture | WordRow


def colour_span(drawing: Drawing) -> tuple[float, float]:
    """The values at the ends of its colours. A few extreme pixels, as a gradient has, would leave the rest without."""
    values = drawing.values
    assert values is not None
    low, high = np.quantile(values, [_CLIPPED, 1 - _CLIPPED]).tolist()
    if drawing.is_text or high - low < _CLIPPED * np.ptp(values):
        low, high = float(values.min()), float(values.max())
    return low, low if is_flat(values) else high


def unpacked(fields: Mapping[str, Any]) -> Drawing:
    """From what `packed` gave, with its `low` and `high`."""
    if fields["words"]:
        return WordRow(fields["words"], np.array(fields["values"]))
    values = fields["low"] + (fields["high"] - fields["low"]) * _decoded(fields["map"])
    box = fields["seen"] and tuple((fields["seen"] * np.tile(values.shape[::-1], 2)).round().astype(int).tolist())
    outline = _decoded(fields["outline"]) >= 0.5 if fields["outline"] else None
    return Picture(_decoded(fields["frame"]), values, seen=box, outline=outline)


def _encoded(shares: np.ndarray, kind: str) -> str:
    image = Image.fromarray((shares.clip(0, 1) * 255).round().astype(np.uint8))
    image.thumbnail((_THUMBNAIL, _THUMBNAIL))
    file = io.BytesIO()
    image.save(file, kind, quality=90)
    return base64.b64encode(file.getvalue()).decode()


def _decoded(text: str) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG", "PNG"])) / 255
