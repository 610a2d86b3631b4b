"""Pictures to take away: the three panels as a slide, and the series as an animation."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, SubFigure
from PIL import Image

from semcont.core.picking import spread
from semcont.core.trace import Trace
from semcont.report import drawings, plates, style, summary, tables, verdicts
from semcont.report.charts import in_figure
from semcont.report.exports import as_file
from semcont.report.fonts import as_typed
from semcont.report.pictures import ColourScale
from semcont.report.plot import relational_plot
from semcont.report.strips import excerpt_that_fits
from semcont.report.view import View
from semcont.verdict.continuity import Continuity

_WIDE = 215  # characters of small print across a slide
_WIDEST = 2.25  # times their height, for strips that leave room beside them


def _rows(trace: Trace, shown: list[int], view: View) -> dict[str, list[Image.Image]]:
    trace = view.shown(trace)
    rows = {"Input": [drawings.image(trace.drawing_of(index)) for index in shown]}
    for name, maps in trace.maps.items():
        whole = ColourScale.of(name, maps)
        rows[style.title(name)] = [
            drawings.image(trace.drawing_of(i, maps[i]), whole.for_map(maps[i], view.shared), view.opacity)
            for i in shown
        ]
    return rows


def slide(trace: Trace, scores: Continuity, kind: str, view: View) -> bytes:
    """16:9, as "png" or "pdf"."""
    return as_file(drawn_slide(trace, scores, view), kind)


def drawn_slide(trace: Trace, scores: Continuity, view: View) -> Figure:
    figure = Figure(figsize=(16, 9), dpi=120, layout="constrained")
    heading = textwrap.fill(f"{summary.headline(trace.request)}. {summary.prediction(trace)}", 150)
    figure.suptitle(f"{heading}\n{textwrap.fill(scores.answer.sentence, 150)}", size=14)
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(1.35, 1))[:, 0]
    _strips(top, trace, scores, view)
    left, right = bottom.subplots(1, 2)
    in_figure.draw(left, relational_plot(trace, scores, view), 10)
    notes = _table(right, scores, view)
    cautions = [
        *view.caveats(trace),
        *trace.failures.values(),
        *trace.warnings,
        trace.first_drawing.axes_note,
        view.on_colours(trace),
        *notes,
    ]
    figure.supxlabel(textwrap.fill(" ".join(cautions), _WIDE), size=9, x=0.01, ha="left")
    as_typed(figure)
    return figure


def _strips(figure: SubFigure, trace: Trace, scores: Continuity, view: View) -> None:
    shown, tall = excerpt_that_fits(trace, scores, view, 11), plates.tallness(trace.first_drawing)
    plates.strips(axes := figure.subplots(), shown, view, 11)
    # Where the strips would fill the slide's width, the verdicts' room is made part of the axes.
    columns = len(shown.frames)
    is_wide = columns / tall > _WIDEST * (len(trace.maps) + 1)
    axes.set(xlim=(-0.5, columns * (1.6 if is_wide else 1) - 0.5), aspect=tall)
    beside = columns - 0.5 + 1.15 * min(1, tall)
    axes.text(beside, 0, textwrap.fill(view.on_the_model(scores), 52), va="center")
    for row, name in enumerate(trace.maps, 1):
        verdict = scores.verdicts[name]
        axes.text(beside, row - 0.22, verdicts.in_brief(verdict), weight="bold", size=11)
        axes.text(beside, row - 0.14, textwrap.fill(verdicts.finding(verdict), 72, max_lines=4), va="top", size=9)


def _table(axes: Axes, scores: Continuity, view: View) -> Sequence[str]:
    """Returns its notes."""
    driver = view.driver_for(scores)
    whole = tables.correlations(scores, driver, distance=view.distance)
    head, *rows = whole.grid()
    table = axes.table(
        [[cell.text for cell in row] for row in rows],
        colLabels=[cell.text for cell in head],
        bbox=(0, 0, 1, 1),  # type: ignore[arg-type]
        cellLoc="center",
        edges="horizontal",
    )
    table.auto_set_font_size(False)
    table.set_fontsize(min(11, 84 / len(head)))
    table.auto_set_column_width(range(len(head)))
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if cell.kind == "best":
                table[row, column].set_text_props(weight="bold", color="#0B5FA5")
    axes.set_title(tables.question(scores, driver))
    axes.set_axis_off()
    return whole.notes


def animation(trace: Trace, view: View) -> bytes:
    shown = spread(len(trace.frames), 101)
    rows = _rows(trace, shown, view)
    first, gap = rows["Input"][0], 8
    side = 340 if trace.first_drawing.is_wide else 200
    size = side, max(1, round(side * min(2, first.height / first.width)))
    width, height = max(2, len(rows)) * (side + gap) + gap, size[1] + 84
    lefts = [gap + column * (side + gap) for column in range(len(rows))]
    # matplotlib sets the words, since Pillow cannot mix fonts in a line. At 72 dpi a point is a pixel.
    canvas = FigureCanvasAgg(Figure(figsize=(width / 72, height / 72), dpi=72))
    for left, title in zip(lefts, rows, strict=True):
        canvas.figure.text(left / width, 1 - 21 / height, title, size=16)
    caption = canvas.figure.text(gap / width, 31 / height, "", size=16)
    canvas.figure.text(gap / width, 10 / height, f"{view.on_colours(trace)} {trace.first_drawing.axes_note}", size=9)
    pages = []
    for place, index in enumerate(shown):
        output = trace.terms.text(trace.outputs[index])
        caption.set_text(f"{trace.axis}: {trace.thetas[index]:.4g}     {trace.label(trace.target)}: {output}")
        as_typed(canvas.figure)
        canvas.draw()
        page = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        for left, images in zip(lefts, rows.values(), strict=True):
            page.paste(images[place].resize(size), (left, 30))
        pages.append(page)
    # A GIF has 256 colours. Picked by how many pixels have them, they would leave out a map's small peak.
    pages = [page.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE) for page in pages]
    buffer = io.BytesIO()
    pages[0].save(buffer, "GIF", save_all=True, append_images=pages[1:], duration=max(60, 4000 // len(pages)), loop=0)
    return buffer.getvalue()
