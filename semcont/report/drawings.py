"""Turning a `Drawing` into HTML or an image. Only this file asks which kind it is."""

from dataclasses import replace

import numpy as np
from markupsafe import Markup
from matplotlib.colors import to_hex
from PIL import Image

from semcont.core.drawing import Drawing, Picture, WordRow
from semcont.core.plots import Bars, Lines
from semcont.report import plotted
from semcont.report.pictures import ColourScale, data_url, overlay, picture, with_outline
from semcont.report.templating import part
from semcont.verdict.distances import is_flat

OPACITY = 0.7
_DIMMED = 0.4  # the brightness of what the model does not see
_SMALL, _FEW_WORDS, _FEW_BARS = 128, 14, 3  # pixels, words and bars
_LUMA = np.array([0.299, 0.587, 0.114])


def _paints(sentence: WordRow, scale: ColourScale | None, opacity: float) -> list[tuple[str, str] | None]:
    """Each word's background colour, and a text colour that can be read on it."""
    if sentence.values is None or scale is None or is_flat(sentence.values):
        return [None] * len(sentence.words)
    grounds = 1 - opacity + opacity * scale.colours(scale.shares(sentence.values))
    return [
        None if word.edit == "removed" else (to_hex(ground), "#000" if ground @ _LUMA > 0.45 else "#fff")
        for word, ground in zip(sentence.words, grounds, strict=True)
    ]


def image(seen: Drawing, scale: ColourScale | None = None, opacity: float = OPACITY) -> Image.Image:
    if isinstance(seen, WordRow):
        from semcont.report.lettering import lettered  # matplotlib's figures take a while to load

        return lettered(seen.words, _paints(seen, scale, opacity))
    if isinstance(seen, Lines):
        return plotted.lines_image(seen, scale, opacity)
    if isinstance(seen, Bars):
        return plotted.bars_image(seen, scale)
    drawn = _painted(seen, scale, opacity)
    return drawn if seen.outline is None else with_outline(drawn, seen.outline)


def _painted(seen: Picture, scale: ColourScale | None, opacity: float) -> Image.Image:
    if seen.values is None or scale is None:
        return picture(seen.pixels)
    drawn = overlay(seen.pixels, seen.values, scale, opacity)
    if seen.seen is None:
        return drawn
    dimmed = picture(seen.pixels).convert("L").point(lambda grey: _DIMMED * grey).convert("RGB")
    dimmed.paste(drawn.crop(seen.seen), seen.seen)
    return dimmed


def html(seen: Drawing, alt: str, scale: ColourScale | None = None, opacity: float = OPACITY) -> Markup:
    """Without a scale, the frame alone."""
    values = None if scale is None else seen.values
    if isinstance(seen, WordRow):
        weights = [None] * len(seen.words) if values is None else values.tolist()
        return part("sentence", list(zip(seen.words, _paints(seen, scale, opacity), weights, strict=True)), alt)
    if isinstance(seen, Lines):
        return plotted.lines_html(seen, alt, scale, opacity)
    if isinstance(seen, Bars):
        return plotted.bars_html(seen, alt, scale)
    ends = (
        None
        if values is None
        else "Values from {} to {}".format(*ColourScale(values.min(), values.max(), False).ends())
    )
    return part("picture", data_url(image(seen, scale, opacity)), alt, ends)


def small(seen: Drawing) -> Markup:
    """For a tile. Of a long text, the words around its first edit."""
    if isinstance(seen, Lines):
        return html(Lines(seen.heights[:, :1], None, [""], [""], ()), "")
    if isinstance(seen, Bars):
        return html(Bars([seen.bars[at] for at in replace(seen, values=None).weightiest(0, _FEW_BARS)]), "")
    if not isinstance(seen, WordRow):
        return part("picture", data_url(image(seen), _SMALL, "jpeg"), "", None)
    edited = next((at for at, word in enumerate(seen.words) if word.edit), 0)
    start = max(0, min(edited - 3, len(seen.words) - _FEW_WORDS))
    return html(WordRow(seen.words[start : start + _FEW_WORDS]), "")
