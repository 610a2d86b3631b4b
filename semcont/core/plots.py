"""The drawings of inputs that are numbers: lines for a signal, and bars for a row of a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from semcont.core.thumbnails import decoded, encoded, resized

_PACKED = 480  # places along a line


class Wide:
    """A drawing that needs a page's whole width, and has no place to outline."""

    is_wide: ClassVar[bool] = True
    across: ClassVar[tuple[str, ...]] = ()
    up: ClassVar[tuple[str, ...]] = ()
    seen: ClassVar[None] = None
    on_edits: ClassVar[str] = ""  # how it marks what has changed since the reference

    @property
    def tracks(self) -> Sequence[str]:
        """A name for each value of its map, if each is worth a line along a series."""
        return ()

    def around(self, outline: np.ndarray | None) -> Self:
        return self

    def outlined(self, part: np.ndarray, width: float) -> Self:
        return self


@dataclass(frozen=True)
class Lines(Wide):
    on_average: ClassVar[str] = "When the model looks, on average"

    heights: np.ndarray  # (T, C) in 0..1, evenly spaced
    values: np.ndarray | None  # (T, C)
    names: Sequence[str]  # of the channels
    spans: Sequence[str]  # what each one's heights stand for
    marks: Sequence[str]  # evenly spaced along it
    axes_note: str = ""

    def thinned(self, most: int) -> "Lines":
        """Each stretch keeps its lowest and its highest place, so that no spike is lost, and its strongest value."""
        if len(self.heights) <= most:
            return self
        starts = np.arange(most // 2) * len(self.heights) // (most // 2)

        def ends(of: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return np.minimum.reduceat(of, starts), np.maximum.reduceat(of, starts)

        heights = np.stack(ends(self.heights), axis=1).reshape(-1, self.heights.shape[1])
        falls = np.repeat(self.heights[starts] > self.heights[np.r_[starts[1:], len(self.heights)] - 1], 2, axis=0)
        heights = np.where(falls, heights[np.arange(len(heights)) ^ 1], heights)
        if self.values is None:
            return replace(self, heights=heights)
        (low, high), middle = ends(self.values), np.median(self.values)
        return replace(self, heights=heights, values=np.where(high - middle >= middle - low, high, low).repeat(2, 0))

    def packed(self, low: float, high: float) -> dict[str, Any]:
        small = self.thinned(_PACKED)
        assert small.values is not None
        shares = (small.values - low) / (high - low or np.inf)
        files = {"frame": encoded(small.heights, "PNG", _PACKED), "map": encoded(shares, "PNG", _PACKED)}
        return files | {"names": list(self.names), "shown": list(self.spans), "marks": list(self.marks)}

    @classmethod
    def unpacked(cls, fields: Mapping[str, Any]) -> Self:
        heights, values = decoded(fields["frame"]), decoded(fields["map"])
        if not heights.shape[1:] == values.shape[1:] == (len(fields["names"]),) == (len(fields["shown"]),):
            raise ValueError("its channels do not fit its map")
        values = fields["low"] + (fields["high"] - fields["low"]) * values
        return cls(heights, values, fields["names"], fields["shown"], fields["marks"])

    @staticmethod
    def average(drawings: Iterable["Lines"]) -> tuple["Lines", str]:
        """Where maps lie above zero, each counting alike, on the mean signal."""
        first, heights, heat, count = None, np.zeros(()), np.zeros(()), 0
        for one in drawings:
            assert one.values is not None
            first, count = first or one, count + 1
            own = resized(one.values.clip(0), first.heights.shape)
            heights, heat = heights + resized(one.heights, first.heights.shape), heat + own / (own.mean() or 1)
        assert first
        return replace(first, heights=heights / count, values=heat / count, spans=[""] * len(first.names)), ""


class Bar(NamedTuple):
    name: str
    shown: str  # the column's value
    is_changed: bool = False


@dataclass(frozen=True)
class Bars(Wide):
    on_edits: ClassVar[str] = "A changed value is underlined."
    on_average: ClassVar[str] = "The columns that weigh most"

    bars: Sequence[Bar]
    values: np.ndarray | None = None  # one for each
    axes_note: str = ""

    @property
    def tracks(self) -> Sequence[str]:
        return [one.name for one in self.bars]

    def weightiest(self, zero: float, most: int) -> list[int]:
        """In the table's order. Without a map, those that have changed count most."""
        weights = [one.is_changed for one in self.bars] if self.values is None else np.abs(self.values - zero)
        return sorted(np.argsort(-np.array(weights, float), kind="stable")[:most].tolist())

    def packed(self, low: float, high: float) -> dict[str, Any]:
        assert self.values is not None
        names, shown, _ = map(list, zip(*self.bars, strict=True))
        changed = [place for place, one in enumerate(self.bars) if one.is_changed]
        return {"names": names, "shown": shown, "changed": changed, "values": self.values.tolist()}

    @classmethod
    def unpacked(cls, fields: Mapping[str, Any]) -> Self:
        each = enumerate(zip(fields["names"], fields["shown"], fields["values"], strict=True))
        return cls(
            [Bar(name, shown, at in fields["changed"]) for at, (name, shown, _) in each], np.array(fields["values"])
        )

    @staticmethod
    def average(drawings: Iterable["Bars"]) -> tuple["Bars", str]:
        """The mean size of each column's weight, whatever its sign, the largest first."""
        sizes = defaultdict[str, list[float]](list)
        for one in drawings:
            assert one.values is not None
            for bar, value in zip(one.bars, one.values, strict=True):
                sizes[bar.name].append(abs(value))
        means = dict(sorted(((name, np.mean(each)) for name, each in sizes.items()), key=lambda pair: -pair[1]))
        return Bars([Bar(name, "") for name in means], np.array(list(means.values()))), ""
