"""A frame as people see it, perhaps with a map. A modality gives a `Drawing`, and report/drawings.py draws it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from scipy import ndimage

from semcont.core.plots import Bars, Lines, Wide
from semcont.core.thumbnails import decoded, encoded, resized
from semcont.verdict.distances import is_flat

_AVERAGE = 96  # pixels
_CLIPPED = 0.002  # of a map, at either end of its colours
_WEIGHTIEST, _SLIGHT = 15, 0.05  # words; and the share of the first one's weight that they need
_NEAR = 1 / 6  # of a picture's side
_OUTLINE = (1, 0.84, 0)
_FEWEST = 4  # maps, for a place that they share to mean anything


@dataclass(frozen=True)
class Picture:
    is_wide: ClassVar[bool] = False
    tracks: ClassVar[tuple[str, ...]] = ()
    on_edits: ClassVar[str] = ""
    on_average: ClassVar[str] = "Where the model looks on average"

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
        files = {"frame": encoded(colour, "JPEG"), "map": encoded(shares / (high - low or np.inf), "PNG")}
        return files | {"seen": box, "outline": "" if self.outline is None else encoded(self.outline, "PNG")}

    @staticmethod
    def average(drawings: Iterable["Picture"]) -> tuple["Picture", str]:
        """Where maps lie above zero, each counting alike, on the mean picture. And words, if most share one place."""
        size, colours, heat, peaks = (0, 0), np.zeros(()), np.zeros(()), list[np.ndarray]()
        for one in drawings:
            assert one.values is not None
            shape = np.array(one.values.shape)
            size = size if peaks else tuple((shape * _AVERAGE // shape.max()).clip(_AVERAGE // 2))
            own = resized(one.values.clip(0), size)
            colours = colours + np.stack([resized(plane, size) for plane in np.moveaxis(one.pixels, -1, 0)], axis=-1)
            heat = heat + own / (own.mean() or 1)
            peaks.append(_peak(own))
        return Picture(colours / len(peaks), heat / len(peaks)), _shared_place(np.array(peaks), _peak(heat))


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
class WordRow(Wide):
    axes_note: ClassVar[str] = ""
    on_edits: ClassVar[str] = "A changed word is underlined, and an added one has a double line."
    on_average: ClassVar[str] = "The words that weigh most"

    words: list[Word]
    values: np.ndarray | None = None  # one for each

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


Drawing = Picture | WordRow | Lines | Bars


def colour_span(drawing: Drawing) -> tuple[float, float]:
    """The values at the ends of its colours. A few extreme pixels, as a gradient has, would leave the rest without."""
    values = drawing.values
    assert values is not None
    low, high = np.quantile(values, [_CLIPPED, 1 - _CLIPPED]).tolist()
    if drawing.is_wide or high - low < _CLIPPED * np.ptp(values):
        low, high = float(values.min()), float(values.max())
    return low, low if is_flat(values) else high


def unpacked(fields: Mapping[str, Any]) -> Drawing:
    """From what `packed` gave, with its `low` and `high`."""
    if fields["words"]:
        return WordRow(fields["words"], np.array(fields["values"]))
    if fields["names"]:
        return (Lines if fields["frame"] else Bars).unpacked(fields)
    values = fields["low"] + (fields["high"] - fields["low"]) * decoded(fields["map"])
    box = fields["seen"] and tuple((fields["seen"] * np.tile(values.shape[::-1], 2)).round().astype(int).tolist())
    outline = decoded(fields["outline"]) >= 0.5 if fields["outline"] else None
    return Picture(decoded(fields["frame"]), values, seen=box, outline=outline)
