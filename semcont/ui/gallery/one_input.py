"""One input of a gallery: its map and its check, and beside them the answer to a further question."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import streamlit as st
from PIL import Image

from semcont.core.errors import InputError
from semcont.engine.catalogue import catalogue
from semcont.questions.explain.record import Explanation, Gallery
from semcont.report import style
from semcont.report.gallery import cards, words
from semcont.report.pictures import data_url
from semcont.report.templating import part, render
from semcont.store import expiry, places
from semcont.ui import explainer_form, polling, shell, state
from semcont.ui.gallery import asking
from semcont.ui.gallery.asking import Opened
from semcont.ui.gallery.jobs import QUESTIONS
from semcont.ui.text import plain

INPUT = "input"  # in the address
_LETTERS = 26  # of a label on a button
_PIXELS = 1200  # of the overlay on the page, at most


def key_of(one: Explanation) -> str:
    """It stays when another explainer's map takes this one's place, and puts no file's name in the address."""
    return places.name_of(one.name, one.content)[:12]


def go_to(one: Explanation | None) -> None:
    st.query_params.pop(QUESTIONS.name, None)
    st.query_params.update({INPUT: key_of(one)}) if one else st.query_params.pop(INPUT, None)


def show(opened: Opened, one: Explanation, among: Sequence[Explanation]) -> None:
    _way_around(one, among)
    _sound(opened, one)
    asks = st.container()
    first, second = st.container(key="maps").columns(2, gap="medium")
    with first:
        _map(opened.gallery, one, "first")
    with asks, shell.refusals_shown():
        _questions(opened, one)
    with second, shell.refusals_shown():
        _answer(opened, one)


def _way_around(one: Explanation, among: Sequence[Explanation]) -> None:
    place = next((place for place, other in enumerate(among) if other is one), None)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button("All maps", on_click=go_to, args=(None,), icon=":material/arrow_back:")
        st.markdown(f"**{plain(one.name)}**", width="stretch")
        if place is not None and among[1:]:
            st.caption(f"{place + 1:,} of {len(among):,}", width="content")
            for label, to in (("Previous", place - 1), ("Next", place + 1)):
                st.button(label, on_click=go_to, args=(among[to % len(among)],))


@st.cache_resource(max_entries=16, show_spinner=False)
def _overlay(path: Path) -> str:
    """Its name holds a digest of its content."""
    with Image.open(path, formats=["PNG", "JPEG"]) as image:
        return data_url(image, _PIXELS, kind="jpeg" if max(image.size) > 400 else "png")


def _map(gallery: Gallery, one: Explanation, key: str) -> None:
    alt = f"{words.title(gallery, one.explainer)} on {one.name}"
    drawn = cards.thumbnail(gallery, one) if one.panel.is_wide else part("picture", _overlay(one.overlay), alt, None)
    st.html(render("gallery/large.html", gallery=gallery, one=one, words=words, drawn=drawn))
    with st.container(horizontal=True, gap="xsmall"):
        for label, file in (("Overlay", one.overlay_file), ("Raw map", one.map_file)):
            path, icon = gallery.home.path / file, ":material/download:"
            st.download_button(label, path.read_bytes, path.name, key=f"{key}-{label}", on_click="ignore", icon=icon)


def _sound(opened: Opened, one: Explanation) -> None:
    modality = catalogue(opened.request.modality).modality
    if modality.audible:
        with suppress(InputError):  # its upload may be gone
            st.audio(modality.as_heard(opened.source(one), opened.request.settings), "audio/mpeg")


def _questions(opened: Opened, one: Explanation) -> None:
    gallery, subject = opened.gallery, opened.gallery.terms.subject
    labels = dict(enumerate(opened.labels))
    first = {guess.output: f"{guess.label} ({gallery.terms.text(guess.score)})" for guess in one.leading}
    first |= {one.truth.output: f"{one.truth.label} (the true class)"} if one.truth and one.is_mistake else {}
    titles = {output: title for output, title in (first | labels | first).items() if output != one.target}
    own = labels.get(one.target) or one.label

    def put(explainer: str, target: Any = one.target, against: Any = one.against) -> None:
        with shell.refusals_shown():
            st.query_params[QUESTIONS.name] = asking.ask(opened, one, explainer, target, against)

    with st.container(horizontal=True, vertical_alignment="bottom", key="asks", border=True):
        if titles:
            more: dict[str, Any] = {"key": f"other-{one.trial}", "accept_new_options": not labels, "width": 260}
            other = st.selectbox(f"Another {subject}", titles, format_func=lambda key: titles.get(key, key), **more)
            name = labels.get(other) or titles.get(other, other)
            st.button(plain(f"What speaks for {_short(name)}?"), on_click=put, args=(one.explainer, other, None))
            why = plain(f"Why {_short(own)} and not {_short(name)}?")
            st.button(why, on_click=put, args=(one.explainer, one.target, other))
        for name in one.failed if one.trusted else ():
            st.button(plain(f"Show {words.title(gallery, name)}, which failed"), on_click=put, args=(name,))
        if not one.trusted and (second := opened.runner_up):
            kind: Any = "primary" if one.trusted is False else "secondary"
            st.button(plain(f"Try {style.title(second)} on it"), on_click=put, args=(second,), type=kind)
        with st.popover("Another explainer", type="tertiary", key=f"explainers-{st.query_params.get(QUESTIONS.name)}"):
            present = explainer_form.present(catalogue(opened.request.modality).modality)
            with st.container(horizontal=True, gap="xsmall", width=420):
                for name in (name for name in present if name != one.explainer):
                    st.button(plain(style.title(name)), key=f"by-{name}", on_click=put, args=(name,))


def _short(label: str) -> str:
    return "\u201c" + (label if len(label) <= _LETTERS else f"{label[: _LETTERS - 1].rstrip()}\u2026") + "\u201d"


def _answer(opened: Opened, one: Explanation) -> None:
    name = st.query_params.get(QUESTIONS.name)
    is_asked = name and QUESTIONS.folder(name) in places.questions_on(opened.gallery.home.path)
    if not (name and is_asked and (request := QUESTIONS.stored(name)) and one.name in request.input):
        st.caption("What you ask above is shown here, beside the first map.")
        return
    expiry.opened(name, QUESTIONS.name)
    if job := QUESTIONS.running(shell.visitor(), name):
        polling.follow(QUESTIONS, name, job, every=0.5)
    elif answer := state.opened(QUESTIONS, QUESTIONS.folder(name)):
        _map(answer, answer[0], "second")
    else:
        st.caption("It was cancelled.")
