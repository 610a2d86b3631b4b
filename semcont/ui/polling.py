"""Following a run or a study while it is computed."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from semcont.engine.jobs import Job
from semcont.store import visitors
from semcont.store.places import Kind
from semcont.ui import shell, state
from semcont.ui.text import duration, said


def follow(
    name: str,
    kind: Kind,
    job: Job[Any],
    restart: Callable[[str], None],
    has_news: Callable[[Any], bool] = lambda progress: False,
    every: float = 1,
) -> None:
    """A bar, or why the job failed. The whole page is drawn again only at the end, or when its progress `has_news`."""
    if job.error:
        st.error(said(job.error))
        if any(visitors.owns(who, name, kind) for who in (shell.visitor(), visitors.HOST)):
            st.button("Try again", on_click=shell.in_turn, args=(restart, name))
    else:
        st.fragment(_bar, run_every=every)(name, kind, has_news)


def meanwhile(name: str, kind: Kind, restart: Callable[[str], None]) -> None:
    """Above a form that was changed while its job runs, so that she can still watch it or cancel it."""
    if (job := state.jobs().get(name)) and not job.error:
        st.caption(f"The {kind} that you started goes on.")
        follow(name, kind, job, restart)


def _bar(name: str, kind: Kind, has_news: Callable[[Any], bool]) -> None:
    job = state.jobs().get(name)
    if job is None or job.error or (job.progress and has_news(job.progress)):
        st.rerun()
    progress, left = job.progress, job.pace.seconds_left
    doing = progress.doing if progress else "Starting"
    if name in job.cancelled:
        doing = "Cancelling"
    elif left:
        doing += f", about {duration(left)} left"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(progress.share if progress else 0.0, doing)
        if visitors.owns(shell.visitor(), name, kind):
            st.button("Cancel", on_click=state.jobs().cancel, args=(name,))
