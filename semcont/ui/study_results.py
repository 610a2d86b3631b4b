"""A study's ranking, distributions, comparisons and worst series."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st
from natsort import natsorted

from semcont.core.files import MB, check_file
from semcont.core.request import Request
from semcont.core.rows import at_address
from semcont.engine import privacy
from semcont.engine.input_files import is_file
from semcont.questions.study import saved
from semcont.questions.study.ranking import Ranking
from semcont.questions.study.results import Group, Measure, Results
from semcont.report import style
from semcont.report.charts import on_page
from semcont.report.direction import escape
from semcont.report.strips import draw
from semcont.report.study import maps, page, plot, tables, words
from semcont.report.study.exported import exported
from semcont.report.study.methods import methods
from semcont.report.templating import part
from semcont.store import places, uploads, visitors
from semcont.store.inputs import with_files
from semcont.ui import address, launching, polling, shell, state
from semcont.ui.jobs import STUDIES
from semcont.ui.opening import titled
from semcont.ui.text import Files, download_menu, heading, notes_menu, offered, plain, section

_WORST = 3


def finding(*sentences: str) -> None:
    st.html(f'<p class="finding">{escape(" ".join(sentences))}</p>')


def show(name: str) -> None:
    folder = STUDIES.folder(name)
    results = state.opened(STUDIES, folder)
    top = st.container(horizontal=True, vertical_alignment="center")
    if results.pending:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(f"The study was cancelled with {results.pending} series to go. Resuming keeps the finished ones.")
            if visitors.owns(shell.visitor(), name, "study"):
                st.button("Resume", on_click=polling.resume, args=(STUDIES, name))
    if results.failed:
        with st.expander(f"{len(results.failed)} series could not be run", icon=":material/error:"):
            st.html(part("failures", results.failed))
    if any(privacy.is_code(entry.source) for entry in (*results.finished, *results.failed)):
        which_scan()
    with top:
        if not results.finished:
            heading("No series is finished", "There is nothing to rank yet.")
        else:
            title = st.container()
            notes_menu(words.notes(results))
            group, measure = controls(results)
            with title:
                size = len(results.rows(group))
                heading(titled(STUDIES, name, words.headline(results)), f"{words.group_name(group)} ({size}).")
            _downloads(name, results, group, measure)
        st.button("New study", on_click=st.query_params.clear)
    if results.finished:
        panels(results, state.rankings(folder, measure), group, measure)


def controls(results: Results) -> tuple[Group, Measure]:
    def pick(label: str, field: str, names: Mapping[str, str]) -> str:
        options = list(dict.fromkeys(getattr(measure, field) for measure in results.measures))
        titles = {option: names.get(option, option) for option in options}
        return address.choice(st.radio, label, field, titles, getattr(results.lead, field), horizontal=True)

    groups = {words.group_name(group).lower(): group for group in results.groups()}
    with st.popover("View", icon=":material/tune:"):
        titles = {name: name.capitalize() for name in groups}
        group = groups[address.choice(st.radio, "Series", "group", titles, next(iter(groups)), horizontal=True)]
        driver = pick("Correlate with", "driver", results.terms.drivers)
        distance = pick("Distance", "distance", style.ALL_DISTANCES)
        return group, Measure(driver, distance, pick("Correlation", "correlation", style.ALL_CORRELATIONS))


def _downloads(name: str, results: Results, group: Group, measure: Measure) -> None:
    folder, title = STUDIES.folder(name), words.headline(results).partition(", with")[0]
    labels = ("Every series (CSV)", "Every ranking (CSV)", "Paired comparisons (CSV)", "Trust (CSV)")
    files: Files = {
        "Report (HTML)": ("report.html", lambda: page.report(results, group, measure)),
        **offered(exported(results, group, measure)),
    }
    tables_saved = zip(labels, (folder / file for file in saved.TABLES), strict=True)
    # A study that was stored before trust was tested has no trust.csv.
    download_menu(
        title, name, files | {label: (one.name, one.read_bytes) for label, one in tables_saved if one.exists()}
    )


def panels(results: Results, rankings: Mapping[Group, Ranking], group: Group, measure: Measure) -> None:
    ranking = rankings[group]
    finding(words.most_trusted(results, group))
    st.html(tables.verdicts(results, group).html())
    if reasons := tables.reasons(results, group):
        st.html(reasons)
    if excerpts := maps.excerpts(results):
        halves = st.container(key="halves-maps").columns(2, gap="medium")
        for column, (title, excerpt) in zip(halves, excerpts.items(), strict=False):
            with column:
                section(title)
                st.html(draw(excerpt))
        st.caption(maps.HOW_PICKED)
    section("Ranking by correlation")
    finding(f"{words.measure_name(results, measure)}.", *words.conclusion(results, group, ranking))
    left, right = st.container(key="halves-ranking").columns(2, gap="medium")
    left.html(tables.standings(ranking, *words.control(results, group, measure)).html())
    right.html(on_page.html(plot.distributions(results, group, measure, ranking)))
    right.caption(plot.legend(results, group))
    if ranking.pairs:
        section("Paired comparisons")
        st.html(tables.pairs(ranking).html())
    for table in tables.overviews(results, rankings):
        section(table.label)
        st.html(table.html())
    section("The worst series: click one to open it in Explore")
    columns = st.container(key="worst").columns(len(results.explainers))
    for column, explainer in zip(columns, results.explainers, strict=True):
        column.html(f'<div class="semcont">{part("explainer", explainer)}</div>')
        scores = results.scores(group, measure, explainer)
        for place, (entry, value) in enumerate(scores[:_WORST]):
            label = plain(f"{entry.name}: {words.number(value)}")
            if column.button(label, key=f"worst-{explainer}-{place}", width="stretch"):
                explore(results.request(entry), driver=measure.driver, distance=style.ALL_DISTANCES[measure.distance])
        if not scores:
            column.caption("No series has a score.")
    with st.expander("Methods, to cite"):
        st.code(methods(results, group, measure, ranking), None, wrap_lines=True)


def _uploads() -> list[str]:
    """Those of the study or the answer that is open."""
    kinds = (kind for kind in places.KINDS if kind in st.query_params)
    return [path for kind in kinds for path in visitors.uploads_of(st.query_params[kind], kind)]


def _scan(code: str) -> str:
    return privacy.found_again([code], _uploads())[0]


def which_scan() -> None:
    """For work that knows its scans only by their codes. The names come from the uploads, and enter no download."""
    with st.expander("Which scan is which"):
        paths = natsorted(filter(os.path.isfile, _uploads()), key=os.path.basename)
        rows = [{"Code": privacy.code(path), "Your file": Path(path).name} for path in paths]
        st.dataframe(rows, hide_index=True, width="content")


def explore(request: Request, **view: Any) -> None:
    """An upload is copied out of the study's batch, since a run's download holds all that came with its inputs."""

    def own(source: str) -> str:
        if not is_file(source):
            return source
        check_file(Path(source), "upload", 4096 * MB)
        return uploads.keep(shell.visitor(), {source: Path(source)})[0]

    request = with_files(request, lambda value, _: _scan(value) if privacy.is_code(value) else value)
    if request.series:
        request = replace(request, series=[own(request.series[0])])
    else:
        source, row = at_address(request.input, request.modality)
        request = replace(request, input=own(source)).adjusted(row)
    launching.in_explore(request, **view)
