"""The Choose page: the answer in the URL or, without one, the form and a finished example."""

from dataclasses import replace

import streamlit as st

from semcont.core.paths import ASSETS
from semcont.engine.progress import Progress
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import Answer
from semcont.report import summary
from semcont.report.answer import prose
from semcont.store import visitors
from semcont.ui import (
    choices,
    choose_results,
    editing,
    examples,
    form,
    opening,
    polling,
    remedies,
    request_form,
    shell,
    state,
)
from semcont.ui.gallery import dropping
from semcont.ui.jobs import ANSWERS
from semcont.ui.loaded import Loaded
from semcont.ui.text import gallery, heading, notes_menu, said

EXAMPLE = "example"


def show() -> None:
    name = st.query_params.get("answer")
    if name is None:
        _ask()
    elif name == EXAMPLE:
        _finished(state.opened(ANSWERS, ASSETS / "answer"), None)
    else:
        _answer(name, opening.request(ANSWERS, name, "New question"))


def _open(name: str) -> None:
    st.query_params.from_dict({"answer": name})


def _change(request: ChoiceRequest) -> None:
    editing.begin("answer", request)
    st.query_params.clear()


def _ask_anew(answered: ChoiceRequest | None) -> None:
    """Back to a question that she has begun, or else to the one that this answer of her own is to."""
    if answered and not visitors.draft(shell.visitor(), "answer", ChoiceRequest):
        editing.begin("answer", answered)
    st.query_params.clear()


def _ask() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(
            "Which explainer should I use for my model?",
            "An explainer draws a map of where a model looks. Give your model and some inputs, and semcont tests "
            "each explainer on them. It takes about a minute on a small model, and up to ten on a large one.",
        )
        st.button("See a finished example", on_click=_open, args=(EXAMPLE,))
    draft, _ = editing.show("answer", None, examples.first(ChoiceRequest), request_form.for_choice)
    bar = st.container()
    draft.checked(_preview)
    with bar:
        if st.button("Choose an explainer", type="primary", disabled=not draft.is_ready):
            name = ANSWERS.submit(shell.visitor(), draft.request)
            visitors.keep_draft(shell.visitor(), "answer", None)
            _open(name)
            st.rerun()
        form.obstacle(draft)


def _preview(draft: form.Draft, model: Loaded) -> None:
    """So that a wrong scaling shows before any time is spent."""
    ANSWERS.admit(shell.visitor(), request := draft.request)
    asked = question(request)
    frames, left_out = state.first_look(replace(request, explainers=asked.modality.explainers), model)
    seen, modality = [model.ask(summary.seen, [frame])[0] for frame in frames], asked.modality
    st.caption(f"Some of the {modality.noun}s as the model gets them, and what it makes of each")
    gallery(zip((modality.drawing(frame, None, frame, request.settings) for frame in frames), seen, strict=True), 5.6)
    for name, why in left_out.items():
        st.warning(said(f"'{name}' will be left out: {why}"))
    for note in model.ask(asked.modality.check_feeding, frames, asked.options.settings, asked.choosing.check):
        form.warn(draft, note)


def _answer(name: str, request: ChoiceRequest) -> None:
    job = ANSWERS.running(shell.visitor(), name)
    if job is None:
        _finished(state.opened(ANSWERS, ANSWERS.folder(name)), name, request)
        return
    so_far = job.progress.result if job.progress else None
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(choices.of_an_answer(request), "It goes on if you leave or reload the page.")
        if job.error and visitors.owns(shell.visitor(), name, "answer"):
            st.button("Change the question", on_click=_change, args=(request,))

    def has_news(progress: Progress[Answer]) -> bool:
        return so_far is None or progress.result.trials != so_far.trials

    polling.follow(ANSWERS, name, job, has_news, every=2)
    if job.error and visitors.owns(shell.visitor(), name, "answer"):
        remedies.buttons(job.error, request, _change)
    if so_far and so_far.trials and not job.error:
        choose_results.show(so_far)


def _finished(answer: Answer, name: str | None, request: ChoiceRequest | None = None) -> None:
    is_own = name is not None and visitors.owns(shell.visitor(), name, "answer")
    with st.container(horizontal=True, vertical_alignment="center"):
        example = "" if name else "A finished example. "
        heading(opening.titled(ANSWERS, name, prose.headline(answer)), f"{example}{prose.firmness(answer)}")
        is_open = not answer.firm or (
            answer.request.seconds and not all(one.is_settled for one in answer.explainers.values())
        )
        if is_own and is_open:
            st.button("Give it more time", on_click=polling.resume, args=(ANSWERS, name), type="primary")
        notes_menu(
            prose.notes(answer), lambda note: remedies.buttons(note, request, _change) if request and is_own else None
        )
        choose_results.downloads(answer, name)
        st.button("New question", on_click=_ask_anew, args=(request if is_own else None,))
    choose_results.show(answer, lambda: dropping.show(answer, name))
