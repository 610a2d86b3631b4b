"""Placing the eyes on a portrait, by clicking on them."""

import numpy as np
import streamlit as st
from PIL import Image

from semcont.core.digests import key as digest
from semcont.core.errors import InputError
from semcont.core.paths import ASSETS
from semcont.core.request import Request
from semcont.modalities.image.drawn import glasses
from semcont.modalities.image.variations import PHOTO_EYES, Glasses
from semcont.report.pictures import data_url, picture
from semcont.ui.fields import Fields
from semcont.ui.text import gallery

_HTML = """<div class="frame"><img alt="The portrait: click one eye, then the other" draggable="false">
<span class="mark" hidden></span><span class="mark" hidden></span></div>"""
_CSS = """
.frame { position: relative; width: fit-content; }
img { display: block; max-width: 100%; max-height: 22rem; border-radius: 4px; cursor: crosshair; }
.mark { position: absolute; width: 8px; height: 8px; translate: -50% -50%; border: 2px solid #fff;
  border-radius: 50%; box-shadow: 0 0 0 1.5px #000; pointer-events: none; }
"""
_SIDE = 512


def show(fields: Fields, request: Request, whole: Image.Image) -> None:
    """The clicks are written into the sidebar's field, which stays the one source of the setting."""
    variation = Glasses.parse(request.settings)
    eyes = variation.eyes or PHOTO_EYES.get(request.input, ())
    scope = fields.scope("image")
    key = fields.key("eyes", scope)

    def keep() -> None:
        if placed := st.session_state[key].get("placed"):
            st.session_state[fields.key("glasses.eyes", scope)] = ", ".join(f"{float(share):.4f}" for share in placed)

    scale = _SIDE / max(whole.size)  # a small picture is enlarged, or its eyes could not be hit
    shown = whole.resize((max(1, round(whole.width * scale)), max(1, round(whole.height * scale))))
    with st.container(horizontal=True, gap="medium", border=True):
        script = (ASSETS / "eyes.js").read_text(encoding="utf-8")
        picker = st.components.v2.component("eyes", html=_HTML, css=_CSS, js=script)
        data = {"picture": data_url(shown, _SIDE), "eyes": list(eyes), "source": digest(request.input)}
        picker(key=key, data=data, width="content", on_placed_change=keep)
        with st.container(width=260):
            st.markdown("**Place the eyes**")
            st.caption(
                "Click one eye, then the other. Click both again to correct them, "
                "or type their places under *More about the glasses*."
            )
            if eyes:
                gallery([(_close_up(shown, eyes, variation.style), "How the glasses will sit")], 14)
    if not eyes:
        raise InputError("Glasses need to know where the eyes are. Click on them in the picture above.", "no_eyes")


def _close_up(image: Image.Image, shares: tuple[float, ...], style: str) -> Image.Image:
    left, right = glasses.eyes_in(shares, (image.height, image.width))
    side = 256
    step = 3.2 * abs(right - left) / side
    corner = (left + right) / 2 - step * side * (0.5 + 0.5j)
    box = (corner.real, corner.imag, corner.real + step * side, corner.imag + step * side)
    near = image.transform((side, side), Image.Transform.EXTENT, box, Image.Resampling.BICUBIC, fillcolor="grey")
    at = glasses.from_eyes(corner + step * glasses.pixel_centres((side, side)), left, right)
    return picture(glasses.wear(np.asarray(near) / 255, at, style))
