"""The parts of a gallery that its report, the dashboard and a notebook share."""

from collections.abc import Sequence

from markupsafe import Markup

from semcont.core.drawing import unpacked
from semcont.questions.choose.record import Panel
from semcont.questions.explain.mapping import Look
from semcont.questions.explain.record import Average, Explanation, Gallery
from semcont.report import drawings
from semcont.report.gallery import words
from semcont.report.gallery.overlays import marked, scale_of
from semcont.report.pictures import data_url
from semcont.report.templating import part, render

_IN_A_NOTEBOOK = 24
_LEAST = 160  # pixels across, so that a mark's words fit


def small(panel: Panel, look: Look, alt: str) -> Markup:
    drawing, scale = unpacked(vars(panel)), scale_of(look.span, look.is_signed)
    if drawing.is_wide:
        return drawings.html(drawing, alt, scale)
    image = drawings.image(drawing, scale)
    gain = max(1, _LEAST / max(image.size))
    image = image.resize((round(gain * image.width), round(gain * image.height)))
    return part("picture", data_url(marked(image, look), kind="jpeg"), alt, None)


def thumbnail(gallery: Gallery, one: Explanation) -> Markup:
    look = Look(one.span, one.is_signed, one.trusted, gallery.about.is_checked)
    return small(one.panel, look, f"{words.title(gallery, one.explainer)} on {one.name}")


def card(gallery: Gallery, one: Explanation, links: bool = False) -> Markup:
    """With `links`, to its files beside the page."""
    return render(
        "gallery/card.html", gallery=gallery, one=one, words=words, links=links, drawn=thumbnail(gallery, one)
    )


def grid(gallery: Gallery, explanations: Sequence[Explanation]) -> Markup:
    return render("gallery/grid.html", cards=[card(gallery, one) for one in explanations], is_wide=is_wide(gallery))


def is_wide(gallery: Gallery) -> bool:
    return any(words.is_wide(one) for one in gallery[:1])


def averages_title(gallery: Gallery) -> str:
    return unpacked(vars(gallery[0].panel)).on_average


def averages(gallery: Gallery, some: Sequence[Average]) -> Markup:
    """Those with a finding first."""
    shown = [
        (
            one,
            small(one.panel, Look((one.panel.low, one.panel.high), False, None, False), f"The average for {one.label}"),
        )
        for one in sorted(some, key=lambda one: not one.finding)
    ]
    return render("gallery/averages.html", shown=shown, is_wide=is_wide(gallery))


def summary(gallery: Gallery) -> Markup:
    return part("answer", words.outcome(gallery), all(one.trusted for one in gallery) and not gallery.about.pending)


def in_brief(gallery: Gallery) -> list[object]:
    more = f"These are the first {_IN_A_NOTEBOOK}. semcont.save writes a report with all." * (
        len(gallery) > _IN_A_NOTEBOOK
    )
    return [part("bold", words.headline(gallery)), summary(gallery), grid(gallery, gallery[:_IN_A_NOTEBOOK]), more]
