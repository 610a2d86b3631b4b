"""A study's plot, and its report.html."""

from typing import Any

from semcont.report import style
from semcont.report.distributions import Distribution, distribution_plot
from semcont.report.document import document, embedded, paragraphs
from semcont.report.study import tables, words
from semcont.study.ranking import Ranking, rank
from semcont.study.results import Group, Measure, Results

PLOT_LEGEND = "A dot is a series. The diamond is the mean, and the line its 95% interval."


def plot(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Any:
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
    pending = [f"{results.pending} series have not been run yet."] if results.pending else []
    parts = [
        paragraphs([*pending, " ".join([f"{words.measure_name(measure)}.", *words.conclusion(whole)])]),
        tables.standings(whole, *words.control(results, Group(), measure)),
        embedded(plot(results, Group(), measure, whole), True),
        paragraphs([PLOT_LEGEND]),
        "<h2>Verdicts</h2>",
        tables.verdicts(results, Group()),
    ]
    if whole.pairs:
        parts += ["<h2>Paired comparisons</h2>", tables.pairs(whole)]
    if results.variations()[1:]:
        by_variation = {group: rankings[group] for group in results.variations()}
        parts += ["<h2>By variation</h2>", tables.overview(results, by_variation, "By variation")]
    if by_case := {group: rankings[group] for group in results.cases()}:
        parts += ["<h2>By case</h2>", tables.overview(results, by_case, "By case", words.positive(results))]
    parts.append("<h2>The worst series</h2>")
    for explainer in results.explainers:
        worst = ", ".join(f"{e.name} ({words.number(v)})" for e, v in results.scores(Group(), measure, explainer)[:3])
        parts.append(paragraphs([f"{style.title(explainer)}: {worst or 'no scores'}"]))
    if results.failed:
        parts += ["<h2>Series that could not be run</h2>", tables.failures(results)]
    if notes := words.notes(results):
        parts += ["<h2>Notes</h2>", paragraphs(notes)]
    return document(words.headline(results), parts)
