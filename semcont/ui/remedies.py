"""What a note tells her to do, as a button that does it."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar, get_args

import streamlit as st

from semcont.core.errors import InputError, either
from semcont.core.request import Request
from semcont.core.settings import choices_of
from semcont.engine.catalogue import catalogue
from semcont.store import quotas
from semcont.ui.text import label_of, plain, said

R = TypeVar("R", bound=Request)
YOUR_WORK = "pages/runs.py"
# Advice is spelled as --set takes it, and saved results hold it in those words.
_PAIR = r"(\w+\.\w+)=([\w.-]*\w)"
_SET = re.compile(rf"\b[Ss]et {_PAIR}(?:(?:, | and ){_PAIR})*")
_STEPS = re.compile(r"\b[Uu]se (\d{1,3}) steps or more")


def refusal(note: str) -> None:
    st.error(said(note))
    if getattr(note, "code", "") in (quotas.NO_ROOM, quotas.TOO_MANY_JOBS):
        st.page_link(YOUR_WORK, label="Open your work", icon=":material/folder_open:")


def _read(key: str, text: str, modality: str) -> tuple[str, Any]:
    """A setting's label and value. Never free text, since a note may quote a stranger's, and that may be a path."""
    prefix, _, field = key.partition(".")
    group = catalogue(modality).groups[prefix]
    info = group.model_fields[field]
    if not (choices_of(info) or {int, float, bool} & {info.annotation, *get_args(info.annotation)}):
        raise KeyError(key)
    return label_of(field, info), group.parse({key: text}).flat()[key]


def remedied(note: str, request: R) -> dict[str, R]:
    """The request after each remedy that the note names, by the words for that."""
    found = {
        f"use {steps} steps": replace(request, steps=int(steps)) for steps in _STEPS.findall(note) if request.steps
    }
    for advice in _SET.finditer(note):
        with suppress(KeyError, InputError):
            read = {key: _read(key, text, request.modality) for key, text in re.findall(_PAIR, advice[0])}
            changes = [f"\u201c{label}\u201d to {_text(value)}" for label, value in read.values()]
            found[f"set {either(changes, 'and')}"] = request.adjusted({key: one for key, (_, one) in read.items()})
    return {words: other for words, other in found.items() if other != request}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value.replace("_", " ") if isinstance(value, str) else f"{value:,g}"


def buttons(note: str, request: R, apply: Callable[[R], object], whose: str = "") -> None:
    for words, other in remedied(note, request).items():
        label = f"{whose}: {words}" if whose else words[0].upper() + words[1:]
        if st.button(plain(label), key=f"remedy-{label}-{hash(note)}", icon=":material/build:"):
            apply(other)
            st.rerun()
