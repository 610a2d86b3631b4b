"""One of the paper's tables with ours beside it. `figures` are of one series, under each setting."""

from collections.abc import Iterator, Sequence
from html import escape

from semcont.paper.figures import Figure
from semcont.paper.published import ROWS, SHAPES
from semcont.report import style
from semcont.report.paper import comparison
from semcont.report.paper.comparison import Cell
from semcont.report.study.tables import columns, table
from semcont.report.tables import DASH

_HEADS = {"paper": "Preset", "defaults": "Defaults"}


def _explainers(figures: Sequence[Figure]) -> list[str]:
    return [name for name in figures[0].values if all(name in figure.values for figure in figures)]


def _rows(figures: Sequence[Figure]) -> Iterator[tuple[str, str, list[list[Cell]]]]:
    found = [comparison.cells(figure) for figure in figures]
    for index, (correlation, distance) in enumerate(ROWS):
        cells = [[one[name][index] for one in found] for name in _explainers(figures)]
        yield style.CORRELATIONS[correlation], style.DISTANCES[distance], cells


def _published(cell: Cell) -> str:
    return comparison.text(cell.published) if cell.in_paper else "none"


def as_text(figures: Sequence[Figure]) -> str:
    width, names = 10 * (1 + len(figures)), _explainers(figures)
    heads = "".join(f"{head:>9} " for head in ("Paper", *(_HEADS[figure.setting] for figure in figures)))
    lines = [f"{'':21}" + "".join(f"{style.title(name):^{width}}" for name in names), f"{'':21}{heads * len(names)}"]
    for correlation, distance, groups in _rows(figures):
        values = "".join(
            f"{_published(cells[0]):>9} " + "".join(f"{c.text:>9}{'!' if c.agrees is False else ' '}" for c in cells)
            for cells in groups
        )
        lines.append(f"{correlation:9}{distance:12}{values}")
    return "\n".join(line.rstrip() for line in lines)


def as_html(figures: Sequence[Figure]) -> str:
    def dashed(text: str) -> str:
        return DASH if text == "-" else text

    def ours(cell: Cell) -> str:
        row = cell.ours
        detail = row.note if row.value is None else f"{row.value:.3f}, p = {row.p_value:.2g}, {row.n} frames"
        differs = cell.agrees is False
        return f'<td class="{"differs" * differs}" title="{escape(detail)}">{"&ne; " * differs}{dashed(cell.text)}</td>'

    names, judged = _explainers(figures), figures[0].name in SHAPES
    top = "".join(
        f'<th scope="colgroup" colspan="{1 + len(figures)}" style="border-color:{style.colour(name)};'
        f'text-align:center">{escape(style.title(name))}</th>'
        for name in names
    )
    under = columns("Paper", *(_HEADS[figure.setting] if judged else "Ours" for figure in figures)) * len(names)
    rows = (
        f"<th>{correlation}</th><th>{distance}</th>"
        + "".join(f'<td class="published">{dashed(_published(c[0]))}</td>{"".join(map(ours, c))}' for c in groups)
        for correlation, distance, groups in _rows(figures)
    )
    published = figures[0].published
    rule = f"{comparison.RULE} Those that do not are marked \u2260."
    notes = [
        f"Correlation of the distance with {style.DRIVERS[published.driver]}; {DASH} means p \u2265 0.05. "
        + (rule if judged else "The paper's values are for another face and another model, so they need not agree."),
        *filter(None, [published.remark]),
    ]
    head = f'<th colspan="2"></th>{top}</tr><tr><th>Correlation</th><th>Distance</th>{under}'
    return table(f"Figure {published.figure}", head, rows, *notes)
