"""A form beside the result that it made. Once it is changed it is a draft, which outlives a reload."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from semcont.core.request import Request
from semcont.store import visitors
from semcont.store.places import Kind
from semcont.ui import brought, shell, uploading
from semcont.ui.fields import Fields
from semcont.ui.form import Draft

EDITING = "edit"  # in the address, while a draft stands in the result's place


@dataclass
class _Form:
    of: str | None  # the result's id
    fields: Fields
    untouched: Request | None  # what it gave before any change; None if it began as a draft
    kept: Request


def show(kind: Kind, name: str | None, request: Request, draw: Callable[[Fields], Draft]) -> tuple[Draft, bool]:
    """The draft, and whether it was changed. A result is never shown beside choices that did not make it."""
    form, top = st.session_state.get(f"form-{kind}"), st.container()
    if form is None or form.of != name:
        goes_on = name is None or EDITING in st.query_params
        restored = visitors.draft(shell.visitor(), kind, type(request)) if goes_on else None
        fields = Fields(restored or request)
        fields.is_unchanged = name is not None and not restored
        draft = draw(fields)
        fields.is_new = False
        form = st.session_state[f"form-{kind}"] = _Form(
            name, fields, None if restored else draft.request, draft.request
        )
    else:
        draft = draw(form.fields)
    draft.revise = partial(revise, kind)
    is_changed = draft.request != form.untouched
    if is_changed and form.fields.is_unchanged:
        form.fields.is_unchanged = False
        st.rerun()
    if draft.request != form.kept:
        visitors.keep_draft(shell.visitor(), kind, draft.request if is_changed else None)
        form.kept = draft.request
    uploading.let_go()
    brought.note(draft, request)
    with top:
        brought.offer(draft)
    if name and is_changed != (EDITING in st.query_params):
        st.query_params.update({EDITING: "1"}) if is_changed else st.query_params.pop(EDITING)
    return draft, is_changed


def shown(kind: Kind) -> str | None:
    """The result whose form was last drawn."""
    form = st.session_state.get(f"form-{kind}")
    return form.of if form else None


def close(kind: Kind) -> None:
    st.session_state.pop(f"form-{kind}", None)
    st.query_params.pop(EDITING, None)


def revise(kind: Kind, request: Request) -> None:
    """The open form starts again from `request`, as a draft."""
    has_a_result = shown(kind)
    begin(kind, request)
    if has_a_result:
        st.query_params[EDITING] = "1"


def begin(kind: Kind, request: Request | None) -> None:
    """The next form of this kind starts from `request` or, for None, afresh."""
    visitors.keep_draft(shell.visitor(), kind, request)
    close(kind)
