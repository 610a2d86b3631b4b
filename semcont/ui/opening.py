"""The work that a page's address names."""

from typing import Any, TypeVar

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.request import Request
from semcont.store import expiry, visitors
from semcont.store.computing import JobKind
from semcont.ui import shell

R = TypeVar("R", bound=Request)


def request(kind: JobKind[R, Any], name: str, way_back: str) -> R:
    """If there is none, a button leads back to the form."""
    try:
        found = kind.request(name)
    except InputError:
        st.button(way_back, on_click=st.query_params.clear)
        raise
    expiry.opened(name, kind.name)
    return found


def titled(kind: JobKind[Any, Any], name: str | None, headline: str) -> str:
    """After the name that she gave it, if any."""
    title = name and visitors.title(shell.visitor(), name, kind.name)
    return f"{title}: {headline}" if title else headline
