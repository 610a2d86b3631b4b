"""The dashboard's studies: starting one in the background, and opening its results."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from semcont.core.errors import InputError
from semcont.core.replacing import read_whole, recover, saving_to
from semcont.core.request import Request
from semcont.engine import planning
from semcont.engine.jobs import Job
from semcont.engine.sandbox import InProcess, sandboxed
from semcont.questions.study import saved
from semcont.questions.study.plan import StudyPlan, StudyRequest, plan, request_for
from semcont.questions.study.ranking import Ranking, rank
from semcont.questions.study.results import Group, Measure, Results
from semcont.questions.study.running import Progress, Study
from semcont.report.saving import study_report
from semcont.store import places, quotas, visitors
from semcont.ui import state

_UNDER_WAY = "under-way"  # an empty file. It tells a study that was being resumed from the cancelled one beside it


def folder(name: str) -> Path:
    return places.folder(name, "study")


def request(name: str) -> StudyRequest:
    if (stored := visitors.stored(name, "study", StudyRequest)) is None:
        raise InputError("This link leads to no study: it was deleted, or made on another server.", "no_such_study")
    return stored


def check_size(planned: StudyPlan) -> None:
    """Ready-made series differ in length. Varied ones do not."""
    some = planned.members[:1] if planned.members[0].variation else planned.members

    def plans() -> Iterator[planning.Plan]:
        for member in some:
            with suppress(InputError):  # it will be left out
                yield planning.plan(request_for(planned.options, member))

    quotas.check_size(plans(), len(planned.members) // len(some))


def start(name: str) -> None:
    """Series that were finished before a crash or a cancel are not run again."""
    quotas.check_models(asked := request(name))
    check_size(planned := plan(asked))
    study = sandboxed(asked, Study, planned, folder(name))
    with saving_to(folder(name)):
        (folder(name) / _UNDER_WAY).touch()
    state.jobs().submit(name, study.steps(), lambda *_: _finish(name, study))


def _finish(name: str, study: InProcess) -> None:
    if visitors.stored(name, "study", StudyRequest):
        study.ask(Study.save, study_report())
        (folder(name) / _UNDER_WAY).unlink(missing_ok=True)
    else:  # deleted meanwhile, and a series that finished just then has made the folder again
        shutil.rmtree(folder(name), ignore_errors=True)


def is_over(name: str) -> bool:
    recover(folder(name))
    return saved.is_saved(folder(name)) and not (folder(name) / _UNDER_WAY).exists()


def running(name: str) -> Job[Progress] | None:
    """The study's job, or None if it is saved. One that a restart cut short is taken up again."""
    if not state.jobs().get(name) and not is_over(name):
        start(name)
    return state.jobs().get(name)


@st.cache_resource(max_entries=8, show_spinner=False)
def _load(path: Path, written: int) -> Results:
    return saved.load(path)


@st.cache_resource(max_entries=32, show_spinner=False)
def _rankings(path: Path, written: int, measure: Measure) -> dict[Group, Ranking]:
    found = _load(path, written)
    return {group: rank(found, group, [measure])[measure] for group in found.groups()}


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs={Request: repr})
def ends(series: Request, form: Any) -> np.ndarray:
    """A series' first frame and its last."""
    shortest = replace(series, steps=1) if series.steps else series
    return planning.plan(shortest).source.series(form).frames[[0, -1]]


def _written(path: Path) -> int:
    record = path / saved.RECORD
    return read_whole(record, record.stat).st_mtime_ns


def results(path: Path) -> Results:
    return _load(path, _written(path))


def rankings(path: Path, measure: Measure) -> dict[Group, Ranking]:
    return _rankings(path, _written(path), measure)
