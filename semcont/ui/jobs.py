"""The dashboard's three kinds of job. Studies and answers are defined here, since saving one needs its report."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from semcont.core.errors import InputError
from semcont.core.limits import limits
from semcont.engine import costs, planning
from semcont.engine.progress import Progress
from semcont.engine.sandbox import InProcess
from semcont.questions.choose import saved as saved_answer
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer
from semcont.questions.study import saved as saved_study
from semcont.questions.study.plan import StudyRequest, plan, request_for
from semcont.questions.study.results import Results
from semcont.questions.study.running import Study
from semcont.report.answer.page import report
from semcont.report.study.page import report as study_report
from semcont.store.computing import RUNS, JobKind
from semcont.verdict.merit import PROBES
from semcont.verdict.recommendation import FREE

__all__ = ["ANSWERS", "RUNS", "STUDIES"]


class _Studies(JobKind[StudyRequest, Results]):
    name, shape, record = "study", StudyRequest, saved_study.RECORD

    def passes(self, request: StudyRequest) -> Iterable[int]:
        study = plan(request)
        # PictureSeries-made series differ in length. Varied ones do not, so the first stands for all.
        some = study.members[:1] if study.members[0].variation else study.members
        for member in some:
            with suppress(InputError):  # it will be left out
                each = costs.total_passes(planning.plan(request_for(study.options, member)))
                yield each * len(study.members) // len(some)

    def runner(self, request: StudyRequest, folder: Path) -> Callable[[], Any]:
        return partial(Study, plan(request), folder)

    def save(self, runner: InProcess, progress: Progress[None], folders: Sequence[Path]) -> None:
        runner.ask(Study.save, study_report)

    def load(self, folder: Path) -> Results:
        return saved_study.load(folder)


class _Answers(JobKind[ChoiceRequest, Answer]):
    name, shape, record = "answer", ChoiceRequest, saved_answer.RECORD

    def passes(self, request: ChoiceRequest) -> Iterable[int]:
        """Those of one mark for each explainer. The choice then stops by itself at the limit."""
        asked = question(request)
        return [2 * PROBES, *(2 * max(FREE, one.cost) for one in asked.explainers.values())]

    def runner(self, request: ChoiceRequest, folder: Path) -> Callable[[], Any]:
        allowed = limits()
        return partial(Choice, question(request), folder, most_passes=allowed.passes if allowed else None)

    def save(self, runner: InProcess, progress: Progress[Answer], folders: Sequence[Path]) -> None:
        saved_answer.save(progress.result, folders[0], report)

    def load(self, folder: Path) -> Answer:
        return saved_answer.load(folder)


STUDIES, ANSWERS = _Studies(), _Answers()
