"""One of the paper's tables with ours beside it. `figures` are of one series, under each setting."""

from collections.abc import Sequence
from dataclasses import replace

from semcont.paper.figures import Figure
from semcont.paper.published import ROWS
from semcont.report import style
from semcont.report.paper.comparison import RULE, Compared, compare
from semcont.report.tables import value_cell
from semcont.report.tabular import DASH, Cell, Table, explainer_heading, headings

_HEADS = {"paper": "Preset", "defaults": "Defaults"}


def _published(one: Compared) -> Cell:
    if not one.in_paper:
        return Cell("none", "published")
    return Cell(DASH if one.published is None else f"{one.published:.3f}", "published")


def _ours(one: Compared) -> Cell:
    cell = value_cell(one.ours)
    return replace(cell, kind="differs", rich=f"\u2260 {cell.text}") if one.agrees is False else cell


def beside_published(figures: Sequence[Figure]) -> Table:
    first, published = figures[0], figures[0].published
    names = [name for name in first.values if all(name in figure.values for figure in figures)]
    by_setting = [compare(figure) for figure in figures]
    rows = []
    for index, (correlation, distance) in enumerate(ROWS):
        row = [Cell(style.CORRELATIONS[correlation]), Cell(style.DISTANCES[distance])]
        for name in names:
            compared = [setting[name][index] for setting in by_setting]
            row += [_published(compared[0]), *map(_ours, compared)]
        rows.append(row)
    if first.is_comparable:
        ours = [_HEADS[figure.setting] for figure in figures]
        rule = f"{RULE} Those that do not are marked \u2260."
    else:
        ours = ["Ours"] * len(figures)
        rule = "The paper's values are for another face and another model, so they need not agree."
    notes = [f"Correlation of the distance with {style.DRIVERS[published.driver]}; {DASH} means p \u2265 0.05. {rule}"]
    if published.remark:
        notes.append(published.remark)
    columns = headings("Paper", *ours) * len(names)
    groups = [explainer_heading(name, span=1 + len(figures)) for name in names]
    return Table(f"Figure {published.figure}", ("Correlation", "Distance"), columns, rows, notes, groups, kind="study")


def as_text(figures: Sequence[Figure]) -> str:
    return replace(beside_published(figures), stubs=("", ""), notes=()).text()
