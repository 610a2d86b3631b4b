"""A run's conclusion, then its strips, plot and table, filling in while it is computed."""

from dataclasses import replace
from functools import partial

import streamlit as st

from semcont.core.trace import Trace
from semcont.engine import running
from semcont.engine.jobs import Job
from semcont.questions.choose.question import ChoiceRequest
from semcont.report import scrubber, style, summary, tables, tracks, verdicts
from semcont.report.charts import on_page
from semcont.report.plot import relational_plot
from semcont.report.strips import strips
from semcont.report.templating import part
from semcont.report.view import View
from semcont.store import visitors
from semcont.store.record import CANCELLED
from semcont.ui import (
    brought,
    downloads,
    editing,
    evidence,
    examples,
    links,
    opening,
    polling,
    published,
    remedies,
    shell,
    state,
    view,
)
from semcont.ui.jobs import RUNS
from semcont.ui.text import heading, in_fields, notes_menu, plain, said
from semcont.verdict.continuity import Continuity


@st.fragment  # so that a change of view does not draw the form again
def show(run: str) -> None:
    with shell.refusals_shown():
        _show(run)


def _show(run: str) -> None:
    job = RUNS.running(shell.visitor(), run)
    top, status = st.container(horizontal=True, vertical_alignment="center"), st.container(gap="xsmall", key="status")
    with status:
        trace, provisional = _so_far(run, job) if job else (state.saved_trace(run), [])
    if trace is None:
        return
    with top:
        heading(opening.titled(RUNS, run, summary.headline(trace.request)), summary.prediction(trace))
        notes_menu([note for note in trace.warnings if note is not CANCELLED], partial(_remedy, run))
        chosen = view.controls(trace)
        scores = view.scores(trace, chosen)
        downloads.menu(run, trace, scores, chosen, disabled=job is not None)
    asked = None if job else visitors.request(run)

    def say(remedy: str) -> str:
        """Nothing, if a button below says it."""
        return "" if asked and remedies.remedied(remedy, asked) else in_fields(remedy)

    with status:
        if not job:
            published.show(run, trace)
        if trace.maps and not job:
            _conclusion(run, scores)
        _obstacles(run, trace, chosen)
        links.html(verdicts.cards(scores, say, provisional, links=True), "verdicts")
        if not job:
            _remedies(run, scores)
    _panels(trace, scores, chosen)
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
        if asked and visitors.owns(visitors.HOST, run):
            hint = "This example comes finished. You are told how long it takes before it starts."
            if st.button("Run it again", help=hint):
                editing.revise("run", asked)
                st.rerun()
        hint = "One series can mislead. Choose tests the explainers on many inputs, in a minute or two."
        if asked and st.button("Next: test on many", help=hint):
            editing.begin(
                "answer", brought.with_model(examples.first(ChoiceRequest, asked.modality), brought.model_of(asked))
            )
            st.switch_page("pages/choose.py")


def _remedy(run: str, note: str, whose: str = "") -> None:
    """It leads to the check before a run, which tells how long that takes."""
    if asked := visitors.request(run):
        remedies.buttons(note, asked, partial(editing.revise, "run"), whose)


def _remedies(run: str, scores: Continuity) -> None:
    with st.container(horizontal=True, gap="xsmall", key="remedies"):
        for name, verdict in scores.verdicts.items():
            _remedy(run, verdict.remedy or "", style.title(name))


def _obstacles(run: str, trace: Trace, chosen: View) -> None:
    """What she must know before she reads the verdicts."""
    if chosen.scoring(trace) != View().scoring(trace):
        st.info(plain(" ".join(["Scored as you chose under View.", *chosen.caveats(trace)])))
    for failure in trace.failures.values():
        st.warning(said(failure))
        _remedy(run, failure)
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
        left.caption(plain(" ".join([*chosen.caveats(trace), chosen.on_the_model(scores)])))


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
