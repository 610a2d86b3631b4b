"""A run's report.html."""

from dataclasses import replace

from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.metrics.continuity import Continuity
from semcont.modalities.image.aligning import can_align
from semcont.modalities.image.controls import control_maps
from semcont.report import scrubber, style, summary, tables, verdicts
from semcont.report.document import document, embedded
from semcont.report.plot import deletion_plot, relational_plot, steps_plot
from semcont.report.strips import strips


def report(trace: Trace, scores: Continuity) -> str:
    controls = control_maps(trace.frames)
    lead = scores.model.driver
    drivers = [lead, *(driver for driver in style.DRIVERS if driver != lead)]
    return document(
        "run.html",
        summary.headline(trace.experiment),
        prediction=summary.prediction(trace),
        notes=[*trace.failures.values(), *trace.warnings],
        cards=verdicts.cards(scores),
        strips=strips(trace),
        scrubber_script=Markup(scrubber.script()),
        scrubber_data=scrubber.payload(trace),
        distance_plots=[embedded(relational_plot(trace, scores, distance)) for distance in ("msd", "wasserstein")],
        correlations={style.DRIVERS[driver]: tables.correlations(scores, driver) for driver in drivers},
        evidence=verdicts.evidence(trace, scores, trace.maps | controls),
        steps_plot=embedded(steps_plot(trace, scores)),
        deletion_plot=embedded(deletion_plot(trace)) if trace.deletion else None,
        control_strips=strips(replace(trace, maps=controls)),
        aligned_strips=strips(trace, move_back=True) if can_align(trace) else None,
        every_measure=tables.correlations(scores, lead, every=True),
        checks=tables.checks(trace, scores, "msd"),
    )
