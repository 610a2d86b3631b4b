"""Lines and bars, on a page and as a picture."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.colors import to_hex
from PIL import Image
from scipy import ndimage

from semcont.core.plots import Bar, Bars, Lines
from semcont.report.pictures import ColourScale, as_bytes, data_url
from semcont.report.templating import part
from semcont.verdict.distances import is_flat

_WIDTH, _TALLEST, _LOWEST, _ALL_ROWS = 640, 150, 28, 260  # pixels
_INK, _WASH = (0.45, 0.47, 0.5), 0.3  # a grey that shows on light and on dark; how strongly the map tints the ground
_ALL_BARS, _SOME_BARS = 14, 10  # so many are all shown, and of more only so many
_SHEET = 780  # the width of a picture, in pixels


def _row_height(lines: Lines) -> int:
    return int(np.clip(_ALL_ROWS // len(lines.names), _LOWEST, _TALLEST))


def _channel(heights: np.ndarray, colours: np.ndarray | None, tall: int, wash: np.ndarray) -> np.ndarray:
    """(tall, width, 4), from a height at each edge of a column of pixels. A dark rim shows the pale colours."""
    rows, at = np.arange(tall)[:, None] + 0.5, 6 + (tall - 12) * (1 - heights)
    top, bottom = np.minimum(at[:-1], at[1:]), np.maximum(at[:-1], at[1:])

    def stroke(reach: int) -> np.ndarray:
        high, low = ndimage.minimum_filter1d(top, reach), ndimage.maximum_filter1d(bottom, reach)
        return (np.minimum(rows - high, low - rows) + reach / 2 + 0.5).clip(0, 1)[..., None]

    if colours is None:
        return np.dstack([np.broadcast_to(_INK, (tall, len(top), 3)), stroke(3)])
    rim, line = stroke(7), stroke(5)
    alpha = wash + (1 - wash) * rim
    tint = (rim - line) * np.array(_INK) * 0.6 + (line + wash * (1 - rim)) * colours
    return np.dstack([tint / np.maximum(alpha, 1e-9), alpha])


def _channels(lines: Lines, scale: ColourScale | None, opacity: float) -> list[Image.Image]:
    lines, found = lines.thinned(_WIDTH), []
    places, along = np.linspace(0, len(lines.heights) - 1, _WIDTH + 1), np.arange(len(lines.heights))
    for channel, heights in enumerate(lines.heights.T):
        colours, wash = None, np.array(_WASH * opacity)
        if scale and lines.values is not None and not is_flat(lines.values):
            shares = scale.shares(np.interp(places[:-1], along, lines.values[:, channel])).clip(0, 1)
            # No effect leaves the ground clear, on a dark page too.
            colours, wash = (
                scale.colours(shares),
                2 * wash * (np.abs(2 * shares - 1) if scale.signed else shares)[:, None],
            )
        pixels = _channel(np.interp(places, along, heights), colours, _row_height(lines), wash)
        found.append(Image.fromarray(as_bytes(pixels)))
    return found


def lines_html(lines: Lines, alt: str, scale: ColourScale | None, opacity: float) -> Markup:
    sources = [data_url(one.quantize(128), _WIDTH) for one in _channels(lines, scale, opacity)]
    return part("lines", list(zip(lines.names, lines.spans, sources, strict=True)), lines.marks, alt)


class _Drawn(NamedTuple):
    bar: Bar
    start: float = 0  # in shares of the room for bars, like `end`
    end: float = 0
    colour: str = ""
    weight: str = ""


def _bars(bars: Bars, scale: ColourScale | None) -> tuple[list[_Drawn], float, str]:
    """Those that are shown, where their zero lies, and words on the rest."""
    zero = 0.5 if scale and scale.signed else 0
    most = _ALL_BARS if len(bars.bars) <= _ALL_BARS else _SOME_BARS
    places = bars.weightiest(scale.low if scale and not scale.signed else 0, most)
    rest = f"and {len(bars.bars) - len(places)} more" if len(bars.bars) > len(places) else ""
    if scale is None or bars.values is None:
        return [_Drawn(bars.bars[at]) for at in places], zero, rest
    shares = scale.shares(bars.values).clip(0, 1) if scale.high > scale.low else np.full(len(bars.bars), zero)
    # A short bar keeps a full colour, since its length tells its size.
    colours = scale.colours(np.where(shares > 0.5, 0.85, 0.15) if scale.signed else shares)
    is_nothing = scale.signed & (np.abs(shares - zero) < 1e-5)
    weights = np.where(
        is_nothing, "0", [f"{value:{'+' * scale.signed}.{2 if scale.signed else 3}g}" for value in bars.values]
    ).tolist()
    drawn = [
        _Drawn(bars.bars[at], min(zero, shares[at]), max(zero, shares[at]), to_hex(colours[at]), weights[at])
        for at in places
    ]
    return drawn, zero, rest and f"{rest}, which weigh less"


def bars_html(bars: Bars, alt: str, scale: ColourScale | None) -> Markup:
    return part("bars", *_bars(bars, scale), alt)


class _Sheet:
    """matplotlib sets the words, since it can mix fonts. Places are in pixels from the top left."""

    def __init__(self, height: int) -> None:
        from matplotlib.backends.backend_agg import FigureCanvasAgg  # matplotlib's figures take a while to load
        from matplotlib.figure import Figure

        self._canvas = FigureCanvasAgg(Figure(figsize=(_SHEET / 72, height / 72), dpi=72))
        self.axes = self._canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, _SHEET), ylim=(height, 0), autoscale_on=False)
        self.axes.set_axis_off()

    def write(self, x: float, y: float, words: str, most: int, side: str = "right", **style: Any) -> None:
        words = words if len(words) <= most else f"{words[: most - 1]}\u2026"
        self.axes.text(x, y, words, {"size": 19} | style, ha=side, va="center")

    def image(self) -> Image.Image:
        from semcont.report.fonts import as_typed

        as_typed(self._canvas.figure)
        self._canvas.draw()
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def lines_image(lines: Lines, scale: ColourScale | None, opacity: float) -> Image.Image:
    tall, left = _row_height(lines), _SHEET - _WIDTH - 6
    sheet = _Sheet(foot := tall * len(lines.names) + 30)
    for row, (name, span) in enumerate(zip(lines.names, lines.spans, strict=True)):
        has_room = tall >= 2 * _LOWEST
        sheet.write(left - 8, (row + 0.5) * tall - 11 * has_room, name, 11)
        sheet.write(left - 8, (row + 0.5) * tall + 11, span * has_room, 18, size=13, color="0.35")
    for place, mark in enumerate(lines.marks):
        share = place / max(1, len(lines.marks) - 1)
        sheet.write(
            left + share * _WIDTH, foot - 14, mark, 23, {0.0: "left", 1.0: "right"}.get(share, "center"), size=17
        )
    image = sheet.image()
    for row, channel in enumerate(_channels(lines, scale, opacity)):
        image.paste(channel, (left, row * tall), channel)
    return image


def bars_image(bars: Bars, scale: ColourScale | None) -> Image.Image:
    (drawn, zero, rest), tall, left, room = _bars(bars, scale), 28, 400, 280
    sheet = _Sheet(tall * (len(drawn) + bool(rest)) + 8)
    for row, (bar, start, end, colour, weight) in enumerate(drawn):
        y = 4 + (row + 0.5) * tall
        sheet.write(250, y, bar.name, 23)
        sheet.write(262, y, bar.shown, 11, "left", weight="bold" if bar.is_changed else "normal")
        if colour:
            sheet.axes.barh(y, room * (end - start), 0.7 * tall, left + room * start, color=colour)
            sheet.axes.plot([left + room * zero] * 2, [y - tall / 2, y + tall / 2], color="0.4", linewidth=1)
            sheet.write(_SHEET - 4, y, weight, 9, size=16)
    sheet.write(8, 4 + (len(drawn) + 0.5) * tall, rest, 60, "left", size=16, color="0.35")
    return sheet.image()
