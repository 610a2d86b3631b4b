"""A run's figure, table and methods, as it is being viewed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from semcont.core.trace import Trace
from semcont.report import tables, verdicts
from semcont.report.exports import Exports, exports
from semcont.report.methods import explained, methods
from semcont.report.plot import relational_plot
from semcont.report.strips import excerpt_that_fits
from semcont.report.view import USUAL, View
from semcont.verdict.continuity import Continuity

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def exported(trace: Trace, scores: Continuity, view: View = USUAL) -> Exports:
    cautions = [*view.caveats(trace), *trace.failures.values(), *trace.warnings]
    return exports(
        lambda: figure(trace, scores, view),
        lambda: tables.to_export(scores, view.driver_for(scores), view.distance, cautions),
        lambda: methods(trace, scores, view),
    )


def figure(trace: Trace, scores: Continuity, view: View) -> Figure:
    from semcont.report.plates import Plate  # matplotlib's figures take a while to load

    plate, shown = Plate(), excerpt_that_fits(trace, scores, view, 7)
    plate.words(f"a  Maps for {explained(trace)}", is_heading=True)
    plate.strips(
        shown,
        view,
        [verdicts.in_brief(scores[name]).replace(" (borderline)", "*").replace(", ", "\n") for name in shown.scales],
    )
    borderline = " * Borderline." if any(one.borderline for one in scores.values()) else ""
    plate.words(shown.legend(view.on_colours(trace)) + borderline)
    plate.words("b  How far each map moves, scaled to its own peak", is_heading=True)
    plate.chart(relational_plot(trace, scores, view), 1.9)
    if caveats := view.caveats(trace):
        plate.words(" ".join(caveats))
    return plate.figure()
