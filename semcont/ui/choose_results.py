"""An answer, provisional or final, with the ways out of it."""

from collections.abc import Callable

import streamlit as st

from semcont.core.request import Request
from semcont.engine import privacy
from semcont.engine.requests import request_of
from semcont.questions.choose import saved
from semcont.questions.choose.following import request_for
from semcont.questions.choose.record import Answer, TrialResult
from semcont.report import summary
from semcont.report.answer import panels, prose, ranking
from semcont.report.answer.exported import exported
from semcont.report.answer.methods import methods
from semcont.report.answer.page import report
from semcont.report.templating import part
from semcont.tasks.known import task_of
from semcont.ui.study_results import explore, which_scan
from semcont.ui.text import Files, download_menu, offered, plain, section

_ABREAST = 3


def downloads(answer: Answer, name: str | None) -> None:
    files: Files = {
        "Report (HTML)": ("report.html", lambda: report(answer)),
        "Answer (JSON)": (saved.RECORD, lambda: saved.as_json(answer)),
        **offered(exported(answer)),
    }
    download_menu(summary.short_name(answer.request.model), name, files)


def show(answer: Answer, next_step: Callable[[], None] = lambda: None) -> None:
    st.html(part("answer", answer.sentence, answer.use))
    next_step()
    st.html(ranking.picture(answer))
    for name, why in answer.left_out.items():
        st.warning(plain(f"{name} was left out: {why}"))
    if pair := ranking.side_by_side(answer):
        section(f"Does each {answer.terms.subject} land on its own side?")
        st.html(pair)
    if answer.explainers.keys() - {answer.use}:
        section("Why not the others" if answer.use else "How each one did")
        st.html(panels.reasons(answer))
    st.caption(plain(prose.varied(answer)))
    if answer.exhibits.maps:
        section(panels.maps_title(answer))
        st.html(panels.maps(answer))
    witnesses = list(answer.exhibits.witnesses.items())
    if witnesses:
        section("Where they went wrong")
    for first in range(0, len(witnesses), _ABREAST):
        columns = st.container(key=f"witnesses-{first}").columns(_ABREAST)
        for column, (name, trial) in zip(columns, witnesses[first:], strict=False):
            column.html(panels.witness(answer, name, trial))
            if column.button(plain(f"Open {answer.explainers[name].title} in Explore"), key=f"witness-{name}"):
                explore(_request(answer, name, trial), tab="Evidence")
    if answer.request.input == privacy.SEVERAL:
        which_scan()
    if line := prose.command(answer):
        st.expander("From the command line").code(line, "bash", wrap_lines=True)
    with st.expander("Methods, to cite"):
        st.code(methods(answer), None, wrap_lines=True)


def _request(answer: Answer, name: str, trial: TrialResult) -> Request:
    asked = answer.request
    settings = {key: value for key, value in asked.settings.items() if not key.startswith("choose.")}
    # A choice never compiles its model. A run would, and might then round its samples.
    settings |= {key: value for key, value in answer.settings.items() if key.startswith("model.")}
    settings["model.compile"] = False
    shared = {field: getattr(asked, field) for field in ("model", "labels", "steps", "seed", "target", "modality")}
    shared["like"] = asked.like or (asked.input if task_of(asked.settings).compares else None)
    source = answer.pictures[trial.case.picture]
    return request_for(request_of(Request, **shared, settings=settings), source, trial.case, name, trial.settings)
