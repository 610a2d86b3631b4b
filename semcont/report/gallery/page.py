"""A gallery's report.html, and its exports."""

from collections.abc import Sequence
from functools import cache

from markupsafe import Markup

from semcont.core.paths import ASSETS
from semcont.questions.explain.record import Explanation, Gallery
from semcont.report.document import document
from semcont.report.exports import Exports, exports
from semcont.report.gallery import cards, words

_MOST = 5000  # cards, of about 7 kB each


def _shown(gallery: Gallery) -> list[Explanation]:
    """Of too many, first those that she will look for."""
    kept = {
        one.name for one in sorted(gallery, key=lambda one: one.trusted is not False and not one.is_mistake)[:_MOST]
    }
    return [one for one in gallery if one.name in kept]


def report(gallery: Gallery, links: bool = True) -> str:
    """With `links`, to the files beside it."""
    from semcont.report.gallery.figure import by_label, table

    shown = _shown(gallery)
    parts = {"cards": cards, "words": words, "table": table(gallery), "labels": by_label(shown), "links": links}
    script = Markup((ASSETS / "gallery.js").read_text(encoding="utf-8"))
    return document("gallery/page.html", words.headline(gallery), gallery=gallery, shown=shown, script=script, **parts)


def gallery_exports(gallery: Gallery, shown: Sequence[Explanation] | None = None) -> Exports:
    """The figure has the first few of those that are `shown`, or else of each class."""
    from semcont.report.gallery.figure import figure, table  # matplotlib's figures take a while to load

    return exports(cache(lambda: figure(gallery, shown)), lambda: table(gallery), lambda: words.methods(gallery))


def pages(gallery: Gallery) -> Exports:
    return {"report.html": lambda: report(gallery).encode(errors="replace"), **gallery_exports(gallery)}
