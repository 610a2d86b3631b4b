"""The dashboard's answers: seeking one in the background, and opening it."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from semcont.core.errors import InputError
from semcont.core.replacing import read_whole, recover
from semcont.engine.jobs import Job
from semcont.engine.sandbox import sandboxed
from semcont.questions.choose import saved
from semcont.questions.choose.choosing import Choice, Progress
from semcont.questions.choose.deck import Deck, try_on
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer
from semcont.report.answer.page import report
from semcont.store import places, quotas, visitors
from semcont.ui import state
from semcont.ui.loaded import Loaded

FirstLook = tuple[list[np.ndarray], dict[str, str]]


def folder(name: str) -> Path:
    return places.folder(name, "answer")


def request(name: str) -> ChoiceRequest:
    if (stored := visitors.stored(name, "answer", ChoiceRequest)) is None:
        raise InputError("This link leads to no answer: it was deleted, or made on another server.", "no_such_answer")
    return stored


def start(name: str) -> None:
    """It goes on from the trials that are finished, and gets its seconds anew."""
    quotas.check_models(asked := request(name))
    choice = sandboxed(asked, Choice, question(asked), folder(name))
    state.jobs().submit(name, choice.steps(), lambda progress, _: _finish(name, progress))


def _finish(name: str, progress: Progress) -> None:
    if not visitors.stored(name, "answer", ChoiceRequest):
        # It was deleted meanwhile, and a trial that finished just then has made the folder again.
        shutil.rmtree(folder(name), ignore_errors=True)
    elif progress.answer:
        saved.save(progress.answer, folder(name), report)


def is_saved(name: str) -> bool:
    recover(folder(name))
    return (folder(name) / saved.RECORD).exists()


def running(name: str) -> Job[Progress] | None:
    """The job, or None if the answer is saved. One that a restart cut short is taken up again."""
    if not state.jobs().get(name) and not is_saved(name):
        start(name)
    return state.jobs().get(name)


def first_look(asked: ChoiceRequest, model: Loaded) -> FirstLook:
    """The first few inputs, and why any is left out."""
    return _first_look(asked, model.classifier.form, model.classifier.identity, model)


@st.cache_resource(max_entries=8, show_spinner=False, hash_funcs={ChoiceRequest: repr})
def _first_look(asked: ChoiceRequest, form: Any, digest: str | None, _model: Loaded) -> FirstLook:
    deck = Deck(question(asked), form, partial(_model.ask, try_on))
    return deck.first_frames(), deck.left_out


@st.cache_resource(max_entries=16, show_spinner=False)
def _load(path: Path, written: int) -> Answer:
    return saved.load(path)


def answer(path: Path) -> Answer:
    record = path / saved.RECORD
    return _load(path, read_whole(record, record.stat).st_mtime_ns)
