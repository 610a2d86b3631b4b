"""Putting words and small pictures on a page, so that a user's text stays text."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import streamlit as st
from PIL import Image
from pydantic.fields import FieldInfo
from streamlit.delta_generator import DeltaGenerator

from semcont.core.drawing import Drawing
from semcont.core.errors import count
from semcont.core.paths import data_dir
from semcont.engine.catalogue import catalogue, modalities
from semcont.report import drawings
from semcont.report.direction import escape, undirected
from semcont.report.exports import LABELS, Exports
from semcont.report.pictures import data_url
from semcont.report.templating import part

Files = dict[str, tuple[str, Callable[[], str | bytes]]]  # by label, the end of its name and what makes it


def plain(text: str) -> str:
    """For anything that Streamlit reads as Markdown.

    Its links and emoji are found after escapes are undone, so a word joiner breaks those up as well.
    """
    text = re.sub(r"(?<=www)(?=\.)|(?<=[:@])(?=\S)", "\u2060", " ".join(undirected(text).split()), flags=re.IGNORECASE)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def field_label(key: str, kind: str | None = None) -> str | None:
    """What the form calls a setting, of this modality or of any. None if there is no such setting."""
    prefix, _, field = key.partition(".")
    for group in (catalogue(one).groups.get(prefix) for one in ([kind] if kind else modalities())):
        if group and field in group.model_fields:
            return label_of(field, group.model_fields[field])
    return None


def label_of(field: str, info: FieldInfo) -> str:
    return info.title or field.replace("_", " ").capitalize()


def in_fields(words: str) -> str:
    """With the form's labels for the settings that it names, such as rise.masks=500. A quoted name is left alone."""

    def in_form(word: str) -> str:
        key, equals, _ = word.strip("().,:;").partition("=")
        if "." not in key or not (label := field_label(key)):
            return word
        return word.replace(key + equals, f"\u201c{label}\u201d{' to ' if equals else ''}", 1)

    return " ".join(map(in_form, words.split()))


def said(note: str) -> str:
    """A note or an error as Markdown, in the form's terms, with each upload under its bare name."""
    start, *uploads = note.split(f"{data_dir() / 'uploads'}{os.sep}")
    # An upload lies in its visitor's folder, and there in that of its batch.
    return plain(in_fields("".join([start, *(rest.split(os.sep, 2)[-1] for rest in uploads)])))


def when(moment: float) -> str:
    """On the visitor's own clock."""
    zone: tzinfo = timezone(timedelta(minutes=-(st.context.timezone_offset or 0)))
    with suppress(KeyError, ValueError, OSError):  # its name tells of summer time too
        zone = ZoneInfo(st.context.timezone or "")
    return f"{datetime.fromtimestamp(moment, zone):%d %b %Y, %H:%M}"


def offered(exports: Exports) -> Files:
    return {LABELS[name]: (name, make) for name, make in exports.items()}


def download_menu(title: str, name: str | None, files: Files, disabled: bool = False) -> DeltaGenerator:
    """A file is made only when it is clicked. It is named after the title, and enough of the id to tell two apart."""
    stem = ["-".join(re.findall(r"[^\W_]+", title.lower()))[:60].strip("-"), (name or "")[:6]]
    menu = st.popover("Download", icon=":material/download:", disabled=disabled)
    with menu.container(horizontal=True, gap="xsmall", width=420):
        for label, (ending, make) in files.items():
            st.download_button(label, make, "-".join(filter(None, [*stem, ending])), on_click="ignore", width=205)
    return menu


def notes_menu(notes: Sequence[str], remedy: Callable[[str], None] = lambda note: None) -> None:
    if notes:
        with st.popover(count(len(notes), "note"), icon=":material/warning:"):
            for note in dict.fromkeys(notes):
                st.markdown(said(note))
                remedy(note)


def heading(title: str, lead: str) -> None:
    st.html(f'<h1 class="headline">{escape(title)}</h1><p class="lead">{escape(lead)}</p>')


def section(title: str) -> None:
    st.html(f'<h2 class="section">{escape(title)}</h2>')


def gallery(pictures: Iterable[tuple[Image.Image | Drawing, str]], side: float = 6) -> None:
    """Captioned pictures, each `side` rem wide. A sentence takes a line."""

    def drawn(one: Image.Image | Drawing, alt: str) -> str:
        return (
            part("picture", data_url(one, 512), alt, None) if isinstance(one, Image.Image) else drawings.html(one, alt)
        )

    figures = "".join(
        f"<figure>{drawn(one, caption)}<figcaption>{escape(caption)}</figcaption></figure>" for one, caption in pictures
    )
    st.html(f'<div class="gallery" style="--side:{side}rem">{figures}</div>')


def duration(seconds: float) -> str:
    """An estimate, so no finer than one can be."""
    number, unit = (
        (seconds, "s") if seconds < 55 else (seconds / 60, "min") if seconds < 5400 else (seconds / 3600, "h")
    )
    step = 1 if number < 10 else 5 if number < 30 else 10
    return f"{max(1, step * round(number / step)):,} {unit}"
