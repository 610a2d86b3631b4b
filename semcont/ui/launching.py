"""Starting a run, from its form or from another page."""

from typing import Any

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.store import visitors
from semcont.store.computing import RUNS
from semcont.ui import editing, examples, form, shell, state


def started(request: Request) -> str:
    """Its name. The model is fetched here, where the progress of that can be shown."""
    RUNS.admit(shell.visitor(), request)
    form.load_model(plan(request))
    run = RUNS.create(shell.visitor(), request)
    if not _is_whole(run):
        RUNS.start(run)
    editing.begin("run", None)
    return run


def _is_whole(run: str) -> bool:
    try:
        trace = state.saved_trace(run)
    except InputError:
        return False
    return not (trace.failures or trace.noted("cancelled"))


def in_explore(request: Request, **view: Any) -> None:
    """The whole address is set at once, so that one press of Back returns. What is refused waits in the form."""
    try:
        address = {"run": started(request), **view}
    except InputError:
        editing.begin("run", request)
        address = {"run": RUNS.create(visitors.HOST, examples.first(Request)), editing.EDITING: "1"}
    st.switch_page("app.py", query_params=address)
