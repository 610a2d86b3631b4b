"""The Study page: the study in the URL or, without one or once the form is changed, the check before a new one."""

from functools import partial

import streamlit as st

from semcont.core.drawing import Drawing
from semcont.core.errors import InputError
from semcont.engine import planning
from semcont.questions.study.plan import StudyPlan, StudyRequest, plan, request_for
from semcont.questions.study.running import true_classes
from semcont.report import summary
from semcont.ui import choices, editing, examples, form, opening, polling, request_form, shell, state, study_results
from semcont.ui.jobs import STUDIES
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, heading, plain

_PREVIEWS = 10


def show() -> None:
    name = st.query_params.get("study")
    request = opening.request(STUDIES, name, "New study") if name else examples.first(StudyRequest)
    with st.sidebar:
        draft, is_changed = editing.show("study", name, request, request_form.for_study)
    if is_changed or not name:
        _before_running(draft, name)
    elif job := STUDIES.running(shell.visitor(), name):
        heading(
            choices.of_a_study(request), "It goes on if you leave or reload. The address of this page leads back here."
        )
        polling.follow(STUDIES, name, job)
    else:
        study_results.show(name)


def _open(name: str) -> None:
    st.query_params.from_dict({"study": name})
    editing.begin("study", None)


def _before_running(draft: form.Draft, name: str | None) -> None:
    if name:
        polling.meanwhile(STUDIES, name)
    preview = draft.checked(_preview)
    title, lead = "Rank explainers over many inputs", "One series can mislead. A study scores many, with error bars."
    if form.run_bar(draft, title, lead, "Run the study", partial(editing.begin, "study", None) if name else None):
        _open(STUDIES.submit(shell.visitor(), draft.request))
        st.rerun()
    if not preview:
        return
    study, ends, warnings = preview
    if steps := draft.request.steps:
        form.check_steps(draft, steps)
    count, first = len(study.members), planning.plan(request_for(study.options, study.members[0]))
    st.markdown(
        f"**{plain(choices.of_a_study(draft.request))}**: {count} series, {form.estimate(draft, first, count)}."
    )
    titles = "The first few references as the model sees them, and what it makes of each", "Their last frames"
    for title, frames in zip(titles, zip(*ends, strict=True), strict=True):
        st.caption(title)
        gallery(frames, 5.6)
    for note in warnings:
        form.warn(draft, note)


def _preview(draft: form.Draft, model: Loaded) -> tuple[StudyPlan, list[list[tuple[Drawing, str]]], list[str]]:
    """The ends of the first few series as the model sees them, so that a wrong scaling shows before hours are spent."""
    study = plan(draft.request)
    STUDIES.admit(shell.visitor(), draft.request)
    notes, ends, problems = true_classes(study, model.outline)[1], [], {}
    for member in study.members:
        try:
            frames = state.ends(request_for(study.options, member), model.outline.form)
            seen = model.ask(summary.seen, frames)
        except InputError as error:
            problems[member.name] = error.note
            continue
        pictures = (draft.modality.drawing(frame, None, frames[0], study.options.settings) for frame in frames)
        ends.append(list(zip(pictures, (f"{member.name}\n{seen[0]}", seen[1]), strict=True)))
        if len(ends) == _PREVIEWS:
            break
    if not ends:
        raise InputError(f"None of the series can be run. {next(iter(problems.values()))}", "no_series")
    left_out = [f"'{name}' will be left out: {why}" for name, why in problems.items()]
    return study, ends, [*left_out[:_PREVIEWS], *notes]
