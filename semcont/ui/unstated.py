"""Asking what a model leaves unstated: her own inputs, and what the model makes of them under each option."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from semcont.core.doubts import Option, Unstated
from semcont.core.form import InputForm
from semcont.ui.fields import Fields
from semcont.ui.text import gallery, plain, said


def ask(unstated: Unstated, fields: Fields, inputs: InputForm) -> None:
    question, shown = unstated.questions[0], unstated.shown
    with st.container(border=True):
        st.markdown(f"**{plain(question.words)}**")
        gallery(zip((one.drawing for one in shown), _numbered([one.name for one in shown]), strict=True), 6.5)
        options(question.key, question.options, fields, inputs)
        if question.other:
            typed = fields.key(f"typed-{question.key}", fields.scope("model"))
            st.text_input(
                "Or type them",
                placeholder=question.other,
                key=typed,
                on_change=lambda: _choose(fields, inputs.answered(question.key, st.session_state[typed])),
            )
        st.caption(f"{said(question.advice)} Your answer is kept for this model, under *Labels and preprocessing*.")


def options(key: str, listed: Sequence[Option], fields: Fields, inputs: InputForm, chosen: Any = None) -> None:
    """A button for each, beside the model's answers."""
    for option in listed:
        is_chosen = option.value == chosen
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button(
                option.title,
                type="primary" if is_chosen else "secondary",
                icon=":material/check:" if is_chosen else None,
                width=130,
                on_click=_choose,
                args=(fields, inputs.answered(key, option.value)),
            )
            st.text("\n".join(_numbered(option.answers)), width="stretch")


def _numbered(lines: Sequence[str]) -> Sequence[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)] if lines[1:] else lines


def _choose(fields: Fields, settings: Mapping[str, Any]) -> None:
    st.session_state.update({fields.key(key, fields.scope("model")): value for key, value in settings.items()})
