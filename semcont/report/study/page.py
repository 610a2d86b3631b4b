"""A study's plot, and its report.html."""

from plotly.graph_objects import Figure

from semcont.report.distributions import Distribution, distribution_plot
from semcont.report.document import document, embedded
from semcont.report.study import tables, words
from semcont.study.ranking import Ranking, rank
from semcont.study.results import Group, Measure, Results

PLOT_LEGEND = "A dot is a series. The diamond is the mean, and the line its 95% interval."


def plot(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Figure:
    rows = []
    for one in ranking.standings:
        scores = results.scores(group, measure, one.explainer)
        names, values = [entry.name for entry, _ in scores], [value for _, value in scores]
        rows.append(Distribution(one.explainer, names, values, one.mean, one.low, one.high))
    return distribution_plot(rows, words.measure_name(measure))


def report(results: Results) -> str:
    measure = results.lead
    rankings = {group: rank(results, group, [measure])[measure] for group in results.groups()}
    whole = rankings[Group()]
    shown = [tables.verdicts(results, Group())]
    if whole.pairs:
        shown.append(tables.pairs(whole))
    if len(results.variations()) > 1:
        shown.append(tables.overview(results, {one: rankings[one] for one in results.variations()}, "By variation"))
    if by_case := {group: rankings[group] for group in results.cases()}:
        shown.append(tables.overview(results, by_case, "By case", words.positive(results)))
    worst = {}
    for explainer in results.explainers:
        scores = results.scores(Group(), measure, explainer)
        worst[explainer] = [f"{entry.name} ({words.number(value)})" for entry, value in scores[:3]]
    return document(
        "study.html",
        words.headline(results),
        pending=results.pending,
        lead=[f"{words.measure_name(measure)}.", *words.conclusion(whole)],
        standings=tables.standings(whole, *words.control(results, Group(), measure)),
        plot=embedded(plot(results, Group(), measure, whole)),
        plot_legend=PLOT_LEGEND,
        tables=shown,
        worst=worst,
        failed=results.failed,
        notes=words.notes(results),
    )
