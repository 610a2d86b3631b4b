"""A study's figure, table and methods, as it is being viewed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from semcont.questions.study.ranking import Ranking, rank
from semcont.questions.study.results import Group, Measure, Results
from semcont.questions.study.summary import chosen, findings
from semcont.questions.study.trust import contenders
from semcont.report.charts.merits import merits
from semcont.report.exports import Exports, exports
from semcont.report.study import maps, plot, tables
from semcont.report.study.methods import methods
from semcont.report.view import on_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def exported(results: Results, group: Group | None = None, measure: Measure | None = None) -> Exports:
    @cache
    def shown() -> tuple[Results, Group, Measure, Ranking]:
        among, by = group or Group(), measure or results.lead
        return results, among, by, rank(results, among, [by])[by]

    return exports(lambda: figure(*shown()), lambda: tables.to_export(*shown()), lambda: methods(*shown()))


def figure(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Figure:
    from semcont.report.plates import Plate  # matplotlib's figures take a while to load

    plate, letters = Plate(), iter("abcd")
    found = {name: (one.merit, one.trusted) for name, one in findings(results, group).items()}
    if any(merit for merit, _ in found.values()):
        most_marked = max(
            contenders(results, group), key=lambda one: len(one.evidence.leads) if one.evidence.merit else 0
        )
        plate.words(f"{next(letters)}  How true each explainer's maps are to the model", is_heading=True)
        plate.chart(merits(found, most_marked.evidence.line, chosen(results, group)), 0.22 * max(2, len(found)))
    plate.words(f"{next(letters)}  How steadily they move along each series", is_heading=True)
    plate.chart(plot.distributions(results, group, measure, ranking), 0.3 * max(2, len(ranking.rows)))
    plate.words(plot.legend(results, group))
    # They are the ends of the whole study, and may lie outside a group.
    if group == Group() and (excerpts := maps.excerpts(results)):
        plate.abreast({f"{next(letters)}  {title}": one for title, one in excerpts.items()})
        with_jumps = max(excerpts.values(), key=lambda one: len(one.jumps))
        plate.words(f"{maps.HOW_PICKED} {with_jumps.legend(on_colours(False, False))}")
    return plate.figure()
