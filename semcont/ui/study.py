"""The Study page: the study in the URL or, without one or once the form is changed, the check before a new one."""

import streamlit as st

from semcont.core.drawing import Drawing
from semcont.core.errors import InputError
from semcont.engine import planning
from semcont.engine.catalogue import catalogue
from semcont.questions.study.plan import StudyPlan, StudyRequest, plan, request_for
from semcont.questions.study.running import true_classes
from semcont.report import summary
from semcont.store import expiry
from semcont.ui import (
    editing,
    examples,
    form,
    listing,
    polling,
    request_form,
    shell,
    state,
    study_results,
)
from semcont.ui.jobs import STUDIES
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, heading, plain, said

_PREVIEWS = 10


def show() -> None:
    name = st.query_params.get("study")
    try:
        request = STUDIES.request(name) if name else examples.first(StudyRequest)
    except InputError:
        st.button("New study", on_click=st.query_params.clear)
        raise
    with st.sidebar:
        draft, is_changed = editing.show("study", name, request, request_form.for_study)
    if name:
        expiry.opened(name, "study")
    if name and not is_changed:
        _study(name, request)
    else:
        _before_running(draft, name)
        _listing()


def _describe(request: StudyRequest) -> str:
    model = summary.with_model(request.model)
    if request.series:
        return f"Following {len(request.series)} ready-made series, {model}"
    given = request.input or ()
    what = summary.short_name(given) if isinstance(given, str) else summary.inputs(request, len(given))
    if title := examples.bundled_title(request):
        what = f"{request.most} {title.removeprefix('the ')}" if request.most else title
    return f"{summary.doing(request.variations or (), what, request.modality)}, {model}"


def _study(name: str, request: StudyRequest) -> None:
    job = STUDIES.running(shell.visitor(), name)
    if job is None:
        study_results.show(name)
        return
    heading(_describe(request), "It goes on if you leave or reload. The address of this page leads back here.")
    polling.follow(STUDIES, name, job)
    _listing()


def _start(request: StudyRequest) -> None:
    _open(STUDIES.submit(shell.visitor(), request))


def _forget_form() -> None:
    editing.begin("study", None)


def _before_running(draft: form.Draft, name: str | None) -> None:
    if name:
        polling.meanwhile(STUDIES, name)
    planned = None
    if draft.model and draft.is_ready:
        try:
            planned = plan(draft.request)
            STUDIES.admit(shell.visitor(), draft.request)
            notes = true_classes(planned, draft.model.classifier)[1]
            previews, problems = _previews(planned, draft.model)
        except InputError as problem:
            draft.error = problem.note
    title, lead = "Rank explainers over many inputs", "One series can mislead. A study scores many, with error bars."
    if form.run_bar(draft, title, lead, "Run the study", _forget_form if name else None):
        _start(draft.request)
        st.rerun()
    if not (planned and draft.model and draft.is_ready):
        return
    if steps := draft.request.steps:
        form.check_steps(steps)
    count, first = len(planned.members), planning.plan(request_for(planned.options, planned.members[0]))
    st.markdown(f"**{plain(_describe(draft.request))}**: {count} series, {form.estimate(first, draft.model, count)}.")
    firsts, lasts = zip(*previews, strict=True)
    st.caption("The first few references as the model sees them, and what it makes of each")
    gallery(firsts, 5.6)
    st.caption("Their last frames")
    gallery(lasts, 5.6)
    for note in (*problems[:_PREVIEWS], *notes):
        st.warning(said(note))


def _previews(plan: StudyPlan, model: Loaded) -> tuple[list[list[tuple[Drawing, str]]], list[str]]:
    """The ends of the first few series as the model sees them, so that a wrong scaling shows before hours are spent."""
    ends, problems, modality = [], {}, catalogue(plan.options.modality).modality
    for member in plan.members:
        try:
            frames = state.ends(request_for(plan.options, member), model.classifier.form)
            seen = model.ask(summary.seen, frames)
        except InputError as error:
            problems[member.name] = error.note
            continue
        pictures = (modality.drawing(frame, None, frames[0], plan.options.settings) for frame in frames)
        ends.append(list(zip(pictures, (f"{member.name}\n{seen[0]}", seen[1]), strict=True)))
        if len(ends) == _PREVIEWS:
            break
    if not ends:
        raise InputError(f"None of the series can be run. {next(iter(problems.values()))}", "no_series")
    return ends, [f"'{name}' will be left out: {why}" for name, why in problems.items()]


def _open(name: str) -> None:
    st.query_params.from_dict({"study": name})
    _forget_form()


def _listing() -> None:
    listing.show("Your studies", STUDIES, _describe, _open)
