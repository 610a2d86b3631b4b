"""A run's report.html."""

from dataclasses import replace
from html import escape

from semcont.core.trace import Trace
from semcont.metrics.continuity import Continuity
from semcont.modalities.image.aligning import can_align
from semcont.modalities.image.controls import control_maps
from semcont.report import style, summary, tables, verdicts
from semcont.report.document import document, embedded, paragraphs
from semcont.report.plot import deletion_plot, relational_plot, steps_plot
from semcont.report.scrubber import standalone
from semcont.report.strips import strips


def report(trace: Trace, scores: Continuity) -> str:
    parts = [paragraphs([summary.prediction(trace)])]
    if messages := [*trace.failures.values(), *trace.warnings]:
        parts.append(f"<ul>{''.join(f'<li>{escape(message)}</li>' for message in messages)}</ul>")
    parts += [
        "<h2>Verdicts</h2>",
        verdicts.cards(scores),
        '<p><a href="#evidence">See the evidence</a></p>',
        "<h2>Heatmaps</h2>",
        strips(trace),
        "<h2>Frame by frame</h2>",
        standalone(trace),
        "<h2>Distance from the reference's heatmap</h2>",
    ]
    parts += [embedded(relational_plot(trace, scores, name), name == "msd") for name in ("msd", "wasserstein")]
    for driver in sorted(style.DRIVERS, key=lambda driver: driver != scores.model.driver):
        parts += [f"<h2>Correlation with {style.DRIVERS[driver]}</h2>", tables.as_html(scores, driver)]
    controls = control_maps(trace.frames)
    parts += ['<h2 id="evidence">Evidence</h2>', verdicts.evidence(trace, scores, trace.maps | controls)]
    parts += ["<h3>Smoothness</h3>", embedded(steps_plot(trace, scores))]
    if trace.deletion:
        parts += ["<h3>Deletion check</h3>", embedded(deletion_plot(trace))]
    parts += ["<h3>The controls</h3>", strips(replace(trace, maps=controls))]
    if can_align(trace):
        parts += ["<h3>Aligned with the reference</h3>", strips(trace, move_back=True)]
    parts += ["<h3>Every measure</h3>", tables.as_html(scores, scores.model.driver, every=True)]
    parts += ["<h3>Pairs of frames that satisfy each definition</h3>", tables.checks_html(trace, scores, "msd")]
    return document(summary.headline(trace.experiment), parts)
