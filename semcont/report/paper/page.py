"""The page of a reproduction."""

from collections.abc import Sequence

import plotly.io

from semcont.paper.figures import SETTINGS, Figure, by_series
from semcont.report import summary
from semcont.report.document import document, embedded
from semcont.report.paper import comparison, drawing, tables
from semcont.report.tabular import Table


def report(title: str, opening: Sequence[str], command: str, standings: Table | None, figures: Sequence[Figure]) -> str:
    sections = [_section(same) for same in by_series(figures)]
    return document("paper.html", title, opening=opening, command=command, standings=standings, sections=sections)


def _section(figures: Sequence[Figure]) -> dict[str, object]:
    return {
        "published": figures[0].published,
        "findings": [comparison.findings(figure) for figure in figures if figure.is_comparable],
        "table": tables.beside_published(figures),
        "runs": [_run(figure) for figure in figures],
    }


def _run(figure: Figure) -> dict[str, object]:
    return {
        "title": f"{SETTINGS[figure.setting]}. {summary.headline(figure.request)}",
        "sentences": [figure.prediction, *figure.notes],
        "strips": drawing.strips(figure),
        "plot": embedded(plotly.io.from_json(figure.plot)),
    }
