"""The Runs page: the visitor's own runs, to name, reopen, compare or delete."""

from dataclasses import dataclass

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.engine.scoring import answer_of
from semcont.report import drawings, style, summary
from semcont.report.pictures import data_url
from semcont.store import computing, packing, places, quotas, saved, visitors
from semcont.ui import choices, compare, editing, shell
from semcont.ui.text import heading, in_fields, plain, when


@dataclass(frozen=True)
class Card:
    title: str
    facts: list[str]
    conclusion: str
    picture: str | None = None


@st.cache_resource(max_entries=2048, show_spinner=False)
def _saved_card(run: str, written: int | None) -> Card:
    trace = saved.load(places.folder(run))
    facts = [
        f"explains {trace.label(trace.target)}",
        ", ".join(map(style.title, trace.maps)),
        f"seed {trace.request.seed}",
    ]
    conclusion = "Cancelled. Open it to resume." if trace.noted("cancelled") else in_fields(answer_of(trace).sentence)
    return Card(
        summary.headline(trace.request),
        list(filter(None, facts)),
        conclusion,
        data_url(drawings.image(trace.drawing_of(len(trace.frames) // 3)), 256),
    )


def _card(run: str) -> Card:
    try:
        asked, written = visitors.request(run), visitors.written(run)
        more = choices.settings(asked) if asked else ["opened from a file"]
        if written is None and asked:
            facts = [", ".join(map(style.title, asked.explainers)), f"seed {asked.seed}", *more]
            return Card(summary.headline(asked), facts, "It is not finished.")
        card = _saved_card(run, written)
    except InputError as error:
        return Card("A removed run" if visitors.is_withdrawn(run) else "A damaged run", [], str(error))
    return Card(card.title, card.facts + more, card.conclusion, card.picture)


def _delete_all() -> None:
    for kind in places.KINDS:
        editing.close(kind)
    computing.delete_all(shell.visitor())
    st.toast("All your data is removed.")


def _rename(run: str) -> None:
    visitors.rename(shell.visitor(), run, st.session_state[f"name-{run}"])


def _row(run: str, made: float) -> bool:
    """Returns whether it is ticked."""
    card, name = _card(run), visitors.title(shell.visitor(), run)
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"row-{run}"):
        if card.picture:
            st.html(f'<img class="thumbnail" alt="One of its frames" src="{card.picture}">', width="content")
        with st.container(gap="xxsmall"):
            is_ticked = st.checkbox(f"**{plain(name or card.title)}**", key=f"tick-{run}", disabled=not card.picture)
            st.markdown(plain(card.conclusion))
            st.caption(plain(" \u00b7 ".join([when(made), *([card.title] if name else []), *card.facts])))
        if st.button("Open", key=f"open-{run}"):
            st.switch_page("app.py", query_params={"run": run})
        with st.popover("Name", type="tertiary", key=f"naming-{run}"):
            st.text_input("A name for this run", name, 80, key=f"name-{run}", on_change=_rename, args=(run,))
        with st.popover("Delete", type="tertiary", key=f"ask-{run}"):
            st.button(
                "Delete for good", key=f"delete-{run}", on_click=computing.RUNS.delete, args=(shell.visitor(), run)
            )
    return is_ticked


def _import() -> None:
    hint = "The zip from the Download menu, or run.json and trace.npz together."
    if files := st.file_uploader("Open a downloaded run", accept_multiple_files=True, help=hint):
        with shell.refusals_shown():
            run = packing.unpack(shell.visitor(), {file.name: file.getvalue() for file in files})
            st.switch_page("app.py", query_params={"run": run})


def show() -> None:
    if {"a", "b"} <= set(st.query_params):
        compare.show(st.query_params["a"], st.query_params["b"])
        return
    with st.container(key="prose"):
        top = st.container(horizontal=True, vertical_alignment="center")
        runs = visitors.runs(shell.visitor())
        ticked = [run for run, made in runs.items() if _row(run, made)]
        if not runs:
            st.info("Every run that you start on the Explore page is kept here.")
        with top:
            heading(
                "Your runs", "Only this browser lists them. Anyone with a run's link can open it. Tick two to compare."
            )
            if st.button("Compare", type="primary", disabled=len(ticked) != 2):
                st.query_params.update(a=ticked[1], b=ticked[0])
                st.rerun()
        _import()
        if allowed := limits():
            used = quotas.used_by(shell.visitor()) / MB
            st.caption(
                f"You keep {used:,.0f} MB of {allowed.visitor_mb:,g}. "
                f"This server deletes work that nobody has opened for {allowed.days:g} days."
            )
        with st.popover("Remove all my data", type="tertiary"):
            st.caption("With them go their cached heatmaps, and any work that others made from your inputs.", width=340)
            st.button("Remove my runs, studies, answers, galleries and uploads for good", on_click=_delete_all)
