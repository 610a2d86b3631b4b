"""A chart on matplotlib's axes."""

import textwrap

from matplotlib.axes import Axes

from semcont.report import style
from semcont.report.charts.chart import Axis, Chart

_DASHES = {"": "none", "solid": "-", "dot": ":", "dash": "--"}
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "triangle-up": "^", "triangle-down": "v", "x": "X"}
_MARKERS |= {"star": "*", style.JUMP: "x", style.EXCUSED: "o", "": "none"}
_PIXEL = 1 / 13  # of the letters' size


def draw(axes: Axes, chart: Chart, size: float, abreast: int = 4) -> None:
    """`size` is that of the letters, in points. The legend lies above the axes, with so many keys `abreast`."""
    pixel = size * _PIXEL
    for layer in chart.layers:
        for number, stroke in enumerate(layer.strokes):
            axes.plot(
                stroke.x,
                stroke.y,
                color=layer.colour,
                alpha=stroke.opacity,
                linestyle=_DASHES[stroke.dash],
                linewidth=stroke.width * pixel,
                marker=_MARKERS[stroke.symbol],
                markersize=stroke.size * pixel,
                markeredgewidth={style.JUMP: 3, style.EXCUSED: 1.5}.get(stroke.symbol, 0) * pixel,
                fillstyle="none" if stroke.symbol == style.EXCUSED else "full",
                label="" if number else layer.name,
            )
        if layer.floor:
            axes.axhspan(0, layer.floor, color=layer.colour, alpha=0.07, lw=0)
            axes.axhline(layer.floor, color=layer.colour, lw=pixel, ls=":")
    small = {"size": 0.9 * size, "color": "#555"}
    axes.text(0.01, 0.99, chart.note, small, va="top", transform=axes.transAxes)
    if chart.shade:
        start, end, why = chart.shade
        axes.axvspan(start, end, color=style.NEUTRAL, alpha=0.13, lw=0)
        axes.text(
            max(start, end, key=chart.x.share),
            0.99,
            why,
            small,
            ha="right",
            va="top",
            transform=axes.get_xaxis_transform(),
        )
    for row, remark in chart.remarks.items():
        axes.text(0.5, row, remark, small, ha="center", va="center", transform=axes.get_yaxis_transform())
    _axis(axes, "x", chart.x, size)
    _axis(axes, "y", chart.y, size)
    if chart.right:
        _axis(twin := axes.twinx(), "y", chart.right, size)
        twin.spines[:].set_visible(False)
    axes.spines[["top", "right"]].set_visible(False)
    if any(layer.name for layer in chart.layers):
        axes.legend(
            ncols=abreast, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False, fontsize=size, borderaxespad=0
        )


def _axis(axes: Axes, side: str, axis: Axis, size: float) -> None:
    own = axes.xaxis if side == "x" else axes.yaxis
    own.set_ticks([place for place, _ in axis.ticks], [textwrap.fill(text, 22) for _, text in axis.ticks])
    own.set_tick_params(labelsize=size)
    own.set_label_text(axis.title, size=size)
    axes.set(**{f"{side}lim": (axis.start, axis.end)})
