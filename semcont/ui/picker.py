"""Picking variations by their previews. Only the family that is open is drawn, since some take a model of their own."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from semcont.core.form import Offer
from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.core.variation import BaseVariation
from semcont.engine.catalogue import catalogue
from semcont.ui import tiles
from semcont.ui.form import Draft
from semcont.ui.text import plain

_ASKED = "wants-subjects"  # once she has, the model that finds them may be fetched


def _ask() -> None:
    st.session_state[_ASKED] = True


def show(draft: Draft, label: str, key: str, offers: Mapping[str, Offer], on: Request | None, model_form: Any) -> None:
    """The session holds, under `key`, one of `offers` or a list of them. `on` has the input to draw, if any."""
    kinds = {value: catalogue(draft.request.modality).variations[offer.variation] for value, offer in offers.items()}
    many = isinstance(st.session_state[key], list)
    chosen = st.session_state[key] if many else [st.session_state[key]]
    family = _family(draft, label, key, list(kinds.values()), kinds[next(iter(chosen or offers))].family)
    shown = [value for value, kind in kinds.items() if kind.family == family]
    if not draft.fields.is_unchanged and any(kinds[value].story for value in chosen):
        _ask()
    waiting = [value for value in shown if kinds[value].story and _ASKED not in st.session_state]

    def keep() -> None:
        if (picked := st.session_state[f"{key}-tiles"].get("picked")) is not None:
            now = [value for value in offers if value in (picked if value in shown or not many else chosen)]
            st.session_state[key] = now if many else next(iter(now or chosen))

    place = st.container()
    with st.spinner("Drawing the previews"):
        drawn = {
            value: tiles.of(None if value in waiting else offers[value], on, model_form) if on else tiles.Tile()
            for value in shown
        }
    listed = [
        {"value": value, "title": offers[value].title, "help": kinds[value].__doc__ or "", **drawn[value]._asdict()}
        for value in shown
    ]
    with place:
        script = (ASSETS / "tiles.js").read_text(encoding="utf-8")
        data = {"label": label, "name": key, "many": many, "chosen": chosen, "tiles": listed}
        picker = st.components.v2.component("tiles", js=script, isolate_styles=False)
        picker(key=f"{key}-tiles", data=data, on_picked_change=keep)
        if waiting and on:
            st.button("Find the subject, and preview these", on_click=_ask, type="tertiary", icon=":material/search:")
        if set(chosen) - set(shown):
            st.caption(plain(f"Chosen: {', '.join(offers[value].title for value in chosen)}"))


def _family(draft: Draft, label: str, key: str, kinds: list[type[BaseVariation]], start: str) -> str:
    present = [kind.family for kind in kinds]
    families = [family for family in dict.fromkeys([*draft.inputs.families, *present]) if family in present]
    if len(families) == 1:
        st.html(f'<span class="tiles-label">{label}</span>')
        return start
    state = draft.fields.widget("family", start, start, key)

    def opened() -> None:
        if any(kind.story for kind in kinds if kind.family == st.session_state[state["key"]]):
            _ask()

    return str(st.pills(label, families, required=True, on_change=opened, **state))
