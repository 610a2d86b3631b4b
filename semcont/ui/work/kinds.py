"""Each kind of saved work as a list tells of it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from semcont.core.trace import Trace
from semcont.engine.scoring import answer_of
from semcont.questions.choose.record import Answer
from semcont.questions.explain.record import Gallery
from semcont.questions.study.results import Group, Results
from semcont.report import drawings, style, summary
from semcont.report.gallery import words as gallery_words
from semcont.report.pictures import data_url
from semcont.report.study import words as study_words
from semcont.store.computing import JobKind
from semcont.ui import choices
from semcont.ui.gallery.jobs import GALLERIES
from semcont.ui.jobs import ANSWERS, RUNS, STUDIES


class Outcome(NamedTuple):
    finding: str
    is_whole: bool  # it was not stopped on the way
    facts: tuple[str, ...] = ()
    picture: str | None = None
    title: str = ""  # for one that has no request


class Kind(NamedTuple):
    jobs: JobKind[Any, Any]
    page: str
    title: Callable[[Any], str]  # of its request
    outcome: Callable[[Any], Outcome]  # of its saved result


def _of_a_run(trace: Trace) -> Outcome:
    facts = f"explains {trace.label(trace.target)}", ", ".join(map(style.title, trace.maps))
    frame = trace.drawing_of(len(trace.frames) // 3)
    picture = None if frame.is_wide else data_url(drawings.image(frame), 256)
    is_whole = not trace.noted("cancelled")
    finding = (
        answer_of(trace).sentence if is_whole else f"It was cancelled with {len(trace.maps)} of its explainers done."
    )
    return Outcome(finding, is_whole, facts, picture, summary.headline(trace.request))


def _of_an_answer(answer: Answer) -> Outcome:
    return Outcome(answer.sentence, answer.firm)


def _of_a_gallery(gallery: Gallery) -> Outcome:
    return Outcome(gallery_words.outcome(gallery), not gallery.about.pending)


def _of_a_study(results: Results) -> Outcome:
    if results.pending:
        return Outcome(f"It was cancelled with {results.pending:,} series to go.", False)
    if not results.finished:
        return Outcome("None of its series could be run.", False)
    return Outcome(study_words.most_trusted(results, Group()), True)


KINDS: dict[str, Kind] = {
    one.jobs.name: one
    for one in (
        Kind(ANSWERS, "pages/choose.py", choices.of_an_answer, _of_an_answer),
        Kind(RUNS, "app.py", summary.headline, _of_a_run),
        Kind(GALLERIES, "pages/explain.py", choices.of_a_gallery, _of_a_gallery),
        Kind(STUDIES, "pages/study.py", choices.of_a_study, _of_a_study),
    )
}
