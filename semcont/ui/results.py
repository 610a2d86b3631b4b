"""A run's strips, plot and table, filling in while it is computed."""

import streamlit as st
from plotly.graph_objects import Figure

from semcont.core.errors import count
from semcont.core.trace import Trace
from semcont.metrics.continuity import Continuity
from semcont.report import scrubber, summary, tables, verdicts
from semcont.report.plot import relational_plot
from semcont.report.strips import strips
from semcont.storage import visitors
from semcont.storage.record import CANCELLED
from semcont.ui import downloads, evidence, polling, shell, state, view
from semcont.ui.text import heading, in_fields, plain, said


def show(run: str) -> None:
    job = state.running(run)
    top, status = st.container(horizontal=True, vertical_alignment="center"), st.container()
    trace = None if job else state.saved_trace(run)
    provisional: list[str] = []
    if job:
        if (progress := job.progress) and not job.error:
            trace, provisional = progress.preview, progress.provisional
        with status:
            # Each poll makes the browser redraw, which takes from the job if both are on one machine.
            every = 1 if trace and trace.maps else 0.3
            polling.follow(run, "run", job, state.start, lambda now: now.preview is not trace, every)
    if trace is None:
        return
    with top:
        heading(summary.headline(trace.request), summary.prediction(trace))
        if notes := [note for note in trace.warnings if note is not CANCELLED]:
            with st.popover(count(len(notes), "note"), icon=":material/warning:"):
                for note in notes:
                    st.markdown(said(note))
        chosen = view.controls(trace)
        scores = chosen.score(trace)
        downloads.menu(run, trace, scores, chosen, disabled=job is not None)
    with status:
        if trace.maps and not job:
            st.html(verdicts.answer(scores, in_fields))
        for failure in trace.failures.values():
            st.warning(said(failure))
        if trace.noted(CANCELLED.code):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(CANCELLED)
                if visitors.owns(shell.visitor(), run) and visitors.request(run):
                    st.button("Resume", on_click=state.start, args=(run,))
    side_by_side, one_by_one, proof = st.tabs(["Strips", "Frame by frame", "Evidence"], key="tab", bind="query-params")
    if proof.open:
        with proof:
            evidence.show(trace, scores, chosen)
    else:
        left, right = (side_by_side if side_by_side.open else one_by_one).container(key="heatmaps").columns((7, 3))
        with left:
            if side_by_side.open:
                st.html(_strips(trace, chosen))
            else:
                _scrubber(chosen.shown(trace), chosen)
        right.html(verdicts.cards(scores, in_fields, provisional))
    if trace.maps and not proof.open:
        left, right = st.container(key="panels").columns(2)
        with left:
            plot(trace, chosen)
        with right:
            table(scores, chosen.driver_for(scores))
            st.caption(plain(scores.model.sentence))
    st.caption(plain(f"Computed on the {trace.device.upper()}. The address of this page reopens this view."))


@view.once
def _figure(trace: Trace, chosen: view.View) -> Figure:
    return relational_plot(trace, chosen.score(trace), chosen.distance)


def plot(trace: Trace, chosen: view.View, key: str = "plot") -> None:
    st.plotly_chart(_figure(trace, chosen), config={"displayModeBar": False}, key=key)


def table(scores: Continuity, driver: str) -> None:
    question = f"Does the distance grow with {scores.terms.drivers[driver]}?"
    st.html(f'<p class="lead"><b>{question}</b></p>{tables.correlations(scores, driver).html()}')


@view.once
def _strips(trace: Trace, chosen: view.View) -> str:
    return strips(chosen.shown(trace), opacity=chosen.opacity, shared=chosen.shared, aligned=chosen.align)


def _scrubber(trace: Trace, chosen: view.View) -> None:
    player = st.components.v2.component("scrubber", js=scrubber.script(), isolate_styles=False)
    data = scrubber.payload(trace, opacity=chosen.opacity, shared=chosen.shared, normalisation=chosen.normalisation)
    player(data=data, key="scrubber")
