"""The list of a visitor's studies, or answers."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import streamlit as st

from semcont.core.request import Request
from semcont.store import visitors
from semcont.store.places import Kind
from semcont.ui import choices, shell
from semcont.ui.text import plain, section, when

R = TypeVar("R", bound=Request)
Action = Callable[[str], None]
_GONE = "made from the uploads of someone who has since removed all their data"


def show(
    title: str,
    kind: Kind,
    shape: type[R],
    describe: Callable[[R], str],
    is_over: Callable[[str], bool],
    open_it: Action,
    delete: Action,
) -> None:
    kept = visitors.runs(shell.visitor(), kind)
    if kept:
        section(title)
        st.caption("Only this browser lists them. Anyone with the link to one can open it.")
    for name, made in kept.items():
        request = None if (is_gone := visitors.is_withdrawn(name, kind)) else visitors.stored(name, kind, shape)
        if not (request or is_gone):
            continue
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            with st.container(gap="xsmall"):
                st.markdown(f"**{plain(describe(request)) if request else f'A removed {kind}'}**")
                facts = _facts(request, made, is_over(name)) if request else [when(made), _GONE]
                st.caption(plain(", ".join(facts)))
            if request:
                st.button("Open", key=f"open-{name}", on_click=open_it, args=(name,))
            with st.popover("Delete", type="tertiary", key=f"ask-{name}"):
                st.button("Delete for good", key=f"delete-{name}", on_click=delete, args=(name,))


def _facts(request: Request, made: float, is_over: bool) -> Iterator[str]:
    yield when(made)
    yield f"seed {request.seed}"
    yield from choices.settings(request)
    if not is_over:
        yield "not finished"
