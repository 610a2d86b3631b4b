"""Placing two points on a picture, by clicking on them."""

from typing import Any

import streamlit as st

from semcont.core.digests import key as digest
from semcont.core.errors import InputError
from semcont.core.form import Points
from semcont.core.paths import ASSETS
from semcont.report import drawings
from semcont.report.pictures import data_url
from semcont.ui.fields import Fields
from semcont.ui.text import gallery

_HTML = """<div class="frame"><img draggable="false">
<span class="mark" hidden></span><span class="mark" hidden></span></div>"""
_CSS = """
.frame { position: relative; width: fit-content; }
img { display: block; max-width: 100%; max-height: 22rem; border-radius: 4px; cursor: crosshair; }
.mark { position: absolute; width: 8px; height: 8px; translate: -50% -50%; border: 2px solid #fff;
  border-radius: 50%; box-shadow: 0 0 0 1.5px #000; pointer-events: none; }
"""


def show(fields: Fields, asked: Points, source: Any) -> None:
    """The clicks are written into the sidebar's field, which stays the one source of the setting."""
    scope = fields.scope("input")
    key = fields.key("points", scope)

    def keep() -> None:
        if placed := st.session_state[key].get("placed"):
            st.session_state[fields.key(asked.key, scope)] = ", ".join(f"{float(share):.4f}" for share in placed)

    with st.container(horizontal=True, gap="medium", border=True):
        script = (ASSETS / "points.js").read_text(encoding="utf-8")
        picker = st.components.v2.component("points", html=_HTML, css=_CSS, js=script)
        picture = data_url(drawings.image(asked.picture), 512)
        data = {"picture": picture, "alt": asked.alt, "points": list(asked.placed), "source": digest(source)}
        picker(key=key, data=data, width="content", on_placed_change=keep)
        with st.container(width=260):
            st.markdown(f"**{asked.title}**")
            st.caption(asked.help)
            gallery(((drawings.image(one), caption) for one, caption in asked.outcome), 14)
    if not asked.placed:
        raise InputError(asked.missing, "no_points")
