"""The parts of a comparison that its report and a notebook share."""

from collections.abc import Sequence

from markupsafe import Markup

from semcont.questions.compare.record import Change, Comparison, Reading, Side
from semcont.questions.explain.mapping import Look
from semcont.report.comparison import words
from semcont.report.comparison.table import table
from semcont.report.gallery.cards import small
from semcont.report.gallery.words import CHECKS
from semcont.report.templating import part, render

_IN_A_NOTEBOOK = 8


def look(side: Side, one: Reading) -> Look:
    assert one.panel
    return Look((one.panel.low, one.panel.high), one.is_signed, one.trusted, side.is_checked)


def is_wide(comparison: Comparison) -> bool:
    return any(one.before.panel and one.before.panel.is_wide for one in comparison.changes)


def card(comparison: Comparison, change: Change) -> Markup:
    sides = [
        (when, side, one, one.panel and small(one.panel, look(side, one), f"{when}: the map of {one.name}"))
        for when, side, one in (("Before", comparison.before, change.before), ("After", comparison.after, change.after))
    ]
    return render("comparison/card.html", comparison=comparison, change=change, sides=sides, words=words, checks=CHECKS)


def grid(comparison: Comparison, changes: Sequence[Change]) -> Markup:
    cards = [card(comparison, one) for one in changes]
    return render("comparison/grid.html", cards=cards, is_wide=is_wide(comparison))


def summary(comparison: Comparison) -> Markup:
    is_same = not any(one.prediction_changed is not False or one.map_changed for one in comparison.changes)
    return part("answer", comparison.summary, is_same) + part("answer", comparison.sentence, comparison.holds)


def in_brief(comparison: Comparison) -> list[object]:
    changes = comparison.changes
    more = f"These are the {_IN_A_NOTEBOOK} most changed. semcont.save writes a report." * (
        len(changes) > _IN_A_NOTEBOOK
    )
    title = part("bold", words.headline(comparison))
    return [title, summary(comparison), table(comparison), grid(comparison, changes[:_IN_A_NOTEBOOK]), more]
