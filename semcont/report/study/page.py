"""A study's report.html."""

from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Group, Measure, Results
from semcont.report.document import document
from semcont.report.study import plot, tables, words


def report(results: Results, group: Group | None = None, measure: Measure | None = None) -> str:
    measure = measure or results.lead
    rankings = {one: rank(results, one, [measure])[measure] for one in results.groups()}
    views = {"plot": plot, "tables": tables, "words": words}
    shown = {"results": results, "rankings": rankings, "whole": group or Group(), "measure": measure}
    return document("study.html", words.headline(results), **shown, **views)
