"""The Runs page: the visitor's own runs, to reopen, compare or delete."""

from datetime import datetime

import streamlit as st

from semcont.core.errors import InputError
from semcont.report import summary
from semcont.storage import visitors
from semcont.storage.record import Record, read_record
from semcont.ui import compare, shell, state
from semcont.ui.text import heading, plain


def _describe(run: str) -> tuple[str, str]:
    try:
        request = visitors.request(run) or read_record(visitors.folder(run), Record).experiment.request()
    except InputError as error:
        return "A damaged run", str(error)
    facts = [f"{request.steps} steps"] if request.steps else []
    facts.append(f"seed {request.seed}")
    if visitors.request(run):
        facts += [f"{key} {summary.short_name(str(value))}" for key, value in request.settings.items()]
    else:
        facts.append("uploaded")
    if not visitors.is_saved(run):
        facts.append("not finished")
    return summary.headline(request), ", ".join(facts)


def _delete(run: str) -> None:
    state.jobs().cancel(run)
    visitors.delete(shell.visitor(), run)


def _delete_all() -> None:
    visitor = shell.visitor()
    for kind in visitors.KINDS:
        for name in visitors.runs(visitor, kind):
            state.jobs().cancel(name)
    visitors.delete_all(visitor)


def show() -> None:
    if {"a", "b"} <= set(st.query_params):
        compare.show(st.query_params["a"], st.query_params["b"])
        return
    with st.container(key="prose"):
        top = st.container(horizontal=True, vertical_alignment="center")
        ticked = []
        runs = visitors.runs(shell.visitor())
        for run, made in runs.items():
            title, facts = _describe(run)
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                with st.container():
                    if st.checkbox(f"**{plain(title)}**", key=f"tick-{run}", disabled=not visitors.is_saved(run)):
                        ticked.append(run)
                    st.caption(plain(f"{datetime.fromtimestamp(made):%d %b %Y, %H:%M}, {facts}"))
                if st.button("Open", key=f"open-{run}"):
                    st.switch_page("app.py", query_params={"run": run})
                with st.popover("Delete", type="tertiary", key=f"ask-{run}"):
                    st.button("Delete for good", key=f"delete-{run}", on_click=_delete, args=(run,))
        if not runs:
            st.info("Every run that you start on the Explore page is kept here.")
        with top:
            heading(
                "Your runs", "Only this browser lists them. Anyone with a run's link can open it. Tick two to compare."
            )
            if st.button("Compare", type="primary", disabled=len(ticked) != 2):
                st.query_params.update(a=ticked[1], b=ticked[0])
                st.rerun()
        hint = "The zip from the Download menu, or run.json and trace.npz together."
        if files := st.file_uploader("Open a downloaded run", accept_multiple_files=True, help=hint):
            run = visitors.unpack(shell.visitor(), {file.name: file.getvalue() for file in files})
            st.switch_page("app.py", query_params={"run": run})
        st.caption("Your uploads stay on the server until you delete the runs, studies and answers that use them.")
        with st.popover("Remove all my data", type="tertiary"):
            st.button("Remove my runs, studies, answers and uploads for good", on_click=_delete_all)
