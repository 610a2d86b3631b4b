"""The reports that are saved with a run and a study. There are none where Plotly is not installed."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from semcont.core.errors import InputError
from semcont.core.trace import Trace
from semcont.questions.choose import saved as saved_answers
from semcont.questions.choose.record import Answer
from semcont.report import page
from semcont.report.answer.page import report as answer_report
from semcont.report.study import page as study_page
from semcont.store import saved


def run_report() -> saved.Report | None:
    return page.report if find_spec("plotly") else None


def study_report() -> Callable[..., str] | None:
    return study_page.report if find_spec("plotly") else None


def save(trace: Trace | Answer, folder: str | os.PathLike) -> None:
    """Write the files of `semcont run` for a trace, or those of `semcont choose` for an answer."""
    if isinstance(trace, Answer):
        saved_answers.save(trace, Path(folder).expanduser(), answer_report)
    elif isinstance(trace, Trace):
        saved.save(trace, Path(folder).expanduser(), run_report())
    else:
        words = (
            "save takes a trace, from run or load, or an answer, from choose. A trace is saved with its scores. "
            "For scores alone, use scores.to_dataframe().to_csv(file)."
        )
        raise InputError(words, "no_trace")
