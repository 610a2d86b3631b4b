"""The Explore page: the results of the run in the URL or, once the form is changed, the check before a new one."""

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.report import summary
from semcont.store import expiry, places, visitors
from semcont.store.computing import RUNS
from semcont.ui import choices, editing, examples, form, polling, preview, request_form, results, shell, state, view
from semcont.ui.form import Draft
from semcont.ui.text import plain


def start(request: Request, owner: str | None = None) -> None:
    run = RUNS.create(owner or shell.visitor(), request)
    if (shipped := examples.shipped(request)) and not visitors.is_saved(run):
        places.keep({name: (shipped / name).read_bytes() for name in places.RESULTS}, places.folder(run))
    if not visitors.is_saved(run) or _is_incomplete(run):
        RUNS.start(run)
    if "run" in st.query_params:
        view.leave_run()
    st.query_params["run"] = run
    editing.begin("run", None) if owner is None else editing.close("run")


def _is_incomplete(run: str) -> bool:
    try:
        trace = state.saved_trace(run)
    except InputError:
        return True
    return bool(trace.failures) or trace.noted("cancelled")


def _exists(run: str) -> bool:
    return visitors.request(run) is not None or visitors.is_saved(run)


def show() -> None:
    wanted = st.session_state.pop("wanted", None)
    with st.sidebar:
        st.markdown("**Examples**")
        with st.container(horizontal=True, gap="xsmall"):
            for name, request in examples.examples().items():
                wanted = request if st.button(name) else wanted
    if wanted:
        _try(wanted)
    if "run" not in st.query_params:
        if (last := editing.shown("run")) and not visitors.is_withdrawn(last) and _exists(last):
            st.query_params["run"] = last
        else:
            # Everyone shares it, so it is computed once and opening the page adds nothing to her runs.
            start(examples.first(Request), visitors.HOST)
    run = st.query_params["run"]
    if not _exists(run):
        raise InputError(
            "This link leads to no run: it was deleted, or made on another server. Start with an example.",
            "no_such_run",
        )
    expiry.opened(run, "run")
    if (asked := visitors.request(run)) is None:
        _imported(run)
        results.show(run)
        return
    with st.sidebar:
        draft, is_changed = editing.show("run", run, asked, request_form.for_run)
    if is_changed:
        _before_running(draft, run)
    else:
        results.show(run)


def _imported(run: str) -> None:
    with st.sidebar:
        st.info("This run was opened from a file, so it cannot be changed here. Press an example to start another.")
        with st.expander("How it was made", expanded=True):
            st.caption(
                "  \n".join(plain(f"{what}: {value}") for what, value in choices.of(state.saved_trace(run)).items())
            )


def _try(request: Request) -> None:
    """An example's model is fetched here, where its progress can be shown. If it is refused, the page stays."""
    with shell.refusals_shown():
        if not examples.shipped(request):
            RUNS.admit(shell.visitor(), request)
            form.load_model(plan(request))
        start(request)


def _before_running(draft: Draft, run: str) -> None:
    polling.meanwhile(RUNS, run)
    series, lead = draft.checked(preview.prepare), "Your other choices are kept."
    if series:
        lead = f"{summary.headline(draft.request)}. It will take {form.estimate(draft, plan(draft.request))}."
    if form.run_bar(draft, "Check, then run", lead, "Run", lambda: editing.begin("run", None)):
        st.session_state.wanted = draft.request
        st.rerun()
    if series:
        preview.show(draft, series)
