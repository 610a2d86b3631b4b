"""A sentence as a picture, for slides and animations. matplotlib sets the words, since it can mix fonts in one."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np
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
_MIRRORED = str.maketrans("()[]<>", ")(][><")


class _Set(NamedTuple):
    text: Text
    width: float
    word: int | None  # its number; None for what stands between words
    is_backwards: bool | None  # None where it has no direction of its own


def _direction(text: str) -> bool | None:
    return next((kind != "L" for kind in map(bidirectional, text) if kind in ("L", "R", "AL")), None)


def _lines(figure: Figure, words: Sequence[Word], size: int, is_backwards: bool) -> list[list[_Set]]:
    lines: list[list[_Set]] = [[]]
    for number, word in enumerate(words):
        parts = []
        for letters, own in ((word.before, None), (word.word, number), (word.after, None)):
            letters = "".join(" " if one.isspace() else one for one in undirected(letters))
            if own is None and is_backwards:
                letters = letters[::-1].translate(_MIRRORED)
            if letters:
                text = Text(
                    0,
                    0,
                    letters,
                    size=size,
                    family=families(letters),
                    parse_math=False,
                    va="baseline",
                    figure=figure,
                    transform=IdentityTransform(),
                )
                parts.append(
                    _Set(text, text.get_window_extent().width or 0.32 * size * len(letters), own, _direction(letters))
                )
        if lines[-1] and sum(one.width for one in (*lines[-1], *parts)) > WIDTH - 8:
            lines.append([])
        lines[-1] += parts
        if len(lines) * size * _LINE > HEIGHT + size * _LINE:
            break
    return lines


def _left_to_right(line: list[_Set], is_backwards: bool) -> list[_Set]:
    """A run of words against the sentence's direction is turned round, with the signs inside it."""
    strong = [(place, one.is_backwards) for place, one in enumerate(line) if one.is_backwards is not None]
    line = list(line)
    for direction, run in groupby(strong, lambda one: one[1]):
        if direction != is_backwards:
            places = [place for place, _ in run]
            line[places[0] : places[-1] + 1] = line[places[0] : places[-1] + 1][::-1]
    return line[::-1] if is_backwards else line


def lettered(words: Sequence[Word], paints: Sequence[tuple[str, str] | None]) -> Image.Image:
    """`paints` are each word's ground and ink. Edits are underlined, and a removed word is struck out."""
    canvas = FigureCanvasAgg(figure := Figure(figsize=(WIDTH / 72, HEIGHT / 72), dpi=72, facecolor="#f6f7f9"))
    is_backwards = bool(_direction("".join(word.word for word in words)))
    for size in _SIZES:
        lines, fitting = _lines(figure, words, size, is_backwards), int(HEIGHT / size / _LINE)
        if len(lines) <= fitting:
            break
    else:
        lines = lines[: fitting - 1]
        figure.text(0.01, 0.03, "\u2026 the report has the whole text", size=size, style="italic")
    for row, line in enumerate(lines, 1):
        x, y = WIDTH - 4 - sum(one.width for one in line) if is_backwards else 4, HEIGHT - (row - 0.25) * size * _LINE
        for text, width, number, _ in _left_to_right(line, is_backwards):
            ground, ink = (None if number is None else paints[number]) or ("none", "black")
            figure.add_artist(
                Rectangle((x - 1, y - 0.3 * size), width + 2, 1.25 * size, color=ground, transform=IdentityTransform())
            )
            if number is not None and (edit := words[number].edit):
                figure.add_artist(
                    Rectangle(
                        (x, y + (0.3 if edit == "removed" else -0.22) * size),
                        width,
                        1.5,
                        color=ink,
                        transform=IdentityTransform(),
                    )
                )
            figure.add_artist(text).set(x=x, y=y, color=ink)
            x += width
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
