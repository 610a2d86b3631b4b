"""Putting words and small pictures on a page, so that a user's text stays text."""

import re
from collections.abc import Iterable
from html import escape

import streamlit as st
from PIL import Image

from semcont.engine.catalogue import catalogue
from semcont.report.pictures import data_url


def plain(text: str) -> str:
    """For anything that Streamlit reads as Markdown.

    Its links and emoji are found after escapes are undone, so a word joiner breaks those up as well.
    """
    text = re.sub(r"(?<=www)(?=\.)|(?<=[:@])(?=\S)", "\u2060", " ".join(text.split()), flags=re.IGNORECASE)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def field_label(key: str) -> str:
    """What the form calls a setting."""
    prefix, _, field = key.partition(".")
    return catalogue().groups[prefix].model_fields[field].title or field.replace("_", " ").capitalize()


def said(note: str) -> str:
    """A note or an error as Markdown. It names the form's fields where the command line names keys."""
    words = str(note)
    for key in getattr(note, "settings", ()):
        prefix, _, field = key.partition(".")
        if prefix in catalogue().groups and field in catalogue().groups[prefix].model_fields:
            label = f"\u201c{field_label(key)}\u201d"
            words = words.replace(f"{key}=", f"{label} to ").replace(key, label)
    return plain(words)


def heading(title: str, lead: str) -> None:
    st.html(f'<h1 class="headline">{escape(title)}</h1><p class="lead">{escape(lead)}</p>')


def gallery(pictures: Iterable[tuple[Image.Image, str]], side: float = 6) -> None:
    """Captioned pictures, each `side` rem wide."""
    figures = "".join(
        f'<figure><img alt="{escape(caption)}" src="{data_url(image, 512)}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
        for image, caption in pictures
    )
    st.html(f'<div class="gallery" style="--side:{side}rem">{figures}</div>')


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
