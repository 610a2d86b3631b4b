"""A field for what a visitor types. Like her files, it is remembered when an example takes the form's place."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from semcont.store import places
from semcont.ui import shell
from semcont.ui.fields import Fields


def typed_in(widget: Callable[..., Any], fields: Fields, label: str, start: str, **more: Any) -> str:
    """A field that she opens later has what she last typed there. One that shows other text offers hers."""
    memory = places.drafts(shell.visitor()) / f"{places.name_of(fields.initial.modality, label)}.typed"
    hers = json.loads(memory.read_bytes()) if memory.exists() else ""
    state = fields.widget(label, hers if hers and not fields.is_new else start, "")
    key = state["key"]
    text = widget(label, on_change=_remember, args=(memory, key), **state, **more)
    if hers.strip() not in ("", text.strip()):
        st.button("Bring back what I typed", key=f"{key}-back", on_click=_bring_back, args=(key, hers))
    return text


def _remember(memory: Path, key: str) -> None:
    """A callback, since the click that ends her typing may be on an example, and this field is then not drawn."""
    places.keep({memory.name: json.dumps(st.session_state[key]).encode()}, memory.parent)


def _bring_back(key: str, text: str) -> None:
    st.session_state[key] = text
