"""A run's strips, plot and table, filling in while it is computed."""

import streamlit as st
from plotly.graph_objects import Figure

from semcont.core.trace import Trace
from semcont.engine.jobs import CANCELLED
from semcont.metrics.continuity import Continuity
from semcont.report import scrubber, style, summary, tables, verdicts
from semcont.report.plot import relational_plot
from semcont.report.strips import strips
from semcont.storage import visitors
from semcont.ui import downloads, evidence, shell, state, view
from semcont.ui.text import duration, heading, plain


def show(run: str) -> None:
    job = state.running(run)
    if job and job.error:
        st.error(plain(job.error))
        st.button("Try again", on_click=state.jobs().start, args=(run,))
        return
    progress = job.progress if job else None
    trace = state.saved_trace(run) if job is None else progress.trace if progress else None
    top, status = st.container(horizontal=True, vertical_alignment="center"), st.container()
    if job:
        with status:
            # Each poll makes the browser redraw, which takes from the job if both are on one machine.
            poll = st.fragment(_progress, run_every=1 if trace and trace.maps else 0.3)
            poll(run, len(trace.maps) if trace else None)
    if trace is None:
        return
    with top:
        heading(summary.headline(trace.experiment), summary.prediction(trace))
        if notes := [note for note in trace.warnings if note != CANCELLED]:
            with st.popover(f"{len(notes)} note{'s' * (len(notes) > 1)}", icon=":material/warning:"):
                for note in notes:
                    st.markdown(plain(note))
        chosen = view.controls(trace)
        scores = chosen.score(trace)
        downloads.menu(run, trace, scores, chosen, disabled=job is not None)
    with status:
        for failure in trace.failures.values():
            st.warning(plain(failure))
        if CANCELLED in trace.warnings:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(CANCELLED)
                if visitors.owns(shell.visitor(), run) and visitors.request(run):
                    st.button("Resume", on_click=state.jobs().start, args=(run,))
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
        right.html(verdicts.cards(scores))
    if trace.maps and not proof.open:
        left, right = st.container(key="panels").columns(2)
        with left:
            plot(trace, chosen)
        with right:
            table(scores, chosen.driver_for(scores))
    st.caption(plain(f"Computed on the {trace.device.upper()}. The address of this page reopens this view."))


@view.once
def _figure(trace: Trace, chosen: view.View) -> Figure:
    return relational_plot(trace, chosen.score(trace), chosen.distance)


def plot(trace: Trace, chosen: view.View, key: str = "plot") -> None:
    st.plotly_chart(_figure(trace, chosen), config={"displayModeBar": False}, key=key)


def table(scores: Continuity, driver: str) -> None:
    question = f"Does the distance grow with {style.DRIVERS[driver]}?"
    st.html(f'<p class="lead"><b>{question}</b></p>{tables.correlations(scores, driver).html()}')


@view.once
def _strips(trace: Trace, chosen: view.View) -> str:
    return strips(chosen.shown(trace), opacity=chosen.opacity, shared=chosen.shared, aligned=chosen.align)


def _scrubber(trace: Trace, chosen: view.View) -> None:
    player = st.components.v2.component("scrubber", js=scrubber.script(), isolate_styles=False)
    data = scrubber.payload(trace, opacity=chosen.opacity, shared=chosen.shared, normalisation=chosen.normalisation)
    player(data=data, key="scrubber")


def _progress(run: str, drawn: int | None) -> None:
    """Polls the job, and redraws the page only when there is another explainer to show."""
    job = state.jobs().get(run)
    if job is None or job.error:
        st.rerun()
    progress = job.progress
    if progress and len(progress.trace.maps) != drawn:
        st.rerun()
    left = f", about {duration(seconds)} left" if (seconds := job.seconds_left) else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = "Cancelling" if run in job.cancelled else f"{progress.doing}{left}" if progress else "Starting"
        st.progress(progress.share if progress else 0.0, doing)
        if visitors.owns(shell.visitor(), run):
            st.button("Cancel", on_click=state.jobs().cancel, args=(run,))
