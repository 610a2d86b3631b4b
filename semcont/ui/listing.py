"""The list of a visitor's studies, or answers."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.store import expiry, visitors
from semcont.store.computing import JobKind
from semcont.ui import choices, shell
from semcont.ui.text import plain, section, when

R = TypeVar("R", bound=Request)
_GONE = "made from the uploads of someone who has since removed all their data"


def opened(kind: JobKind[R, Any], name: str, way_back: str) -> R:
    """The request that the address names. If there is none, a button leads back to the form."""
    try:
        request = kind.request(name)
    except InputError:
        st.button(way_back, on_click=st.query_params.clear)
        raise
    expiry.opened(name, kind.name)
    return request


def show(title: str, kind: JobKind[R, Any], describe: Callable[[R], str], open_it: Callable[[str], None]) -> None:
    kept = visitors.runs(shell.visitor(), kind.name)
    if kept:
        section(title)
        st.caption("Only this browser lists them. Anyone with the link to one can open it.")
    for name, made in kept.items():
        request = None if (is_gone := visitors.is_withdrawn(name, kind.name)) else kind.stored(name)
        if not (request or is_gone):
            continue
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            with st.container(gap="xsmall"):
                st.markdown(f"**{plain(describe(request)) if request else f'A removed {kind.name}'}**")
                facts = _facts(request, made, kind.is_over(name)) if request else [when(made), _GONE]
                st.caption(plain(", ".join(facts)))
            if request:
                st.button("Open", key=f"open-{name}", on_click=open_it, args=(name,))
            with st.popover("Delete", type="tertiary", key=f"ask-{name}"):
                st.button("Delete for good", key=f"delete-{name}", on_click=_delete, args=(kind, name))


def _delete(kind: JobKind[Any, Any], name: str) -> None:
    kind.delete(shell.visitor(), name)
    if st.query_params.get(kind.name) == name:
        st.query_params.clear()


def _facts(request: Request, made: float, is_over: bool) -> Iterator[str]:
    yield when(made)
    yield f"seed {request.seed}"
    yield from choices.settings(request)
    if not is_over:
        yield "not finished"
