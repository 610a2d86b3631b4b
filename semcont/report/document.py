"""A whole report: one file that opens offline, with the style sheets inside."""

from markupsafe import Markup

from semcont.core.paths import ASSETS
from semcont.report.charts import on_page
from semcont.report.compressing import with_small_pictures
from semcont.report.templating import render


def sheets() -> Markup:
    return Markup("".join((ASSETS / name).read_text(encoding="utf-8") for name in ("panels.css", "study.css")))


def document(template: str, title: str, **values: object) -> str:
    return with_small_pictures(str(render(template, title=title, sheets=sheets(), charts=on_page, **values)))
