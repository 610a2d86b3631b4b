"""A whole report: one file that opens offline, with the style sheets and, if it has plots, Plotly inside."""

import json
from functools import cache
from typing import Any

from markupsafe import Markup

from semcont.core.paths import ASSETS
from semcont.report.templating import render


def sheets() -> Markup:
    return Markup("".join((ASSETS / name).read_text(encoding="utf-8") for name in ("panels.css", "study.css")))


def document(template: str, title: str, **values: object) -> str:
    shared = {"title": title, "sheets": sheets(), "plotly": _plotly, "embedded": _embedded}
    return str(render(template, **shared, **values))


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def _embedded(plot: dict[str, Any] | str) -> Markup:
    """A plot, or its JSON."""
    from plotly.io import to_html

    drawn = json.loads(plot) if isinstance(plot, str) else plot
    drawn["layout"]["template"] = _theme()  # as plain data: Plotly's check of a theme takes longer than a small run
    options = {"full_html": False, "include_plotlyjs": False, "config": {"displaylogo": False}}
    return Markup(to_html(drawn, validate=False, **options))


@cache
def _theme() -> dict[str, object]:
    from plotly.io import templates

    return templates["plotly_white"].to_plotly_json()
