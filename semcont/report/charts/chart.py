"""A plot as plain data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from matplotlib.ticker import MaxNLocator

Dash = Literal["", "solid", "dot", "dash"]


@dataclass(frozen=True)
class Axis:
    title: str
    start: float  # at the left, or the bottom
    end: float
    ticks: Sequence[tuple[float, str]] = ()

    @classmethod
    def over(cls, title: str, low: float, high: float, text: Callable[[float], str] = "{:zg}".format) -> "Axis":
        """With round ticks, and room for a mark at either end."""
        high = high if high > low else low + 1
        room = 0.025 * (high - low)
        places = MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [(float(one), text(one)) for one in places if low - room <= one <= high + room]
        return cls(title, float(low - room), float(high + room), ticks)

    @classmethod
    def of_rows(cls, names: Sequence[str]) -> "Axis":
        """Row 0 is at the top."""
        return cls("", max(1, len(names)) - 0.5, -0.5, list(enumerate(names)))

    def share(self, value: float) -> float:
        return (value - self.start) / (self.end - self.start)


@dataclass(frozen=True)
class Stroke:
    """Points, joined by a line if it has a `dash`, and marked if it has a `symbol` of style.py."""

    x: Sequence[float]
    y: Sequence[float]
    dash: Dash = ""
    width: float = 2  # in pixels, like `size`
    symbol: str = ""
    size: float = 6
    opacity: float = 1
    says: Sequence[str] = ()  # under the pointer, for as many of the points as it has


@dataclass(frozen=True)
class Layer:
    name: str  # in the legend, which shows its first stroke. Without one it is not listed
    colour: str
    strokes: Sequence[Stroke]
    floor: float = 0  # it is shaded from 0 up to this


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    layers: Sequence[Layer]
    height: int = 175  # in pixels, without the axes and the legend
    note: str = ""  # in the top left corner
    right: Axis | None = None
    shade: tuple[float, float, str] | None = None  # a stretch of x, and why
    is_along: bool = False  # x is theta, so the scrubber marks it, and the pointer reads all layers at once
    remarks: dict[int, str] = field(default_factory=dict)  # in place of what a row lacks

    @property
    def has_rows(self) -> bool:
        return self.y.start > self.y.end
