"""An answer's report.html."""

from semcont.questions.choose.record import Answer
from semcont.report.answer import panels, prose
from semcont.report.answer.methods import methods
from semcont.report.document import document


def report(answer: Answer) -> str:
    return document(
        "answer/page.html", prose.headline(answer), answer=answer, panels=panels, prose=prose, methods=methods
    )
