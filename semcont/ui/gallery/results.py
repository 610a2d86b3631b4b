"""A finished gallery: what it found, its averages, and a page of its maps."""

import math
from collections.abc import Sequence

import streamlit as st

from semcont.engine import privacy
from semcont.questions.explain.record import Explanation, Gallery
from semcont.report import style
from semcont.report.gallery import cards, words
from semcont.store import quotas
from semcont.ui import polling, shell
from semcont.ui.gallery import asking, finding, one_input
from semcont.ui.gallery.asking import Opened
from semcont.ui.gallery.jobs import GALLERIES
from semcont.ui.study_results import which_scan
from semcont.ui.text import plain, section

PAGE = 24  # maps
_AVERAGES = 8


def show(opened: Opened, found: finding.Found) -> None:
    gallery = opened.gallery
    with st.container(horizontal=True, vertical_alignment="center", key="conclusion"):
        st.html(cards.summary(gallery))
        if opened.is_own:
            _next_step(opened)
    if gallery.about.pending and opened.is_own:
        with shell.refusals_shown():  # that may be why it stopped
            quotas.check_room(shell.visitor())
    if not gallery:
        return
    _averages(gallery, found.label)
    section("The maps")
    finding.show(gallery)
    st.caption(plain(f"{words.colours(gallery)} {words.on_the_check(gallery)}"))
    _page(opened, found.explanations)
    if any(privacy.is_code(one.name) for one in gallery):
        which_scan()
    st.expander("Methods, to cite").code(words.methods(gallery), None, wrap_lines=True)


def _next_step(opened: Opened) -> None:
    failed = sum(one.trusted is False for one in opened.gallery)
    if opened.gallery.about.pending:
        st.button("Go on", on_click=polling.resume, args=(GALLERIES, opened.name), type="primary")
    elif failed and (other := opened.runner_up):
        label = plain(f"Try {style.title(other)} on the {failed:,} that failed")
        hint = "Where its map holds, it takes the place of the one that failed."
        st.button(label, on_click=asking.try_where_failed, args=(opened, other), help=hint)


def _averages(gallery: Gallery, label: str | None) -> None:
    some = sorted((one for one in gallery.averages if label in (None, one.label)), key=lambda one: not one.finding)
    if some:
        section(cards.averages_title(gallery))
        st.html(cards.averages(gallery, some[:_AVERAGES]))
    if some[_AVERAGES:]:
        st.caption(f"There are {len(some) - _AVERAGES:,} more. Pick a {gallery.terms.subject} below to see its own.")


def _page(opened: Opened, shown: Sequence[Explanation]) -> None:
    gallery, pages = opened.gallery, math.ceil(len(shown) / PAGE)
    if not shown:
        st.info("No map fits all of these choices.")
        return
    page, (count, turning) = 1, st.columns(2, vertical_alignment="center")
    if pages > 1:
        key = f"page-{opened.name}-{pages}-{finding.fingerprint()}"
        page = turning.pagination(pages, key=key, persist_state="session")
    first = (page - 1) * PAGE
    some = shown[first : first + PAGE]
    count.caption(f"{first + 1:,} to {first + len(some):,} of {len(shown):,}. Open one to ask more about it.")
    with st.container(key="cards-of-wide" if cards.is_wide(gallery) else "cards"):
        for one in some:
            with st.container(gap=None):
                st.html(f'<div class="semcont">{cards.card(gallery, one)}</div>')
                label, key = plain(f"Open {one.name}"), f"card-{one.trial}"
                st.button(label, key=key, on_click=one_input.go_to, args=(one,), type="tertiary")
