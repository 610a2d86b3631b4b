"""The page of a reproduction."""

from collections.abc import Sequence

from semcont.paper.figures import SETTINGS, Figure, by_series
from semcont.report import summary
from semcont.report.document import document
from semcont.report.paper import comparison, drawing, tables
from semcont.report.tabular import Table


def report(
    title: str, introduction: Sequence[str], command: str, ranking: Table | None, figures: Sequence[Figure]
) -> str:
    views = {"comparison": comparison, "drawing": drawing, "summary": summary, "tables": tables, "settings": SETTINGS}
    series = by_series(figures)
    return document(
        "paper.html", title, introduction=introduction, command=command, ranking=ranking, series=series, **views
    )
