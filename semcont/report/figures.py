"""Pictures to take away: the three panels as a slide, and the series as an animation."""

import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure, SubFigure
from matplotlib.table import Table
from matplotlib.text import Text
from PIL import Image

from semcont.core.trace import Trace
from semcont.metrics.continuity import Continuity
from semcont.metrics.distances import is_flat
from semcont.modalities.image import bands
from semcont.report import style, summary, tables, verdicts
from semcont.report.fonts import families
from semcont.report.lines import lines
from semcont.report.pictures import Scale, overlay, picture
from semcont.report.strips import spread
from semcont.report.tabular import DASH


def _rows(trace: Trace, shown: list[int], opacity: float, shared: bool) -> dict[str, list[Image.Image]]:
    frames = bands.shown(trace.frames, trace.request.settings)
    rows = {"Input": [picture(frames[index]) for index in shown]}
    for name, maps in trace.maps.items():
        whole = Scale.of(name, maps)
        rows[style.title(name)] = [overlay(frames[i], maps[i], whole.for_map(maps[i], shared), opacity) for i in shown]
    return rows


def slide(
    trace: Trace, scores: Continuity, kind: str, *, distance: str, driver: str, opacity: float, shared: bool
) -> bytes:
    """16:9, as "png" or "pdf"."""
    figure = Figure(figsize=(16, 9), dpi=120, layout="constrained")
    figure.suptitle(
        f"{summary.headline(trace.request)}. {summary.prediction(trace)}\n{textwrap.fill(scores.answer.sentence, 150)}",
        size=15,
    )
    top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(1.25, 1))[:, 0]
    _strips(top, trace, scores, opacity, shared)
    left, right = bottom.subplots(1, 2)
    _plot(left, trace, scores, distance)
    _table(right, scores, driver)
    _as_typed(figure)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind)
    return buffer.getvalue()


def _as_typed(figure: Figure) -> None:
    """Any text may hold a user's label: in any script, and with dollar signs that are no formula."""
    texts = figure.findobj(Text)
    for table in figure.findobj(Table):
        texts += [cell.get_text() for cell in table.get_celld().values()]
    for text in texts:
        text.set(family=families(text.get_text()), parse_math=False)


def _strips(figure: SubFigure, trace: Trace, scores: Continuity, opacity: float, shared: bool) -> None:
    shown = spread(len(trace.frames), 11)
    rows = _rows(trace, shown, opacity, shared)
    height, width = trace.frames.shape[1:3]
    axes = figure.subplots()
    for row, images in enumerate(rows.values()):
        for column, image in enumerate(images):
            axes.imshow(image, extent=(column - 0.48, column + 0.48, row + 0.48, row - 0.48))
    heads = [f"{trace.thetas[i]:.4g}\n{style.output(trace.outputs[i], trace.of_values)}" for i in shown]
    axes.set(xlim=(-0.5, len(shown) - 0.5), ylim=(len(rows) - 0.5, -0.5), aspect=height / width, frame_on=False)
    axes.set_xticks(range(len(shown)), heads)
    axes.set_yticks(range(len(rows)), list(rows), size=13)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.text(-0.55, -0.6, f"\u03b8\n{trace.terms.output}", ha="right", va="bottom")
    axes.text(len(shown) + 0.5, 0, textwrap.fill(scores.model.sentence, 52), va="center")
    for row, (name, maps) in enumerate(trace.maps.items(), 1):
        scale = Scale.of(name, maps)
        bar = axes.inset_axes((len(shown) - 0.4, row - 0.35, 0.08, 0.7), transform=axes.transData)
        figure.colorbar(ScalarMappable(cmap=scale.colormap), cax=bar).set_ticks([0, 1], labels=scale.legend(shared))
        verdict = scores.verdicts[name]
        axes.text(len(shown) + 0.5, row - 0.22, verdicts.standing(verdict), weight="bold", size=11)
        axes.text(len(shown) + 0.5, row - 0.14, textwrap.fill(verdict.sentence, 64, max_lines=4), va="top", size=9)
        for column, index in enumerate(shown):
            if is_flat(maps[index]):
                axes.text(column, row + 0.4, "flat", ha="center", backgroundcolor="white", size=8)


def _plot(axes: Axes, trace: Trace, scores: Continuity, distance: str) -> None:
    for line in lines(trace, scores, distance):
        dash = {"solid": "-", "dot": ":", "dash": "--"}[line.dash]
        axes.plot(
            trace.thetas, line.scaled, dash, color=line.colour, lw=2.5 if line.explainer else 1.4, label=line.name
        )
        axes.plot(line.jumps, line.heights(trace.thetas), "x", color=line.colour, ms=11, mew=3)
        if line.noise:
            axes.axhspan(0, line.noise / line.top, color=line.colour, alpha=0.07, lw=0)
            axes.axhline(line.noise / line.top, color=line.colour, lw=0.8, ls=":")
    if any(scores.noise.values()):
        axes.text(0.5, 0.01, "shaded: noise floors", color=style.NEUTRAL, ha="center", transform=axes.transAxes)
    if scores.used.any() and not scores.used[-1]:
        axes.axvspan(
            trace.thetas[scores.used][-1], trace.thetas[-1], color=style.NEUTRAL, alpha=0.13, label="not scored"
        )
    axes.set_xlabel(trace.axis)
    axes.set_ylabel(f"{style.ALL_DISTANCES[distance]} from the reference, scaled")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def _table(axes: Axes, scores: Continuity, driver: str) -> None:
    head, *rows = tables.for_print(scores, driver).grid()
    table = axes.table(
        [[cell.text for cell in row] for row in rows],
        colLabels=[cell.text for cell in head],
        bbox=(0, 0.15, 1, 0.85),  # type: ignore[arg-type]
        cellLoc="center",
        edges="horizontal",
    )
    table.auto_set_font_size(False)
    table.set_fontsize(min(12, 72 / len(head)))
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells):
            if cell.kind == "best":
                table[row, column].set_text_props(weight="bold", color="#0B5FA5")
    notes = " ".join([f"Bold: best in its row. {DASH}: p \u2265 0.05.", *tables.notes(scores, driver)])
    axes.text(0, 0.12, textwrap.fill(notes, 105), va="top", transform=axes.transAxes)
    axes.set_title(f"Correlation with {scores.terms.drivers[driver]}")
    axes.set_axis_off()


def animation(trace: Trace, *, opacity: float, shared: bool) -> bytes:
    shown = spread(len(trace.frames), 101)
    rows = _rows(trace, shown, opacity, shared)
    side, gap = 200, 8
    aspect = min(2, trace.frames.shape[1] / trace.frames.shape[2])
    size = side, max(1, round(side * aspect))
    width, height = max(2, len(rows)) * (side + gap) + gap, size[1] + 64
    lefts = [gap + column * (side + gap) for column in range(len(rows))]
    # matplotlib sets the words, since Pillow cannot mix fonts in a line. At 72 dpi a point is a pixel.
    canvas = FigureCanvasAgg(Figure(figsize=(width / 72, height / 72), dpi=72))
    for left, title in zip(lefts, rows, strict=True):
        canvas.figure.text(left / width, 1 - 21 / height, title, size=16)
    caption = canvas.figure.text(gap / width, 11 / height, "", size=16)
    pages = []
    for place, index in enumerate(shown):
        output = style.output(trace.outputs[index], trace.of_values)
        caption.set_text(f"{trace.axis}: {trace.thetas[index]:.4g}     {trace.label(trace.target)}: {output}")
        _as_typed(canvas.figure)
        canvas.draw()
        page = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        for left, images in zip(lefts, rows.values(), strict=True):
            page.paste(images[place].resize(size), (left, 30))
        pages.append(page)
    buffer = io.BytesIO()
    pages[0].save(buffer, "GIF", save_all=True, append_images=pages[1:], duration=max(60, 4000 // len(pages)), loop=0)
    return buffer.getvalue()
