"""Figures for a paper: as wide as a page's text, with letters of their final size."""

import textwrap
from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from PIL import Image

from semcont.core.drawing import Drawing
from semcont.report import drawings, style
from semcont.report.charts import in_figure
from semcont.report.charts.chart import Chart
from semcont.report.pictures import ColourScale
from semcont.report.strips import Excerpt
from semcont.report.view import USUAL, View
from semcont.verdict.distances import is_flat

WIDTH, LEFT, RIGHT = 7, 1.35, 0.7  # inches: the whole, and the room for labels on either side
SIZE = 8  # points
LINE = 0.14  # inches
_TALLEST, _PAGE = 1.1, 5  # the heights of one picture, and of all rows


class Plate:
    """Filled from the top down, in inches. Its height follows from what it holds."""

    def __init__(self) -> None:
        self._figure, self._places, self.top = Figure(dpi=300), dict[Axes, tuple[float, float, float, float]](), 0.08

    def axes(self, height: float, left: float = LEFT, width: float = WIDTH - LEFT - RIGHT) -> Axes:
        """At `top`, which it leaves where it is."""
        axes = self._figure.add_axes((0, 0, 1, 1))
        self._places[axes] = (left, self.top, width, height)
        return axes

    def words(self, text: str, is_heading: bool = False) -> None:
        self.top += 0.05 * is_heading
        lines = textwrap.wrap(text, 100 if is_heading else 115, max_lines=6)
        axes = self.axes(LINE * max(1, len(lines)), 0.08)
        axes.text(0, 1, "\n".join(lines), size=SIZE, weight="bold" if is_heading else "normal", va="top")
        axes.set_axis_off()
        self.top += LINE * len(lines) + 0.05

    def chart(self, chart: Chart, height: float) -> None:
        self.top += 1.25 * LINE * ceil(sum(bool(layer.name) for layer in chart.layers) / 4) + 0.05
        in_figure.draw(self.axes(height), chart, SIZE)
        self.top += height + 0.5

    def strips(self, excerpt: Excerpt, view: View = USUAL, remarks: Sequence[str] = ()) -> None:
        """`remarks` stand under the explainers' names."""
        columns, rows, tall = len(excerpt.frames), 1 + len(excerpt.scales), tallness(excerpt.frames[0][0])
        side = min((WIDTH - LEFT - RIGHT) / columns, float(np.clip(_PAGE / rows, 0.6, _TALLEST)) / tall)
        self.top += 2.3 * LINE
        strips(axes := self.axes(rows * side * tall, width=columns * side), excerpt, view, SIZE)
        for row, remark in enumerate(remarks, 1):
            name = axes.get_yticklabels()[row]
            name.set_verticalalignment("bottom")
            axes.annotate(remark, (1, 0), (0, -1), name, "offset points", ha="right", va="top", size=0.85 * SIZE)
        self.top += rows * side * tall + 0.1

    def abreast(self, excerpts: Mapping[str, Excerpt]) -> None:
        """Up to two, by their titles. Wide pictures go one under the other."""
        tall = tallness(next(iter(excerpts.values())).frames[0][0])
        has_same_rows = len({tuple(excerpt.scales) for excerpt in excerpts.values()}) == 1
        if tall < 0.7 or len(excerpts) == 1 or not has_same_rows:
            for title, excerpt in excerpts.items():
                self.words(title, is_heading=True)
                self.strips(excerpt.only(2 if tall < 0.5 else 4))
            return
        half, start, ends = (WIDTH - LEFT) / 2, self.top, []
        side = min((half - 0.55) / 4, _TALLEST / tall)
        for number, (title, excerpt) in enumerate(excerpts.items()):
            self.top, left = start, LEFT + number * half
            heading = self.axes(LINE, left if number else 0.08)
            heading.text(0, 1, textwrap.fill(title, 38, max_lines=2), size=SIZE, weight="bold", va="top")
            heading.set_axis_off()
            self.top += 4.5 * LINE
            height = (1 + len(excerpt.scales)) * side * tall
            axes = self.axes(height, left, len(excerpt.frames) * side)
            strips(axes, excerpt, USUAL, SIZE, named=not number)
            ends.append(self.top + height + 0.1)
        self.top = max(ends)

    def figure(self) -> Figure:
        self._figure.set_size_inches(WIDTH, self.top)
        for axes, (left, top, width, height) in self._places.items():
            place = (left / WIDTH, 1 - (top + height) / self.top, width / WIDTH, height / self.top)
            for one in axes.get_shared_x_axes().get_siblings(axes):  # a second axis lies over the first
                one.set_position(place)
        return self._figure


def tallness(seen: Drawing) -> float:
    image = drawings.image(seen)
    return image.height / image.width


def place(axes: Axes, image: Image.Image, column: int, row: int) -> None:
    """Each picture takes one unit of the axes."""
    axes.imshow(image, extent=(column - 0.48, column + 0.48, row + 0.48, row - 0.48), aspect="auto")


def place_map(axes: Axes, seen: Drawing, scale: ColourScale, column: int, row: int, view: View, size: float) -> None:
    assert seen.values is not None
    place(axes, drawings.image(seen, scale.for_map(seen.values, view.shared), view.opacity), column, row)
    if is_flat(seen.values):
        axes.text(column, row + 0.4, "flat", ha="center", backgroundcolor="white", size=0.8 * size)


def grid(axes: Axes, heads: Sequence[str], rows: Sequence[str], size: float) -> None:
    axes.set(xlim=(-0.5, len(heads) - 0.5), ylim=(len(rows) - 0.5, -0.5), frame_on=False)
    axes.set_xticks(range(len(heads)), heads)
    axes.set_yticks(range(len(rows)), [textwrap.fill(row, 20) for row in rows])
    axes.tick_params(length=0, labeltop=True, labelbottom=False, labelsize=size)


def colour_bar(axes: Axes, scale: ColourScale, columns: int, row: int, tall: float, shared: bool, size: float) -> None:
    """To the right of a row of pictures, each `tall` times as high as it is wide."""
    unit = min(1, tall)
    bar = axes.inset_axes((columns - 0.5 + 0.06 * unit, row - 0.35, 0.08 * unit, 0.7), transform=axes.transData)
    axes.figure.colorbar(ScalarMappable(cmap=scale.colormap), cax=bar).set_ticks([0, 1], labels=scale.legend(shared))
    bar.tick_params(labelsize=0.9 * size, length=0, pad=2)


def strips(axes: Axes, excerpt: Excerpt, view: View, size: float, named: bool = True) -> None:
    """The inputs, and then a row of maps for each explainer."""
    shown, terms, tall = excerpt.numbers, excerpt.task.terms, tallness(excerpt.frames[0][0])
    for column, (frame, _) in enumerate(excerpt.frames):
        place(axes, drawings.image(frame), column, 0)
    for row, (name, scale) in enumerate(excerpt.scales.items(), 1):
        for column, (_, maps) in enumerate(excerpt.frames):
            place_map(axes, maps[name], scale, column, row, view, size)
        colour_bar(axes, scale, len(shown), row, tall, view.shared, size)
        if excerpt.jumps.get(name) in shown[1:]:
            axes.plot(shown.index(excerpt.jumps[name]) - 0.5, row, "X", color="white", mec="black", ms=1.1 * size)
    heads = [f"{excerpt.thetas[number]:.4g}\n{excerpt.outputs[number]}" for number in shown]
    grid(axes, heads, ["Input", *map(style.title, excerpt.scales)], size)
    if not named:
        axes.set_yticks([])
        return
    corner = f"\u03b8\n{terms.output}"
    axes.annotate(corner, (-0.5, -0.5), (-4, 3.5), textcoords="offset points", ha="right", va="bottom", size=size)
