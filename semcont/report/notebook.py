"""A trace, its scores or an answer in a notebook's cell. It has no script, so a saved notebook shows it too."""

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.questions.choose.record import Answer
from semcont.report import summary, tables, verdicts
from semcont.report.answer import panels, prose, ranking
from semcont.report.document import sheets
from semcont.report.strips import strips
from semcont.report.templating import part, render
from semcont.verdict.continuity import Continuity


def drawn(result: Trace | Continuity | Answer) -> str:
    parts: list[object]
    notes: list[str] = []
    if isinstance(result, Trace):
        parts = [part("bold", f"{summary.headline(result.request)}.", f" {summary.prediction(result)}"), strips(result)]
        notes = [*result.failures.values(), *result.warnings]
    elif isinstance(result, Continuity):
        table = tables.by_explainer(result, result.model.driver, "msd")
        parts = [verdicts.answer(result), verdicts.cards(result), result.model.sentence, table]
    else:
        maps = panels.maps(result) if result.exhibits.maps else Markup()
        parts = [part("answer", result.sentence, result.use), ranking.picture(result), panels.reasons(result), maps]
        notes = prose.notes(result)
    return str(render("notebook.html", sheets=sheets(), parts=parts, notes=notes))
