"""A chart as HTML that needs no script and fits any width.

Words are HTML, so they keep their size and the theme's colour. Each layer is an SVG image, since Streamlit removes
inline SVG.
"""

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from semcont.report import style
from semcont.report.charts.chart import Chart, Layer, Stroke
from semcont.report.templating import render

_DASHES = {"solid": "none", "dot": "2 4", "dash": "8 5"}
_SHAPES = {  # about 2 wide
    "circle": '<circle r="1"/>',
    "square": '<path d="M-.9-.9H.9V.9H-.9z"/>',
    "diamond": '<path d="M0-1.2 1.2 0 0 1.2-1.2 0z"/>',
    "triangle-up": '<path d="M0-1.2 1.2.9H-1.2z"/>',
    "triangle-down": '<path d="M0 1.2 1.2-.9H-1.2z"/>',
    "x": '<path d="M-1-1 1 1M1-1-1 1" stroke="currentColor" stroke-width=".8"/>',
    "star": '<path d="M0-1.4.8 1.2-1.3-.4H1.3L-.8 1.2z"/>',
    style.JUMP: '<path d="M-1-1 1 1M1-1-1 1" stroke="currentColor" stroke-width=".55"/>',
    style.EXCUSED: '<circle r="1" fill="none" stroke="currentColor" stroke-width=".3"/>',
}
_MOST_COLUMNS = 101  # that the pointer can read


class _Hint(NamedTuple):
    left: float  # shares of the plot
    says: str
    width: float = 0  # of a column
    top: float = 0  # of a point


def html(chart: Chart) -> Markup:
    layers = [(layer, _picture(chart, layer), _sample(layer)) for layer in chart.layers]
    hints = list(_columns(chart) if chart.is_along else _points(chart))
    return render("chart.html", chart=chart, layers=layers, hints=hints)


def abreast(charts: Sequence[Chart]) -> Markup:
    return Markup('<div class="charts">{}</div>').format(Markup().join(map(html, charts)))


def _picture(chart: Chart, layer: Layer) -> str:
    def percent(x: float, y: float) -> tuple[float, float]:
        return round(100 * chart.x.share(x), 2), round(100 - 100 * chart.y.share(y), 2)

    parts = []
    if layer.floor:
        top, zero = percent(0, layer.floor)[1], percent(0, 0)[1]
        parts.append(f'<rect y="{top}%" width="100%" height="{zero - top:.2f}%" opacity=".07"/>')
        parts.append(f'<line y1="{top}%" y2="{top}%" x2="100%" stroke="currentColor" stroke-dasharray="2 3"/>')
    for number, stroke in enumerate(layer.strokes):
        parts.append(_stroke(stroke, list(map(percent, stroke.x, stroke.y)), number))
    return _image(layer.colour, "".join(parts))


def _sample(layer: Layer) -> str:
    """For the legend."""
    if not (layer.name and layer.strokes):
        return ""
    return _image(layer.colour, _stroke(layer.strokes[0], [(-50, 50), (50, 50), (150, 50)], 0))


def _stroke(stroke: Stroke, points: Sequence[tuple[float, float]], number: int) -> str:
    svg = ""
    if stroke.dash:
        # Only this inner picture is stretched, so that marks stay round.
        svg += (
            '<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline fill="none" stroke="currentColor" '
            f'vector-effect="non-scaling-stroke" stroke-linejoin="round" stroke-width="{stroke.width}" '
            f'stroke-dasharray="{_DASHES[stroke.dash]}" opacity="{stroke.opacity}" '
            f'points="{" ".join(f"{x:g},{y:g}" for x, y in points)}"/></svg>'
        )
    if stroke.symbol:
        shape = _SHAPES[stroke.symbol]
        svg += f'<defs><g id="m{number}" transform="scale({stroke.size / 2})" opacity="{stroke.opacity}">{shape}</g>'
        svg += "</defs>" + "".join(f'<use href="#m{number}" x="{x:g}%" y="{y:g}%"/>' for x, y in points)
    return svg


def _image(colour: str, content: str) -> str:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" color="{colour}" fill="{colour}">{content}</svg>'
    return "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()


def _said(chart: Chart) -> Iterator[tuple[Layer, float, float, str]]:
    for layer in chart.layers:
        for stroke in layer.strokes:
            yield from ((layer, *point) for point in zip(stroke.x, stroke.y, stroke.says, strict=False))


def _points(chart: Chart) -> Iterator[_Hint]:
    return (_Hint(chart.x.share(x), says, top=1 - chart.y.share(y)) for _, x, y, says in _said(chart))


def _columns(chart: Chart) -> Iterator[_Hint]:
    lines = defaultdict(list)
    for layer, x, _, says in _said(chart):
        lines[x].append(f"{layer.name}: {says}")
    thetas = sorted(lines, key=chart.x.share)[:: len(lines) // (_MOST_COLUMNS + 1) + 1]
    middles = np.array(list(map(chart.x.share, thetas)))
    edges = [0, *(middles[1:] + middles[:-1]) / 2, 1]
    for theta, left, right in zip(thetas, edges, edges[1:], strict=False):
        yield _Hint(left, "\n".join([f"\u03b8 = {theta:.4g}", *lines[theta]]), right - left)
