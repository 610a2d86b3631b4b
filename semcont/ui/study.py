"""The Study page: the study in the URL or, without one or once the form is changed, the check before a new one."""

from datetime import datetime

import streamlit as st
from scipy.special import expit

from semcont.core.errors import InputError
from semcont.engine.deletion import Evidence
from semcont.explainers import EXPLAINERS
from semcont.models.classifier import Classifier
from semcont.report import style, summary
from semcont.report.pictures import picture
from semcont.report.study import words
from semcont.storage import visitors
from semcont.study.plan import FACES, Plan, request_for
from semcont.study.running import true_classes
from semcont.ui import form, shell, state, study_form, study_results, study_state
from semcont.ui.fields import Fields
from semcont.ui.text import duration, gallery, heading, plain

_PREVIEWS = 10


def show() -> None:
    session = st.session_state
    name = st.query_params.get("study")
    request = visitors.request(name, "study") if name else study_form.FIRST
    if request is None:
        st.button("New study", on_click=st.query_params.clear)
        raise InputError("This link leads to no study: it was deleted, or made on another server.", "no_such_study")
    fresh = session.get("study_form_of", "") != name
    if fresh:
        session.study_fields = Fields(request)
    with st.sidebar:
        draft = study_form.sidebar(session.study_fields)
    if fresh:
        session.study_form_of, session.study_untouched = name, draft.request
    # Results are never shown beside choices that did not make them.
    if name and draft.request == session.study_untouched:
        _study(name, request)
    else:
        _before_running(draft, name)
        _shelf()


def _describe(request: visitors.Request) -> str:
    model = summary.short_name(request["model"])
    if "series" in request:
        return f"{len(request['series'])} ready-made series, model {model}"
    images = request["images"]
    what = f"{request['most']} drawn faces" if images == FACES else words.count(len(images), "image")
    return f"{', '.join(request['variations']).capitalize()} of {what}, model {model}"


def _study(name: str, request: visitors.Request) -> None:
    job = study_state.running(name)
    if job is None:
        study_results.show(name)
        return
    heading(_describe(request), "It goes on if you leave or reload. The address of this page leads back here.")
    if job.error:
        st.error(plain(job.error))
        st.button("Try again", on_click=study_state.start, args=(name,))
    else:
        _progress(name)
    _shelf()


@st.fragment(run_every=1)
def _progress(name: str) -> None:
    job = state.jobs().get(name)
    if job is None or job.error:
        st.rerun()
    progress = job.progress
    left = f", about {duration(progress.seconds_left)} left" if progress and progress.seconds_left else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        doing = "Cancelling" if name in job.cancelled else f"{progress.doing}{left}" if progress else "Starting"
        st.progress(progress.share if progress else 0.0, doing)
        if visitors.owns(shell.visitor(), name, "study"):
            st.button("Cancel", on_click=state.jobs().cancel, args=(name,))


def _start(request: visitors.Request) -> None:
    name = visitors.create(shell.visitor(), request, "study")
    study_state.start(name)
    st.query_params.from_dict({"study": name})
    _forget_form()


def _forget_form() -> None:
    st.session_state.pop("study_form_of", None)


def _before_running(draft: study_form.Draft, name: str | None) -> None:
    error, notes = draft.error, []
    if draft.plan and draft.model:
        try:
            notes = true_classes(draft.plan, draft.model.classifier)[1]
        except InputError as problem:
            error = str(problem)
    ready = draft.plan is not None and not error
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Rank explainers over many images", "One series can mislead. A study scores many, with error bars.")
        if name:
            st.button("Back to the results", on_click=_forget_form, type="tertiary")
        if st.button("Run the study", type="primary", disabled=not ready):
            _start(draft.request)
            st.rerun()
    if error:
        st.error(plain(error))
    elif draft.plan and draft.model:
        size = f"{len(draft.plan.members)} series, {_estimate(draft.plan, draft.model.seconds)}"
        st.markdown(f"**{plain(_describe(draft.request))}**: {size}.")
        _preview(draft.plan, draft.model.classifier)
        for note in notes:
            st.warning(plain(note))
    else:
        st.info(draft.missing)


def _estimate(plan: Plan, seconds_per_picture: float) -> str:
    options = plan.options
    evidence, frames = Evidence.parse(options["settings"]), options.get("steps", 9) + 1
    pictures = sum(evidence.cost(EXPLAINERS[name].parse(options["settings"]), frames) for name in options["explainers"])
    seconds = form.OVERHEAD * seconds_per_picture * pictures * len(plan.members)
    return f"about {duration(seconds)}" if "steps" in options else f"about {duration(seconds)} if each has ten frames"


def _preview(plan: Plan, classifier: Classifier) -> None:
    """The ends of the first few series as the model sees them, so that a wrong scaling shows before hours are spent."""
    firsts, lasts, problems = [], [], []
    for member in plan.members[:_PREVIEWS]:
        try:
            frames = study_state.ends(request_for(plan.options, member), classifier.canvas)
            log_odds = classifier.log_odds(frames)
        except InputError as error:
            problems.append(f"{member.name} will be left out: {error}")
            continue
        seen = [f"{classifier.label(odds.argmax())}\n{style.percent(expit(odds.max()))}" for odds in log_odds]
        firsts.append((picture(frames[0]), f"{member.name}\n{seen[0]}"))
        lasts.append((picture(frames[1]), seen[1]))
    if firsts:
        st.caption("The first few references as the model sees them, and what it makes of each")
        gallery(firsts, 5.6)
        st.caption("Their last frames")
        gallery(lasts, 5.6)
    for problem in problems:
        st.warning(plain(problem))


def _delete(name: str) -> None:
    state.jobs().cancel(name)
    visitors.delete(shell.visitor(), name, "study")
    if st.query_params.get("study") == name:
        st.query_params.clear()


def _open(name: str) -> None:
    st.query_params.from_dict({"study": name})
    _forget_form()


def _shelf() -> None:
    studies = visitors.runs(shell.visitor(), "study")
    if studies:
        study_results.section("Your studies")
        st.caption("Only this browser lists them. Anyone with a study's link can open it.")
    for name, made in studies.items():
        if (request := visitors.request(name, "study")) is None:
            continue
        facts = [f"{datetime.fromtimestamp(made):%d %b %Y, %H:%M}", f"seed {request['seed']}"]
        facts += [f"{key} {summary.short_name(str(value))}" for key, value in request["settings"].items()]
        if not study_state.is_over(name):
            facts.append("not finished")
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            with st.container(gap="xsmall"):
                st.markdown(f"**{plain(_describe(request))}**")
                st.caption(plain(", ".join(facts)))
            st.button("Open", key=f"open-{name}", on_click=_open, args=(name,))
            with st.popover("Delete", type="tertiary", key=f"ask-{name}"):
                st.button("Delete for good", key=f"delete-{name}", on_click=_delete, args=(name,))
