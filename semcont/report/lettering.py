"""A sentence as a picture, for slides and animations. matplotlib sets the words, since it can mix fonts in one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import regex
from bidi import get_base_level, get_display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform
from PIL import Image

from semcont.core.drawing import Word
from semcont.report.direction import undirected
from semcont.report.fonts import families

WIDTH, HEIGHT = 520, 150
_SIZES = (24, 19, 15, 12)  # of the letters, in pixels. The largest that fits is taken
_LINE = 1.45
_MAX_PIECES = 239  # on a line: there is a mark for each
# Variation selectors. Each takes the direction of the character before it, so it moves with that character.
_MARKS = [chr(0xE0100 + number) for number in range(_MAX_PIECES + 1)]
_RIGHT_TO_LEFT_MARK = "\u200f"


class _Piece(NamedTuple):
    """A word, or one sign between words."""

    text: Text
    width: float
    word: int | None  # its number, if it is a word


def _lines(figure: Figure, words: Sequence[Word], size: int) -> list[list[_Piece]]:
    def piece(letters: str, number: int | None = None) -> _Piece:
        letters = regex.sub(r"\s", " ", letters)
        style: dict[str, Any] = {"size": size, "family": families(letters), "parse_math": False, "va": "baseline"}
        text = Text(0, 0, letters, figure=figure, transform=IdentityTransform(), **style)
        return _Piece(text, text.get_window_extent().width or 0.32 * size * len(letters), number)

    def signs(letters: str) -> list[_Piece]:
        return list(map(piece, regex.findall(r"\X", undirected(letters))[:_MAX_PIECES]))

    lines: list[list[_Piece]] = [[]]
    for number, word in enumerate(words):
        letters = undirected(word.word)
        pieces = [*signs(word.before), *([piece(letters, number)] if letters else []), *signs(word.after)]
        if lines[-1] and sum(one.width for one in (*lines[-1], *pieces)) > WIDTH - 8:
            lines.append([])
        lines[-1] += pieces
        if len(lines) * size * _LINE > HEIGHT + size * _LINE:
            break
    return lines


def display_order(pieces: Sequence[str], is_rtl: bool) -> list[tuple[int, bool]]:
    """From left to right, each piece's number and whether it runs from right to left, by Unicode's algorithm.

    The library reorders only strings. So each piece becomes one character, its own mark and a common mark.
    """
    *marks, common = _MARKS
    marks = marks[: len(pieces)]
    firsts = (next(filter(str.isalpha, piece), piece[0]) for piece in pieces)
    marked = "".join(first + mark + common for first, mark in zip(firsts, marks, strict=False))
    shown = get_display(marked, base_dir="R" if is_rtl else "L")
    order = sorted(range(len(marks)), key=lambda number: shown.find(marks[number]))
    return [(number, common + marks[number] in shown) for number in order]


def lettered(words: Sequence[Word], paints: Sequence[tuple[str, str] | None]) -> Image.Image:
    """`paints` are each word's background and ink. Edits are underlined, and a removed word is struck out."""
    canvas = FigureCanvasAgg(figure := Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72, facecolor="#f6f7f9"))

    def box(x: float, y: float, width: float, height: float, colour: str) -> None:
        figure.add_artist(Rectangle((x, y), width, height, color=colour, transform=IdentityTransform()))

    is_rtl = get_base_level("".join(word.word for word in words) + " ") == 1
    for size in _SIZES:
        lines, fitting = _lines(figure, words, size), int(HEIGHT / size / _LINE)
        if len(lines) <= fitting:
            break
    else:
        lines = lines[: fitting - 1]
        figure.text(0.01, 0.03, "\u2026 the report has the whole text", size=size, style="italic")
    for row, line in enumerate(lines, 1):
        x, y = WIDTH - 4 - sum(one.width for one in line) if is_rtl else 4, HEIGHT - (row - 0.25) * size * _LINE
        for place, runs_rtl in display_order([one.text.get_text() for one in line], is_rtl):
            text, width, number = line[place]
            if runs_rtl and number is None:  # so that matplotlib mirrors a bracket
                text.set_text(_RIGHT_TO_LEFT_MARK + text.get_text())
            background, ink = (None if number is None else paints[number]) or ("none", "black")
            box(x - 1, y - 0.3 * size, width + 2, 1.25 * size, background)
            if number is not None and (edit := words[number].edit):
                box(x, y + (0.3 if edit == "removed" else -0.22) * size, width, 1.5, ink)
            figure.add_artist(text).set(x=x, y=y, color=ink)
            x += width
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
