"""Saving a result with its report."""

from pathlib import Path

from semcont.core.errors import InputError
from semcont.core.trace import Trace
from semcont.questions.choose import saved as saved_answers
from semcont.questions.choose.record import Answer
from semcont.questions.study.results import Results
from semcont.report import page
from semcont.report.answer.page import report as answer_report
from semcont.store import saved


def save_run(trace: Trace, folder: Path, export: bool = False) -> None:
    saved.save(trace, folder, page.report)


def save_answer(answer: Answer, folder: Path, export: bool = False) -> None:
    saved_answers.save(answer, folder, answer_report)


def save_study(results: Results, folder: Path, export: bool = False) -> None:
    raise InputError("A study is saved by `semcont study`.", "no_trace")
