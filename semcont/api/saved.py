"""Saving and opening any kind of work."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from semcont.core.errors import InputError
from semcont.core.replacing import recover
from semcont.core.trace import Trace
from semcont.questions.choose import saved as answers
from semcont.questions.choose.record import Answer
from semcont.questions.compare import saved as comparisons
from semcont.questions.compare.record import Comparison
from semcont.questions.explain import saved as galleries
from semcont.questions.explain.record import Gallery
from semcont.questions.study import saved as studies
from semcont.questions.study.results import Results
from semcont.report import saving
from semcont.report.comparison.page import pages as comparison_pages
from semcont.report.gallery.page import pages
from semcont.store import saved as runs


class Kind(NamedTuple):
    type: type
    record: str  # the file that marks its folder
    load: Callable[[Path], Any]  # given the folder
    save: Callable[[Any, Path, bool], None]  # given the work, the folder, and whether to export


_KINDS = [
    Kind(Trace, "run.json", runs.load, saving.save_run),
    Kind(Answer, answers.RECORD, answers.load, saving.save_answer),
    Kind(Results, studies.RECORD, studies.load, saving.save_study),
    Kind(Gallery, galleries.RECORD, galleries.load, lambda gallery, folder, _: galleries.save(gallery, folder, pages)),
    Kind(
        Comparison,
        comparisons.RECORD,
        comparisons.load,
        lambda found, folder, _: comparisons.save(found, folder, comparison_pages),
    ),
]


def load(folder: str | os.PathLike) -> Any:
    """Open whatever semcont saved, without its model. Name its folder, or the record in it, such as answer.json."""
    path = Path(folder).expanduser()
    if not os.path.isdir(path):
        named = [kind for kind in _KINDS if kind.record == path.name]
        return named[0].load(path.parent) if named else runs.load(path)  # only a run's record may have another name
    recover(path)
    for kind in _KINDS:
        if os.path.lexists(path / kind.record):
            return kind.load(path)
    records = ", ".join(kind.record for kind in _KINDS)
    raise InputError(f"'{path}' holds no saved work: it has none of {records}.", "no_such_file")


def save(trace: Any, folder: str | os.PathLike, export: bool = False) -> None:
    """Write the files that the command would, for a trace or any other result. `export` is the command's --export."""
    for kind in _KINDS:
        if isinstance(trace, kind.type):
            return kind.save(trace, Path(folder).expanduser(), export)
    raise InputError(
        "save takes a trace, from run or load, or another whole result, such as an answer or a study. A trace is saved "
        "with its scores. For scores alone, use scores.to_dataframe().to_csv(file).",
        "no_trace",
    )
