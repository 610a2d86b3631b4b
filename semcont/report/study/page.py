"""A study's report.html, and its cell in a notebook."""

from semcont.questions.study.ranking import rank
from semcont.questions.study.results import Group, Measure, Results
from semcont.report import strips
from semcont.report.document import document
from semcont.report.study import maps, plot, tables, words
from semcont.report.study.methods import methods
from semcont.report.templating import part


def report(results: Results, group: Group | None = None, measure: Measure | None = None) -> str:
    measure = measure or results.lead
    rankings = {one: rank(results, one, [measure])[measure] for one in results.groups()}
    views = {"plot": plot, "tables": tables, "words": words, "maps": maps, "strips": strips, "methods": methods}
    shown = {"results": results, "rankings": rankings, "whole": group or Group(), "measure": measure}
    return document("study.html", words.headline(results), **shown, **views)


def in_brief(results: Results) -> list[object]:
    whole = Group()
    parts: list[object] = [part("bold", f"{words.headline(results)}.", f" {words.most_trusted(results, whole)}")]
    parts += [tables.verdicts(results, whole), tables.reasons(results, whole)]
    for title, excerpt in maps.excerpts(results).items():
        parts += [part("bold", title), strips.draw(excerpt)]
    return [*parts, part("failures", results.failed)] if results.failed else parts
