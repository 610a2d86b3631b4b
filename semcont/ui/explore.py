"""The Explore page: the results of the run in the URL or, once the form is changed, the check before a new one."""

import filecmp

import streamlit as st

from semcont.core.errors import InputError
from semcont.engine.planning import plan
from semcont.report import summary
from semcont.store import expiry, places, visitors
from semcont.store.computing import RUNS
from semcont.ui import (
    choices,
    editing,
    examples,
    form,
    launching,
    polling,
    preview,
    request_form,
    results,
    shell,
    state,
    view,
)
from semcont.ui.form import Draft
from semcont.ui.text import plain

_THE_WAY = "First learn which explainer suits it. Then look closely here, if you like, and take the heatmaps away."


def _open(run: str) -> None:
    if "run" in st.query_params:
        view.leave_run()
    st.query_params["run"] = run
    editing.close("run")


def _example(name: str) -> None:
    """Everyone shares its result, so that looking at it adds nothing to her work and counts for no quota."""
    run, shipped = RUNS.create(visitors.HOST, examples.examples()[name]), examples.folder(name)
    if not filecmp.cmpfiles(shipped, RUNS.folder(run), [RUNS.record])[0]:  # it is not there, or an earlier release's
        places.keep({file: (shipped / file).read_bytes() for file in places.RESULTS}, RUNS.folder(run))
    _open(run)


def _exists(run: str) -> bool:
    return visitors.request(run) is not None or visitors.is_saved(run)


def show() -> None:
    wanted = st.session_state.pop("wanted", None)
    with st.sidebar:
        if st.button("Bring your own model", type="primary", width="stretch", help=_THE_WAY):
            st.switch_page("pages/choose.py")
        st.markdown("**Examples**")
        with st.container(horizontal=True, gap="xsmall", key="examples"):
            pressed = [name for name in examples.examples() if st.button(name)]
    if pressed and not examples.folder(pressed[0]).exists():
        editing.revise("run", examples.examples()[pressed[0]])
    elif pressed:
        _example(pressed[0])
        editing.begin("run", None)
    elif wanted:
        with shell.refusals_shown():  # the page stays as it is
            _open(launching.started(wanted))
    if "run" not in st.query_params:
        if (last := editing.shown("run")) and not visitors.is_withdrawn(last) and _exists(last):
            st.query_params["run"] = last
        else:
            _example(next(iter(examples.examples())))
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


def _before_running(draft: Draft, run: str) -> None:
    polling.meanwhile(RUNS, run)
    series, lead = draft.checked(preview.prepare), "Your other choices are kept."
    if series:
        lead = f"{summary.headline(draft.request)}. It should take {form.estimate(draft, plan(draft.request))}."
    if form.run_bar(draft, "Check, then run", lead, "Run", lambda: editing.begin("run", None)):
        st.session_state.wanted = draft.request
        st.rerun()
    if series:
        preview.show(draft, series)
