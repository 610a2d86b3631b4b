"""A run's conclusion, then its strips, plot and table, filling in while it is computed."""

from dataclasses import replace

import streamlit as st

from semcont.core.trace import Trace
from semcont.engine import running
from semcont.engine.jobs import Job
from semcont.report import scrubber, summary, tables, tracks, verdicts
from semcont.report.charts import on_page
from semcont.report.plot import relational_plot
from semcont.report.strips import strips
from semcont.report.templating import part
from semcont.report.view import View
from semcont.store import visitors
from semcont.store.record import CANCELLED
from semcont.ui import downloads, editing, evidence, examples, links, polling, published, shell, state, view
from semcont.ui.jobs import RUNS
from semcont.ui.text import heading, in_fields, notes_menu, plain, said
from semcont.verdict.continuity import Continuity


def show(run: str) -> None:
    job = RUNS.running(shell.visitor(), run)
    top, status = st.container(horizontal=True, vertical_alignment="center"), st.container(gap="xsmall")
    with status:
        trace, provisional = _so_far(run, job) if job else (state.saved_trace(run), [])
    if trace is None:
        return
    with top:
        title = summary.headline(trace.request)
        if name := visitors.title(shell.visitor(), run):
            title = f"{name}: {title}"
        heading(title, summary.prediction(trace))
        notes_menu([note for note in trace.warnings if note is not CANCELLED], said)
        chosen = view.controls(trace)
        scores = view.scores(trace, chosen)
        downloads.menu(run, trace, scores, chosen, disabled=job is not None)
    with status:
        if trace.maps and not job:
            _conclusion(run, scores)
        _obstacles(run, trace, chosen)
        links.html(verdicts.cards(scores, in_fields, provisional, links=True), "verdicts")
    _panels(trace, scores, chosen)
    if not job:
        published.show(run, trace)
    with st.expander("The words used here"):
        st.html(part("words", trace.terms))
    st.caption(plain(f"Computed on the {trace.device.upper()}. The address of this page reopens this view."))


def _so_far(run: str, job: Job) -> tuple[Trace | None, list[str]]:
    """With the explainers whose maps are still rough."""
    progress = None if job.error else job.progress
    trace = progress.preview if progress else None
    # Each poll makes the browser redraw, which takes from the job if both are on one machine.
    every = 1 if trace and trace.maps else 0.3
    polling.follow(RUNS, run, job, lambda now: now.preview is not trace, every)
    return trace, running.provisional(progress) if progress else []


def _conclusion(run: str, scores: Continuity) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="conclusion"):
        st.html(verdicts.answer(scores, in_fields))
        asked = visitors.request(run)
        hint = "One series can mislead. Choose tests the explainers on many inputs, in a minute or two."
        if asked and st.button("Next: test on many", help=hint):
            editing.begin("answer", examples.with_its_model(asked))
            st.switch_page("pages/choose.py")


def _obstacles(run: str, trace: Trace, chosen: View) -> None:
    """What she must know before she reads the verdicts."""
    if chosen.scoring(trace) != View().scoring(trace):
        st.info(plain(" ".join(["Scored as you chose under View.", *chosen.caveats(trace)])))
    for failure in trace.failures.values():
        st.warning(said(failure))
    if trace.noted(CANCELLED.code):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(CANCELLED)
            if visitors.owns(shell.visitor(), run) and visitors.request(run):
                st.button("Resume", on_click=polling.resume, args=(RUNS, run))


def _panels(trace: Trace, scores: Continuity, chosen: View) -> None:
    side_by_side, one_by_one, proof = st.tabs(["Strips", "Frame by frame", "Evidence"], key="tab", bind="query-params")
    if proof.open:
        with proof:
            evidence.show(trace, scores, chosen)
        return
    if side_by_side.open and trace.first_drawing.is_wide:  # which needs the whole width
        if drawn := _tracks(trace, View()):
            side_by_side.html(drawn)
        side_by_side.html(_strips(trace, chosen))
        left, right = side_by_side.container(key="panels").columns(2)
        places = left, right
    elif side_by_side.open:
        left, right = side_by_side.container(key="panels").columns(2)
        left.html(_strips(trace, chosen))
        places = right, right
    else:
        with one_by_one:
            player = st.components.v2.component("scrubber", js=scrubber.script(), isolate_styles=False)
            player(data=_payload(trace, chosen), key="scrubber")
            left, right = st.container(key="panels").columns(2)
        places = left, right
    if trace.maps:
        with places[0]:
            plot(trace, chosen)
        with places[1]:
            table(scores, chosen)
        left.caption(plain(" ".join([*chosen.caveats(trace), scores.model.sentence])))


@view.once
def _plot(trace: Trace, chosen: View) -> str:
    return on_page.html(relational_plot(trace, view.scores(trace, chosen), chosen))


def plot(trace: Trace, chosen: View) -> None:
    st.html(_plot(trace, replace(chosen, opacity=1)))


def table(scores: Continuity, chosen: View) -> None:
    driver = chosen.driver_for(scores)
    question = part("bold", tables.question(scores, driver))
    st.html(f'<p class="lead">{question}</p>{tables.by_explainer(scores, driver, chosen.distance).html()}')


@view.once
def _strips(trace: Trace, chosen: View) -> str:
    return strips(trace, view.scores(trace, chosen), chosen)


@view.once
def _tracks(trace: Trace, chosen: View) -> str:
    charts = tracks.charts(trace)
    return f'<p class="lead">{part("bold", tracks.TITLE)}</p>{on_page.abreast(charts)}' if charts else ""


@view.once
def _payload(trace: Trace, chosen: View) -> dict:
    return scrubber.payload(trace, view.scores(trace, chosen), chosen)
