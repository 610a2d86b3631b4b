"""On an answer's page, the one step to the maps of her own inputs."""

from dataclasses import replace
from typing import Any

import streamlit as st
from natsort import natsorted

from semcont.core.errors import InputError
from semcont.core.form import Typed, Upload, Way
from semcont.core.modality import Modality
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.questions.choose.record import Answer
from semcont.questions.explain.request import request_from, runner_up
from semcont.store import visitors
from semcont.ui import editing, examples, input_form, remedies, shell
from semcont.ui.gallery.jobs import GALLERIES, GalleryRequest, question_of
from semcont.ui.jobs import ANSWERS
from semcont.ui.text import plain
from semcont.ui.uploading import UploadField

_PAGE = "pages/explain.py"


def show(answer: Answer, name: str | None) -> None:
    """The example has no `name`. Another's link shows only some of her inputs, so only she is offered them all."""
    modality = catalogue(answer.kind).modality
    is_own = name is not None and visitors.owns(shell.visitor(), name, ANSWERS.name)
    asked = ANSWERS.request(name) if name and is_own else None
    chosen_with = asked.input if asked else None if name else getattr(answer.request, modality.plural)
    with st.container(border=True, key="next-step", gap="xsmall"):
        if not answer.use:
            _without_a_winner(answer, chosen_with)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            title = plain(answer.explainers[answer.use].title)
            st.markdown(f"**See {title}'s maps of your {modality.noun}s.** Each is checked.", width="stretch")
            which = "you chose with" if is_own else "of this example"
            again = chosen_with and st.button(f"Explain the {modality.noun}s {which}", key="chosen-with")
        ways = [way for way in examples.form_of(modality).to_explain.ways if isinstance(way, Typed | Upload)]
        for column, way in zip(st.columns(len(ways) or 1), ways, strict=False):
            with column:
                if given := _given(way, modality, f"drop-{name}-{way.title}"):
                    _explain(answer, given, is_open=bool(getattr(way, "asks", None)))
        if again:
            _explain(answer, chosen_with)


def _given(way: Way, modality: Modality, key: str) -> Any:
    """What she has just dropped or typed. It is taken once."""
    if isinstance(way, Typed):
        with st.form(key, border=False):
            typed = st.text_area(way.label, max_chars=way.longest, placeholder=way.help, height=68)
            return st.form_submit_button("Explain them", type="primary") and input_form.lines_of(typed, modality)
    field = st.session_state.setdefault(key, UploadField(f"{key}-field", None, None))
    paths, field.paths = field.paths, []
    field.show(way.label, many=way.many, help=way.help, folders=way.many)
    return natsorted(paths) if way.many else next(iter(paths), None)


def request_for(answer: Answer, inputs: Any, **more: Any) -> GalleryRequest:
    plural = catalogue(answer.kind).modality.plural
    return GalleryRequest(**vars(request_from(answer, **{plural: inputs}, **more)))


def _explain(answer: Answer, inputs: Any, is_open: bool = False) -> None:
    """A file that `is_open` may leave something to choose, such as a column. The form then asks."""
    try:
        request = request_for(answer, inputs)
        if second := runner_up(answer):
            settings = request_for(answer, inputs, explainers=[second]).settings
            own = {key: value for key, value in settings.items() if key not in request.settings}
            request = replace(request, runner_up=second, runner_up_settings=own)
        try:
            question_of(request)  # so that a refused one is not stored
        except InputError:
            if not is_open:
                raise
            _to_the_form(request)
        name = GALLERIES.submit(shell.visitor(), request)
    except InputError as error:
        remedies.refusal(error.note)
    else:
        st.switch_page(_PAGE, query_params={"gallery": name})


def _to_the_form(request: GalleryRequest) -> None:
    editing.begin(GALLERIES.name, request)
    st.switch_page(_PAGE)


def _without_a_winner(answer: Answer, chosen_with: Any) -> None:
    leader = answer.leader if answer.leader in known_explainers() else None
    title = plain(answer.explainers[leader].title) if leader else "an explainer that you name"
    with st.container(horizontal=True, vertical_alignment="center"):
        words = f"You can still see maps, by {title}. Each is checked on its own {answer.noun}, and marked if it fails."
        st.markdown(words, width="stretch")
        if st.button("Explain all the same"):
            _to_the_form(request_for(answer, chosen_with or [], explainers=[leader] if leader else []))
