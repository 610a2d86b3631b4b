"""Asking for a new model, to explain the inputs of an answer or a gallery with."""

from dataclasses import replace
from functools import partial

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.questions.compare.running import fitted
from semcont.questions.explain.running import first_plan
from semcont.ui import brought, form, model_form, shell, state, uploading
from semcont.ui.fields import Fields
from semcont.ui.gallery import dropping
from semcont.ui.gallery.jobs import GALLERIES, GalleryRequest, question_of
from semcont.ui.jobs import ANSWERS
from semcont.ui.text import said

KINDS = (ANSWERS.name, GALLERIES.name)


def _with_the_old(kind: str, name: str) -> GalleryRequest:
    if kind == GALLERIES.name:
        return GALLERIES.request(name)
    answer = state.opened(ANSWERS, ANSWERS.folder(name))
    if not answer.use:
        raise InputError("This answer trusts no explainer. Make a gallery on Explain, and compare that.", "no_winner")
    return dropping.request_for(answer, ANSWERS.request(name).input)


def ask(kind: str, name: str) -> tuple[str, str] | None:
    """The names of the two galleries, once she has asked for them."""
    old, slot = _with_the_old(kind, name), f"new-model-{name}"
    # The old model's answer has not judged the new one, nor does its way of feeding carry over.
    unset = {"modality": old.modality, "model": "", "labels": None, "like": old.like, "settings": {}}
    blank = replace(brought.with_model(old, unset), judged=None, runner_up=None, runner_up_settings=None)
    layers = {key: value for key, value in old.settings.items() if key.endswith(".layer")}

    def revise(request: GalleryRequest) -> None:
        st.session_state[slot] = Fields(request)

    if slot not in st.session_state:
        revise(blank)
    draft, top = form.Draft(blank, st.session_state[slot], revise=revise), st.container()
    model_form.show(draft, where="")
    draft.fields.is_new = False
    form.load(draft, lambda request: first_plan(question_of(request)))
    uploading.let_go()
    with top:
        brought.offer(draft, besides=old.model)
    wanted = replace(draft.request, target=_same_target(kind, name, old)).adjusted(layers)
    new = draft.checked(lambda _, model: model.ask(partial(_fitted, wanted)))
    form.obstacle(draft)
    for note in new[1] if new else ():
        st.caption(said(note))
    if not (st.button("Explain with both, and compare", type="primary", disabled=not new) and new):
        return None
    submit = partial(GALLERIES.submit, shell.visitor())
    return name if kind == GALLERIES.name else submit(old), submit(new[0])


def _same_target(kind: str, name: str, old: GalleryRequest) -> int | str | None:
    """By its label if it has one, since the new model may list its classes in another order."""
    if not isinstance(old.target, int) or kind != GALLERIES.name:
        return old.target
    labels = state.opened(GALLERIES, GALLERIES.folder(name)).about.labels
    return labels[old.target] if labels else old.target


def _fitted(request: GalleryRequest, model: Model) -> tuple[GalleryRequest, list[str]]:
    found, lacking = fitted(request, model)
    return found, [
        f"The new model has no layer \u201c{layer}\u201d, so its usual one is used." for layer in lacking.values()
    ]
