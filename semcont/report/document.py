"""A whole report: one file that opens offline, with the style sheets and Plotly inside."""

from markupsafe import Markup
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from semcont.core.paths import ASSETS
from semcont.report.templating import render


def document(template: str, title: str, **values: object) -> str:
    sheets = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("panels.css", "study.css"))
    return str(render(template, title=title, sheets=Markup(sheets), plotly=Markup(get_plotlyjs()), **values))


def embedded(figure: Figure) -> Markup:
    figure.update_layout(template="plotly_white")
    return Markup(figure.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False}))
