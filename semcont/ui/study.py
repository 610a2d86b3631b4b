"""The Study page: the study in the URL or, without one or once the form is changed, the check before a new one."""

import streamlit as st

from semcont.core.errors import InputError
from semcont.engine import planning
from semcont.modalities.image.bands import shown
from semcont.models.classifier import Classifier
from semcont.report import summary
from semcont.report.pictures import picture
from semcont.report.study import words
from semcont.storage import visitors
from semcont.study.plan import FACES, StudyPlan, StudyRequest, plan, request_for
from semcont.study.running import true_classes
from semcont.ui import form, polling, shelf, shell, state, study_form, study_results, study_state
from semcont.ui.fields import Fields
from semcont.ui.text import gallery, heading, plain, said

_PREVIEWS = 10


def show() -> None:
    session = st.session_state
    name = st.query_params.get("study")
    try:
        request = study_state.request(name) if name else study_form.FIRST
    except InputError:
        st.button("New study", on_click=st.query_params.clear)
        raise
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


def _describe(request: StudyRequest) -> str:
    model = summary.short_name(request.model)
    if request.series:
        return f"{len(request.series)} ready-made series, model {model}"
    images = request.images or ()
    what = f"{request.most} drawn faces" if images == FACES else words.count(len(images), "image")
    return f"{', '.join(request.variations or ()).capitalize()} of {what}, model {model}"


def _study(name: str, request: StudyRequest) -> None:
    job = study_state.running(name)
    if job is None:
        study_results.show(name)
        return
    heading(_describe(request), "It goes on if you leave or reload. The address of this page leads back here.")
    polling.follow(name, "study", job, study_state.start)
    _shelf()


def _start(request: StudyRequest) -> None:
    name = visitors.create(shell.visitor(), request, "study")
    study_state.start(name)
    st.query_params.from_dict({"study": name})
    _forget_form()


def _forget_form() -> None:
    st.session_state.pop("study_form_of", None)


def _before_running(draft: form.Draft, name: str | None) -> None:
    planned = None
    if draft.model and not draft.error:
        try:
            planned = plan(draft.request)
            notes = true_classes(planned, draft.model.classifier)[1]
        except InputError as problem:
            draft.error = problem.note
    title, lead = "Rank explainers over many images", "One series can mislead. A study scores many, with error bars."
    if form.run_bar(draft, title, lead, "Run the study", _forget_form if name else None):
        _start(draft.request)
        st.rerun()
    if planned and draft.model and not draft.error:
        count, first = len(planned.members), planning.plan(request_for(planned.options, planned.members[0]))
        st.markdown(
            f"**{plain(_describe(draft.request))}**: {count} series, {form.estimate(first, draft.model, count)}."
        )
        _preview(planned, draft.model.classifier)
        for note in notes:
            st.warning(said(note))


def _preview(plan: StudyPlan, classifier: Classifier) -> None:
    """The ends of the first few series as the model sees them, so that a wrong scaling shows before hours are spent."""
    firsts, lasts, problems = [], [], []
    for member in plan.members[:_PREVIEWS]:
        try:
            frames = study_state.ends(request_for(plan.options, member), classifier.canvas)
            seen = summary.seen(classifier, frames)
        except InputError as error:
            problems.append(f"{member.name} will be left out: {error}")
            continue
        frames = shown(frames, plan.options.settings)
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
    shelf.show("Your studies", "study", StudyRequest, _describe, study_state.is_over, _open, _delete)
