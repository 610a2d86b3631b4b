"""A run's report.html."""

from dataclasses import replace

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.scoring import control_maps
from semcont.report import plot, scrubber, summary, tables, tracks, verdicts
from semcont.report.aligning import can_align
from semcont.report.document import document
from semcont.report.methods import methods
from semcont.report.strips import strips
from semcont.report.view import USUAL, View
from semcont.report.witnesses import witnesses
from semcont.verdict.continuity import Continuity


def report(
    trace: Trace, scores: Continuity, of_controls: dict[str, np.ndarray] | None = None, view: View = USUAL
) -> str:
    controls = replace(trace, maps=of_controls or control_maps(trace))
    run = {
        "trace": trace,
        "scores": scores,
        "view": view,
        "controls": controls,
        "aligned": replace(view, align=True) if can_align(trace) and not view.align else None,
        "plots": [replace(view, distance=one) for one in dict.fromkeys([view.distance, "msd", "wasserstein"])],
        "methods": methods(trace, scores, view),
        "tracks": tracks,
        "witnesses": witnesses(trace, scores),
        "all_maps": trace.maps | controls.maps,
    }
    views = {"plot": plot, "scrubber": scrubber, "summary": summary, "tables": tables, "verdicts": verdicts}
    title = summary.headline(trace.request)
    return document("run.html", title, **run, **views, strips=strips, drivers=trace.terms.drivers)
