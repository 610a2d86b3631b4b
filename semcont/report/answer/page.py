"""An answer's report.html."""

from semcont.questions.choose.record import Answer
from semcont.report.answer import panels, prose, ranking
from semcont.report.answer.methods import methods
from semcont.report.document import document


def report(answer: Answer) -> str:
    parts = {"panels": panels, "prose": prose, "ranking": ranking, "methods": methods}
    return document("answer/page.html", prose.headline(answer), answer=answer, **parts)
