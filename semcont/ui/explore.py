"""The Explore page: the results of the run in the URL or, once the form is changed, the check before a new one."""

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.report import summary
from semcont.storage import visitors
from semcont.ui import check, examples, form, results, shell, state
from semcont.ui.fields import Fields
from semcont.ui.text import said


def start(request: Request) -> None:
    run = visitors.create(shell.visitor(), request)
    if not visitors.is_saved(run) or _is_incomplete(run):
        state.start(run)
    st.query_params["run"] = run
    st.query_params.pop("frame", None)
    _forget_form()


def _is_incomplete(run: str) -> bool:
    try:
        trace = state.saved_trace(run)
    except InputError:
        return True
    return bool(trace.failures) or trace.noted("cancelled")


def _forget_form() -> None:
    st.session_state.pop("form_of", None)


def _exists(run: str) -> bool:
    return visitors.request(run) is not None or visitors.is_saved(run)


def show() -> None:
    session = st.session_state
    wanted = session.pop("wanted", None)
    with st.sidebar:
        st.markdown("**Examples**")
        with st.container(horizontal=True, gap="xsmall"):
            for name, request in examples.EXAMPLES.items():
                wanted = request if st.button(name) else wanted
    if wanted:
        session.form_of = None
        if _downloaded(wanted):
            start(wanted)
    if "run" not in st.query_params:
        if session.get("form_of") and _exists(session.form_of):
            st.query_params["run"] = session.form_of
        else:
            start(examples.FIRST)
    run = st.query_params["run"]
    if not _exists(run):
        raise InputError(
            "This link leads to no run: it was deleted, or made on another server. Start with an example.",
            "no_such_run",
        )

    fresh = session.get("form_of") != run
    if fresh:
        session.fields = Fields(visitors.request(run) or examples.FIRST)
    with st.sidebar:
        draft = form.sidebar(session.fields)
    if fresh:
        session.form_of, session.untouched = run, draft.request
    # Results are never shown beside choices that did not make them.
    if draft.request == session.untouched:
        results.show(run)
    else:
        _before_running(draft)


def _downloaded(request: Request) -> bool:
    """Fetch an example's model here, where its progress can be shown."""
    try:
        form.load_model(plan(request))
    except InputError as error:
        st.error(said(error.note))
        return False
    return True


def _before_running(draft: form.Draft) -> None:
    request = draft.request
    if draft.model and not draft.error:
        try:
            check.preview(request, draft.model.classifier)
        except InputError as problem:
            draft.error = problem.note
    ready = None if draft.error else draft.model
    lead = summary.headline(request) if ready else "Your other choices are kept."
    if form.run_bar(draft, "Check, then run", lead, "Run", _forget_form):
        st.session_state.wanted = request
        st.rerun()
    if ready:
        check.show(st.session_state.fields, request, ready.classifier)
