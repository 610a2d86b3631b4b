"""A comparison's report.html, and its exports."""

from functools import cache

from markupsafe import Markup

from semcont.core.paths import ASSETS
from semcont.questions.compare.pairing import SHOWN
from semcont.questions.compare.record import Comparison
from semcont.report.comparison import cards, words
from semcont.report.comparison.table import table
from semcont.report.document import document
from semcont.report.exports import Exports, exports


def report(comparison: Comparison) -> str:
    script = Markup((ASSETS / "gallery.js").read_text(encoding="utf-8"))
    parts = {"cards": cards, "words": words, "table": table(comparison), "shown": comparison.changes[:SHOWN]}
    return document("comparison/page.html", words.headline(comparison), comparison=comparison, script=script, **parts)


def comparison_exports(comparison: Comparison) -> Exports:
    from semcont.report.comparison.figure import figure  # matplotlib's figures take a while to load

    return exports(cache(lambda: figure(comparison)), lambda: table(comparison), lambda: words.methods(comparison))


def pages(comparison: Comparison) -> Exports:
    return {"report.html": lambda: report(comparison).encode(errors="replace"), **comparison_exports(comparison)}
