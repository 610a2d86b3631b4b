"""A result in a notebook's cell. It has no script, so a saved notebook shows it too."""

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.questions.choose.record import Answer
from semcont.questions.compare.record import Comparison
from semcont.questions.explain.record import Gallery
from semcont.questions.study.results import Results
from semcont.report import summary, tables, verdicts
from semcont.report.answer import panels, prose, ranking
from semcont.report.comparison import cards as comparison_cards
from semcont.report.comparison import words as comparison_words
from semcont.report.document import sheets
from semcont.report.gallery import cards
from semcont.report.gallery import words as gallery_words
from semcont.report.strips import strips
from semcont.report.study import page as study_page
from semcont.report.study import words as study_words
from semcont.report.templating import part, render
from semcont.verdict.continuity import Continuity


def drawn(result: Trace | Continuity | Results | Answer | Gallery | Comparison) -> str:
    parts: list[object]
    notes: list[str] = []
    if isinstance(result, Trace):
        parts = [part("bold", f"{summary.headline(result.request)}.", f" {summary.prediction(result)}"), strips(result)]
        notes = [*result.failures.values(), *result.warnings]
    elif isinstance(result, Continuity):
        table = tables.by_explainer(result, result.model.driver, "msd")
        parts = [verdicts.answer(result), verdicts.cards(result), result.model.sentence, table]
    elif isinstance(result, Comparison):
        parts, notes = comparison_cards.in_brief(result), [*comparison_words.notes(result), *result.earlier_notes]
    elif isinstance(result, Gallery):
        parts, notes = cards.in_brief(result), gallery_words.notes(result)
    elif isinstance(result, Results):
        parts, notes = study_page.in_brief(result), study_words.notes(result)
    else:
        maps = panels.maps(result) if result.exhibits.maps else Markup()
        parts = [part("answer", result.sentence, result.use), ranking.picture(result), panels.reasons(result), maps]
        notes = prose.notes(result)
    return str(render("notebook.html", sheets=sheets(), parts=parts, notes=notes))
