"""The Paper page: the published results beside ours, from what `semcont reproduce` made."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from semcont.paper.figures import SETTINGS, Figure
from semcont.paper.published import FACES, SHAPES, Published
from semcont.questions.study.results import Group
from semcont.report import summary
from semcont.report.paper import comparison, drawing, tables
from semcont.report.study import words
from semcont.ui import address, published, state, study_results
from semcont.ui.jobs import STUDIES
from semcont.ui.study_results import finding
from semcont.ui.text import heading, plain, section


def show() -> None:
    heading(
        "The paper's experiments, repeated",
        "Huang et al., \u201cBeyond the Veil of Similarity: Quantifying Semantic Continuity in Explainable AI\u201d, "
        "xAI 2024, arXiv:2407.12950. Nothing here is tuned toward its numbers.",
    )
    shapes, faces = st.tabs(["Shapes", "Faces"], key="experiment", bind="query-params")
    with shapes if shapes.open else faces:
        (_shapes if shapes.open else _faces)()


def _precomputed(command: str, source: str) -> None:
    st.caption(f"**Precomputed** with `{command}`. {source}")


def _figure(among: Mapping[str, Published], first: str, key: str) -> str:
    """Its name goes into the address."""
    titles = {name: f"Figure {one.figure}: {one.title}" for name, one in among.items()}
    return address.choice(
        st.segmented_control, key.capitalize(), key, titles, first, required=True, label_visibility="collapsed"
    )


def _shapes() -> None:
    made, command = published.shipped("shapes")
    _precomputed(command, "The model and the series are semcont's own, made after the paper's description.")
    name = _figure(SHAPES, "rotation", "figure")
    same = [figure for figure in made if figure.name == name]
    for figure in same:
        finding(comparison.findings(figure))
    st.html(tables.beside_published(same).html())
    for column, figure in zip(st.container(key="halves-runs").columns(2, gap="medium"), same, strict=True):
        with column:
            _run(figure, SETTINGS[figure.setting])


def _faces() -> None:
    made, command = published.shipped("faces")
    _precomputed(
        command,
        "The authors' faces and model are not public, so these faces are drawn and the model is trained on drawings. "
        "The explainers have our defaults.",
    )
    results = state.opened(STUDIES, published.HOME / "faces")
    rankings = state.rankings(published.HOME / "faces", results.lead)
    section(f"Our ranking over {len(results.finished)} series, beside the paper's")
    st.caption(f"{words.measure_name(results, results.lead)}. The paper's order comes from four chosen series.")
    first, *claims = comparison.ranking_findings(rankings[Group()])
    finding(first)
    st.html(f'<ul class="finding">{"".join(f"<li>{escape(claim)}</li>" for claim in claims)}</ul>')
    study_results.panels(results, rankings, Group(), results.lead)
    _cases(made)


def _cases(made: Sequence[Figure]) -> None:
    section("The first series of each case")
    found = {figure.name: figure for figure in made}
    name = _figure(FACES, made[0].name, "case")
    if name not in found:
        st.info(f"No series was a {name} for this model.")
        return
    _run(found[name], summary.headline(found[name].request))
    st.html(tables.beside_published([found[name]]).html())


def _run(figure: Figure, title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        section(title)
        if st.button("Run it in Explore", key=f"explore-{figure.setting}"):
            study_results.explore(figure.request, driver=figure.published.driver)
    st.html(drawing.strips(figure))
    st.html(drawing.plot(figure))
    st.caption(plain(" ".join([figure.prediction, *figure.notes])))
