"""The report.html of a reproduction."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

from semcont.paper.figures import SETTINGS, Figure
from semcont.paper.published import SHAPES
from semcont.report import summary
from semcont.report.document import document, embedded, paragraphs
from semcont.report.paper import comparison, tables


def report(title: str, opening: Sequence[str], figures: Sequence[Figure]) -> str:
    """`opening` is HTML."""
    parts = list(opening)
    for name, grouped in groupby(figures, lambda figure: figure.name):
        same = list(grouped)
        parts.append(f"<h2>Figure {same[0].published.figure}: {same[0].published.title}</h2>")
        parts += [paragraphs(map(comparison.findings, same if name in SHAPES else ())), tables.as_html(same)]
        for figure in same:
            parts.append(f"<h3>{SETTINGS[figure.setting]}. {escape(summary.headline(figure.request))}</h3>")
            parts += [paragraphs([figure.prediction, *figure.notes]), figure.strips()]
            parts.append(embedded(str(figure.plot), figure is figures[0]))
    return document(title, parts)
