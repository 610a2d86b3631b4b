"""A run's report.html."""

from dataclasses import replace

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.scoring import control_maps
from semcont.metrics.continuity import Continuity
from semcont.modalities.image.aligning import can_align
from semcont.report import plot, scrubber, summary, tables, verdicts
from semcont.report.document import document
from semcont.report.strips import strips
from semcont.report.witnesses import witnesses


def report(trace: Trace, scores: Continuity, of_controls: dict[str, np.ndarray] | None = None) -> str:
    controls = replace(trace, maps=of_controls or control_maps(trace))
    run = {
        "trace": trace,
        "scores": scores,
        "controls": controls,
        "witnesses": witnesses(trace, scores),
        "all_maps": trace.maps | controls.maps,
    }
    views = {"plot": plot, "scrubber": scrubber, "summary": summary, "tables": tables, "verdicts": verdicts}
    title = summary.headline(trace.request)
    return document("run.html", title, **run, **views, strips=strips, can_align=can_align, drivers=trace.terms.drivers)
