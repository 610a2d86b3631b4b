"""Her answers, runs, galleries, studies and uploads: to name, open, compare or delete."""

from collections import Counter

import streamlit as st

from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.store import computing, packing, places, quotas
from semcont.ui import editing, shell
from semcont.ui.comparing import page as comparing
from semcont.ui.text import heading, plain, said, when
from semcont.ui.work import items
from semcont.ui.work.items import Item
from semcont.ui.work.kinds import KINDS

_PAGE = 20  # rows


def show() -> None:
    if {"a", "b"} <= set(st.query_params):
        comparing.show()
        return
    with st.container(key="prose"):
        top, found = st.container(horizontal=True, vertical_alignment="center"), items.everything()
        is_over = _room()
        ticked = [one for one in _picked(found, is_over) if _row(one)]
        if not found:
            st.info("Nothing yet. All that you upload or compute on the other pages is kept here.")
        with top:
            lead = "Only this browser lists it. Anyone with a result's link can open that."
            heading("Your work", f"{lead} Tick two finished results of one kind to compare them.")
            if st.button("Compare", type="primary", disabled=len(ticked) != 2 or ticked[0].kind != ticked[1].kind):
                before, after = sorted(ticked, key=lambda one: one.made)
                st.switch_page(comparing.PAGE, query_params=comparing.address(before.kind, before.name, after.name))
        _import()
        with st.popover("Remove all my data", type="tertiary"):
            st.caption("With them go their cached heatmaps, and any work that others made from your inputs.", width=340)
            st.button("Remove my runs, studies, answers, galleries and uploads for good", on_click=_delete_all)


def _room() -> bool:
    """Returns whether she keeps more than she may."""
    if not (allowed := limits()):
        return False
    excess = quotas.used_by(shell.visitor()) - allowed.visitor_mb * MB
    kept = f"You keep {quotas.what_is_kept(shell.visitor())}."
    if excess > 0:
        over = f"That is over the {allowed.visitor_mb:,g} MB that this server allows"
        st.warning(f"{kept} {over}: delete {quotas.size_text(excess)} to go on. The largest are listed first.")
    else:
        expiry = f"deletes work that nobody has opened for {allowed.days:g} days"
        st.caption(f"{kept} This server allows {allowed.visitor_mb:,g} MB, and {expiry}.")
    return excess > 0


def _picked(found: list[Item], largest_first: bool) -> list[Item]:
    counts = Counter(one.kind for one in found)
    titles = {kind: f"{places.PLURAL.get(kind, 'uploads').capitalize()} ({counts[kind]})" for kind in counts}
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(counts) > 1:
            kinds = [kind for kind in (*KINDS, items.UPLOAD) if kind in counts]
            kind = st.pills("Show only", kinds, format_func=titles.__getitem__, label_visibility="collapsed")
            found = [one for one in found if kind in (None, one.kind)]
        if found[1:] and st.toggle("Largest first", largest_first):
            found.sort(key=lambda one: -one.size)
        page = st.pagination(-(-len(found) // _PAGE)) if found[_PAGE:] else 1
    return found[(page - 1) * _PAGE : page * _PAGE]


def _row(one: Item) -> bool:
    """Returns whether it is ticked."""
    key, title = f"{one.kind}-{one.name}", f"**{plain(one.given_title or one.title)}**"
    facts = [one.kind.capitalize(), one.state, quotas.size_text(one.size), when(one.made)]
    facts += [one.title if one.given_title else "", *one.outcome.facts]
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"row-{key}"):
        if picture := one.outcome.picture:
            st.html(f'<img class="thumbnail" alt="One of its frames" src="{picture}">', width="content")
        with st.container(gap="xxsmall", key=f"about-{key}"):
            is_ticked = one.can_be_compared and st.checkbox(title, key=f"tick-{key}")
            if not one.can_be_compared:
                st.markdown(title + (f" :orange-badge[{one.state}]" if one.state else ""))
            st.markdown(said(one.outcome.finding))
            st.caption(plain(" \u00b7 ".join(filter(None, facts))))
        if one.kind in KINDS and st.button("Open", key=f"open-{key}"):
            st.switch_page(KINDS[one.kind].page, query_params={one.kind: one.name})
        with st.popover("Name", type="tertiary", key=f"naming-{key}"):
            field = f"name-{key}"
            label = f"A name for this {one.kind}"
            st.text_input(label, one.given_title, 80, field, on_change=lambda: one.rename(st.session_state[field]))
        if one.delete:
            with st.popover("Delete", type="tertiary", key=f"ask-{key}"):
                st.button("Delete for good", key=f"delete-{key}", on_click=one.delete)
    return is_ticked


def _delete_all() -> None:
    for kind in places.KINDS:
        editing.close(kind)
    computing.delete_all(shell.visitor())
    st.toast("All your data is removed.")


def _import() -> None:
    hint = "The zip from the Download menu, or run.json and trace.npz together."
    if files := st.file_uploader("Open a downloaded run", accept_multiple_files=True, help=hint):
        with shell.refusals_shown():
            run = packing.unpack(shell.visitor(), {file.name: file.getvalue() for file in files})
            st.switch_page("app.py", query_params={"run": run})
