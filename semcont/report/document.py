"""A whole report: one file that opens offline, with the style sheets and, if it has plots, Plotly inside."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from semcont.core.paths import ASSETS
from semcont.report.templating import render

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def sheets() -> Markup:
    return Markup("".join((ASSETS / name).read_text(encoding="utf-8") for name in ("panels.css", "study.css")))


def document(template: str, title: str, **values: object) -> str:
    shared = {"title": title, "sheets": sheets(), "plotly": _plotly, "embedded": _embedded}
    return str(render(template, **shared, **values))


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def _embedded(figure: "Figure | str") -> Markup:
    """A figure, or its JSON."""
    from plotly.io import from_json

    drawn = from_json(figure) if isinstance(figure, str) else figure
    drawn.update_layout(template="plotly_white")
    return Markup(drawn.to_html(full_html=False, include_plotlyjs=False, config={"displaylogo": False}))
