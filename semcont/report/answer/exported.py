"""An answer's figure, table and methods."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING

from semcont.core.drawing import unpacked
from semcont.questions.choose import words
from semcont.questions.choose.record import Answer, Finding, Panel
from semcont.report import drawings, style
from semcont.report.answer import ranking
from semcont.report.answer.methods import methods
from semcont.report.charts.merits import merits
from semcont.report.exports import Exports, exports
from semcont.report.strips import scale_of
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.report.view import USUAL, on_colours
from semcont.verdict.merit import Mean

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_MOST_SENTENCES = 5  # rows of them


def exported(answer: Answer) -> Exports:
    return exports(lambda: figure(answer), lambda: table(answer), lambda: methods(answer))


def _merit(one: Finding) -> Mean | None:
    return Mean(one.merit, *one.merit_interval) if one.merit is not None and one.merit_interval else None


def table(answer: Answer) -> Table:
    def row(name: str, one: Finding) -> list[Cell]:
        merit = [f"{value:z.2f}" for value in _merit(one) or ()] or [DASH] * 3
        counts = one.marked, *one.tests.get("continuous", (0, 0))
        cost = DASH if one.seconds_per_input is None else f"{one.seconds_per_input:.3f}"
        status = "chosen" if name == answer.use else ranking.status(answer, name)[1]
        return [
            Cell(one.title, "best" if name == answer.use else ""),
            *map(Cell, (status, *merit, *map(str, counts), cost)),
        ]

    ranked = ranking.ranked(answer)
    notes = [
        "Low and High bound the merit's 90% interval. Series counts those that could tell whether a map is steady.",
        "Seconds are for one map.",
        *([] if answer.impostors is None else [f"A map that ignores the model gets {answer.impostors:.2f}."]),
        *(f"{one.title} ran{words.with_settings(one.settings)}." for one in ranked.values() if one.settings),
    ]
    columns = headings("Merit", "Low", "High", "Marks", "Steady", "Series", "Seconds")
    return Table("Ranking", ["Explainer", "Verdict"], columns, [row(*one) for one in ranked.items()], notes)


def figure(answer: Answer) -> Figure:
    """A row for each explainer: its merit and, beside that, its maps. Those of sentences go below."""
    from semcont.report import plates  # matplotlib's figures take a while to load
    from semcont.report.charts import in_figure

    plate, ranked = plates.Plate(), ranking.ranked(answer)
    chart = merits({name: (_merit(one), one.trusted) for name, one in ranked.items()}, answer.impostors, answer.use)
    panels = {
        name: {place: one.map for place, one in enumerate(answer.exhibits.marked.get(name, [])) if one.map}
        for name in ranked
    }
    inputs = dict(sorted({place: one for row in panels.values() for place, one in row.items()}.items()))
    first = next((unpacked(vars(one)) for one in inputs.values()), None)
    plate.words("How true each explainer's maps are to the model", is_heading=True)
    if first is None or first.is_wide:
        plate.chart(chart, 0.24 * max(2, len(ranked)))
    if first is None:
        return plate.figure()
    tall = plates.tallness(first)
    if first.is_wide:
        inputs, panels = dict(list(inputs.items())[:2]), dict(list(panels.items())[:_MOST_SENTENCES])
        left, side, names = (
            plates.LEFT,
            (plates.WIDTH - plates.LEFT - plates.RIGHT) / 2,
            ["Input", *map(style.title, panels)],
        )
    else:
        left, side, names = 4.3, min(2.05 / len(inputs), 0.62 / tall), [""] * (1 + len(panels))
    plate.top += 2.3 * plates.LINE
    axes = plate.axes((1 + len(panels)) * side * tall, left, len(inputs) * side)
    _maps(axes, inputs, panels, tall)
    heads = [
        textwrap.fill(one.caption, max(8, int(17 * side)), max_lines=2, placeholder="\u2026") for one in inputs.values()
    ]
    plates.grid(axes, heads, names, 0.85 * plates.SIZE)
    plate.top += side * tall
    if not first.is_wide:
        in_figure.draw(plate.axes(len(panels) * side * tall, width=2.5), chart, plates.SIZE, abreast=2)
    plate.top += len(panels) * side * tall + (0.1 if first.is_wide else 0.5)
    plate.words(on_colours(False, False))
    return plate.figure()


def _maps(axes: Axes, inputs: Mapping[int, Panel], panels: Mapping[str, Mapping[int, Panel]], tall: float) -> None:
    """Both are keyed by the input's number."""
    from semcont.report import plates

    for column, panel in enumerate(inputs.values()):
        plates.place(axes, drawings.image(unpacked(vars(panel))), column, 0)
    for row, (name, own) in enumerate(panels.items(), 1):
        if maps := {column: unpacked(vars(own[place])) for column, place in enumerate(inputs) if place in own}:
            scale = scale_of(name, maps.values())
            for column, seen in maps.items():
                plates.place_map(axes, seen, scale, column, row, USUAL, plates.SIZE)
            plates.colour_bar(axes, scale, len(inputs), row, tall, False, plates.SIZE)
