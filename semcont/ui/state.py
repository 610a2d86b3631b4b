"""What the server keeps between reruns: opened results, and previews of inputs."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from semcont.core.errors import InputError
from semcont.core.replacing import read_whole
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine import planning
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.sample import Sample, try_on
from semcont.questions.study.ranking import Ranking, rank
from semcont.questions.study.results import Group, Measure
from semcont.store import visitors
from semcont.store.computing import JobKind
from semcont.ui.jobs import RUNS, STUDIES
from semcont.ui.loaded import Loaded

T = TypeVar("T")
FirstLook = tuple[list[np.ndarray], dict[str, str]]


def version(kind: JobKind[Any, Any], folder: Path) -> str:
    """It changes with each save. A run's is its content, so that visitors with equal runs share one trace."""
    record = folder / kind.record
    try:
        written = read_whole(record, record.stat).st_mtime_ns
    except FileNotFoundError:
        words = f"That {kind.name} is not finished, or was deleted. Choose another."
        raise InputError(words, f"no_such_{kind.name}") from None
    return _content(folder.name, written) if kind is RUNS else f"{folder} {written}"


@st.cache_resource(max_entries=1024, show_spinner=False)
def _content(run: str, written: int) -> str:
    return visitors.content(run)


@st.cache_resource(max_entries=16, show_spinner=False)
def _load(version: str, _kind: JobKind[Any, T], _folder: Path) -> T:
    return _kind.load(_folder)


def opened(kind: JobKind[Any, T], folder: Path) -> T:
    """The saved result of a run, a study or an answer."""
    return _load(version(kind, folder), kind, folder)


def saved_trace(run: str) -> Trace:
    return opened(RUNS, RUNS.folder(run))


def rankings(folder: Path, measure: Measure) -> dict[Group, Ranking]:
    return _rankings(version(STUDIES, folder), folder, measure)


@st.cache_resource(max_entries=32, show_spinner=False)
def _rankings(version: str, folder: Path, measure: Measure) -> dict[Group, Ranking]:
    results = opened(STUDIES, folder)
    return {group: rank(results, group, [measure])[measure] for group in results.groups()}


@st.cache_resource(max_entries=64, show_spinner=False, hash_funcs={Request: repr})
def ends(series: Request, form: Any) -> np.ndarray:
    """A series' first frame and its last."""
    shortest = replace(series, steps=1) if series.steps else series
    return planning.plan(shortest).source.series(form).frames[[0, -1]]


def first_look(asked: ChoiceRequest, model: Loaded) -> FirstLook:
    """The first few inputs of a choice, and why any is left out."""
    return _first_look(asked, model.outline.form, model.outline.identity, model)


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={ChoiceRequest: repr})
def _first_look(asked: ChoiceRequest, form: Any, digest: str | None, _model: Loaded) -> FirstLook:
    sample = Sample(question(asked), form, partial(_model.ask, try_on, asked.target))
    return sample.first_frames, sample.left_out
