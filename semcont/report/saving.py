"""Saving a result with its report and, if asked, its exports."""

from pathlib import Path

from semcont.core.trace import Trace
from semcont.engine.scoring import Scored
from semcont.questions.choose import saved as answers
from semcont.questions.choose.record import Answer
from semcont.questions.study import saved as studies
from semcont.questions.study.results import Results
from semcont.report.answer.exported import exported as answer_exports
from semcont.report.answer.page import report as answer_report
from semcont.report.exported import exported as run_exports
from semcont.report.page import report as run_report
from semcont.report.study.exported import exported as study_exports
from semcont.report.study.page import report as study_report
from semcont.store import saved as runs


def save_run(trace: Trace, folder: Path, export: bool = False, made_already: Scored | None = None) -> None:
    runs.save(trace, folder, run_report, made_already, run_exports if export else None)


def save_answer(answer: Answer, folder: Path, export: bool = False) -> None:
    answers.save(answer, folder, answer_report, answer_exports(answer) if export else None)


def save_study(results: Results, folder: Path, export: bool = False) -> None:
    studies.save(results, folder, study_report, study_exports if export else None)
