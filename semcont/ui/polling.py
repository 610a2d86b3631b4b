"""Following a job while it is computed, and the buttons that cancel and resume it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from semcont.engine.jobs import Job
from semcont.engine.progress import Progress
from semcont.store import visitors
from semcont.store.computing import JOBS, JobKind
from semcont.store.places import Kind
from semcont.ui import remedies, shell
from semcont.ui.text import duration

HasNews = Callable[[Progress[Any]], bool]


def follow(
    kind: JobKind[Any, Any], name: str, job: Job, has_news: HasNews = lambda progress: False, every: float = 1
) -> None:
    """A bar, or why the job failed. The whole page is drawn again only at the end, or when its progress `has_news`."""
    if job.error:
        remedies.refusal(job.error)
        if any(visitors.owns(who, name, kind.name) for who in (shell.visitor(), visitors.HOST)):
            st.button("Try again", on_click=resume, args=(kind, name))
    else:
        st.fragment(_bar, run_every=every)(name, kind.name, has_news)


def meanwhile(kind: JobKind[Any, Any], name: str) -> None:
    """Above a form that was changed while its job runs, so that she can still watch it or cancel it."""
    if (job := JOBS.get(name)) and not job.error:
        st.caption(f"The {kind.name} that you started goes on.")
        follow(kind, name, job)


def resume(kind: JobKind[Any, Any], name: str) -> None:
    """For a button's `on_click`, which Streamlit calls before the page and so outside its error handler."""
    with shell.refusals_shown():
        kind.resume(shell.visitor(), name)


def _bar(name: str, kind: Kind, has_news: HasNews) -> None:
    job = JOBS.get(name)
    if job is None or job.error or (job.progress and has_news(job.progress)):
        st.rerun()
    progress, left = job.progress, job.pace.seconds_left
    doing = progress.doing if progress else "Starting"
    if name in job.cancelled:
        doing = "Cancelling"
    elif left:  # a choice knows only of the trials that it has planned so far
        doing += f", roughly {duration(left)} left{' unless more tests are needed' if kind == 'answer' else ''}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(progress.share if progress else 0.0, doing)
        if visitors.owns(shell.visitor(), name, kind):
            st.button("Cancel", on_click=JOBS.cancel, args=(name,))
