"""A study's report.html."""

from semcont.report.document import document
from semcont.report.study import plot, tables, words
from semcont.study.ranking import rank
from semcont.study.results import Group, Results


def report(results: Results) -> str:
    rankings = {group: rank(results, group, [results.lead])[results.lead] for group in results.groups()}
    views = {"plot": plot, "tables": tables, "words": words}
    return document("study.html", words.headline(results), results=results, rankings=rankings, whole=Group(), **views)
