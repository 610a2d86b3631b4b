"""A comparison's figure, for a paper: the most changed inputs, before and after."""

import textwrap
from statistics import median

from matplotlib.figure import Figure
from PIL import Image

from semcont.core.drawing import unpacked
from semcont.questions.compare.record import Change, Comparison, Reading, Side
from semcont.report import drawings
from semcont.report.comparison import words
from semcont.report.comparison.cards import is_wide, look
from semcont.report.gallery.figure import add_colour_bar
from semcont.report.gallery.overlays import marked, scale_of
from semcont.report.style import colour

_MOST = 6
_WIDTH = 7.2  # inches: two columns of a journal
_PIXELS = 400  # across, so that a mark's words are sharp


def figure(comparison: Comparison) -> Figure:
    shown = _shown(comparison)
    if not shown:
        return _merits(comparison)
    images = [[_image(comparison.before, one.before), _image(comparison.after, one.after)] for one in shown]
    # Sentences need the width, so their pairs lie side by side, and those of pictures one above the other.
    is_broad = is_wide(comparison)
    rows, columns = (len(shown), 2) if is_broad else (2, len(shown))
    width = _WIDTH if is_broad else min(_WIDTH, 1.4 + 1.4 * columns)
    aspect = min(1.5, median(image.height / image.width for pair in images for image in pair))
    drawn = Figure(figsize=(width, rows * (aspect * width / columns + 0.32) + 0.65), dpi=300, layout="constrained")
    grid, letters = drawn.subplots(rows, columns, squeeze=False), round(17 * width / columns)
    for change, pair, places in zip(shown, images, grid if is_broad else grid.T, strict=True):
        for when, one, image, axes in zip(
            ("Before", "After"), (change.before, change.after), pair, places, strict=True
        ):
            axes.imshow(image)
            axes.set_axis_off()
            axes.set_title(_caption(comparison, change, one, when, letters), size=6.5, pad=2)
    for is_signed in sorted({one.is_signed for change in shown for one in (change.before, change.after)}):
        titles = {
            side.explainers.get(str(one.explainer), str(one.explainer))
            for change in shown
            for side, one in ((comparison.before, change.before), (comparison.after, change.after))
            if one.is_signed == is_signed
        }
        add_colour_bar(drawn, list(grid.flat), is_signed, titles)
    return drawn


def _shown(comparison: Comparison) -> list[Change]:
    """Both kinds of change get room."""
    drawn = [one for one in comparison.changes if one.before.panel and one.after.panel]
    maps = [one for one in drawn if one.changed == "map"][: _MOST // 2]
    predictions = [one for one in drawn if one.prediction_changed][: _MOST - len(maps)]
    return [*predictions, *(one for one in drawn if not one.prediction_changed)][:_MOST]


def _image(side: Side, one: Reading) -> Image.Image:
    assert one.panel
    drawing, how = unpacked(vars(one.panel)), look(side, one)
    image = drawings.image(drawing, scale_of(how.span, how.is_signed))
    gain = max(1, _PIXELS / max(image.size))
    return marked(image.resize((round(gain * image.width), round(gain * image.height))), how, drawing.is_wide)


def _caption(comparison: Comparison, change: Change, one: Reading, when: str, letters: int) -> str:
    def short(text: str) -> str:
        return text if len(text) <= letters else f"{text[: letters - 1]}\u2026"

    lines = [when if one.score is None else f"{when}, {comparison.terms.text(one.score)}", one.label or ""]
    lines += [f"likeness {change.likeness:z.2f}"] if one is change.after and change.likeness is not None else []
    lines += [f"map for {one.explained}"] if one.explained != one.label else []
    whole = "; ".join(filter(None, lines))
    return whole if is_wide(comparison) and len(whole) <= letters else "\n".join(map(short, filter(None, lines)))


def _merits(comparison: Comparison) -> Figure:
    """Where the records hold no maps."""
    found = comparison.explainers
    drawn = Figure(figsize=(_WIDTH * 0.7, 1.5 + 0.45 * len(found)), dpi=300, layout="constrained")
    axes = drawn.subplots()
    for row, (name, standing) in enumerate(found.items()):
        for shift, face, overall in ((-0.14, "white", standing.before), (0.14, colour(name), standing.after)):
            if overall and (merit := overall.merit):
                axes.plot([merit.low, merit.high], [row + shift] * 2, color=colour(name))
                axes.plot(merit.value, row + shift, "o", color=colour(name), markerfacecolor=face)
    axes.set_yticks(range(len(found)), [one.title for one in found.values()], size=8)
    axes.set_ylim(max(1, len(found)) - 0.5, -0.5)
    axes.tick_params(labelsize=8)
    axes.set_xlabel("Merit, with its interval: before (open) and after (filled)", size=8)
    axes.set_title(textwrap.fill(words.headline(comparison), 60), size=8)
    return drawn
