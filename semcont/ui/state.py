"""What the server keeps between reruns: the jobs and the opened runs."""

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.trace import Trace
from semcont.engine.jobs import Job, Jobs
from semcont.store import computing, places, saved, visitors


@st.cache_resource(show_spinner=False)
def jobs() -> Jobs:
    return Jobs()


@st.cache_resource(max_entries=1024, show_spinner=False)
def _content(run: str, written: int) -> str:
    return visitors.content(run)


@st.cache_resource(max_entries=8, show_spinner=False)
def _load(content: str, _run: str) -> Trace:
    """Keyed on the content alone, so that visitors with equal runs share one trace."""
    return saved.load(places.folder(_run))


def saved_trace(run: str) -> Trace:
    written = visitors.written(run)
    if written is None:
        raise InputError("That run is not finished, or was deleted. Choose another.", "no_such_run")
    return _load(_content(run, written), run)


def start(run: str) -> None:
    computing.start(jobs(), run)


def running(run: str) -> Job | None:
    """The run's job, or None if the run is finished. One that a restart cut short is taken up again."""
    if not jobs().get(run) and visitors.written(run) is None:
        start(run)
    return jobs().get(run)
