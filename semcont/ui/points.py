"""Marking a picture, with clicks or a box."""

from typing import Any

import streamlit as st

from semcont.core.digests import key as digest
from semcont.core.errors import InputError
from semcont.core.form import Points
from semcont.core.paths import ASSETS
from semcont.report import drawings
from semcont.report.pictures import data_url
from semcont.ui.fields import Fields
from semcont.ui.text import gallery, plain

_HTML = """<div class="tools" role="radiogroup" aria-label="How to mark the picture"></div>
<div class="frame"><img draggable="false"><div class="marks"></div></div>"""
_CSS = """
.frame { position: relative; width: fit-content; user-select: none; -webkit-touch-callout: none; }
[data-tool="box"] img { touch-action: none; }
img { display: block; max-width: 100%; max-height: 20rem; border-radius: 4px; cursor: crosshair; }
.marks span { position: absolute; border: 2px solid #fff; box-shadow: 0 0 0 1.5px #000; pointer-events: none; }
.marks .box { box-sizing: border-box; border-style: dashed; }
.marks :not(.box) { width: 8px; height: 8px; translate: -50% -50%; border-radius: 50%; }
.marks :is(.add, .take) { width: 14px; height: 14px; color: #fff; font: bold 14px/14px sans-serif; text-align: center; }
.add { background: #1f6fb8; } .add::after { content: "+"; }
.take { background: #b3261e; } .take::after { content: "\\2212"; }
.tools { display: flex; flex-wrap: wrap; gap: 0 0.9rem; font-size: 0.875rem; }
.tools label { display: flex; align-items: center; gap: 0.3rem; min-height: 2.2rem; margin-top: -0.4rem; }
.tools input { margin: 0; accent-color: var(--st-primary-color); }
"""


def show(fields: Fields, asked: Points, source: Any) -> None:
    """The marks are written into the sidebar's fields, which stay the one source of the settings."""
    scope = fields.scope("input")
    key = fields.key("points", (scope, bool(asked.found)))

    def write(placed: dict[str, list[float]]) -> None:
        for tool in asked.tools:
            shares = ", ".join(f"{float(share):.4f}" for share in placed.get(tool.key, ()))
            st.session_state[fields.key(tool.key, scope)] = shares or None

    def keep() -> None:
        if placed := st.session_state[key].get("placed"):
            write(placed)

    def start_afresh() -> None:
        write({})
        if asked.file:
            fields.upload_field(asked.file, scope=scope).hold({})

    with st.container(horizontal=True, gap="medium", border=True):
        script = (ASSETS / "points.js").read_text(encoding="utf-8")
        picker = st.components.v2.component("points", html=_HTML, css=_CSS, js=script)
        picture, tools = data_url(drawings.image(asked.picture), 512, "jpeg"), [one._asdict() for one in asked.tools]
        data = {"picture": picture, "alt": asked.alt, "tools": tools, "source": digest(source)}
        picker(key=key, data=data, width="content", on_placed_change=keep)
        with st.container(width=260):
            st.markdown(f"**{asked.title}**")
            st.caption(asked.help + plain(asked.found))
            gallery(((drawings.image(one), caption) for one, caption in asked.outcome), 14)
            if asked.is_marked:
                st.button("Start afresh", key=f"{key}-afresh", on_click=start_afresh, icon=":material/undo:")
    if asked.missing:
        raise InputError(asked.missing, "no_points")
