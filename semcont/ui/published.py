"""The paper's figures as they ship, and the paper's values beside a run that repeats one."""

import streamlit as st

from semcont.core.paths import ASSETS
from semcont.core.trace import Trace
from semcont.engine.requests import given_in
from semcont.paper import figures
from semcont.paper.figures import Figure
from semcont.report.paper import drawing, tables
from semcont.store import visitors
from semcont.ui import view
from semcont.ui.text import section

HOME = ASSETS / "paper"


@st.cache_resource(show_spinner=False)
def shipped(experiment: str) -> tuple[list[Figure], str]:
    """With the command that made them."""
    return figures.load(HOME / experiment)


@view.once
def _table(trace: Trace, name: str, setting: str) -> str:
    return tables.beside_published([drawing.figure_of(name, setting, trace.request, trace)]).html()


def show(run: str, trace: Trace) -> None:
    asked = visitors.request(run)
    for figure in (*shipped("shapes")[0], *shipped("faces")[0]):
        if asked and trace.maps and given_in(figure.request) == given_in(asked):
            section(f"This run beside the paper's Figure {figure.published.figure}")
            st.html(_table(trace, figure.name, figure.setting))
