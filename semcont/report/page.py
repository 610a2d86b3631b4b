"""report.html: one file that opens offline."""

from dataclasses import replace
from html import escape

from plotly.graph_objects import Figure

from semcont.metrics.continuity import Continuity
from semcont.metrics.controls import control_maps
from semcont.paths import ASSETS
from semcont.report import style, summary, tables, verdicts
from semcont.report.aligned import aligned, can_align
from semcont.report.plot import deletion_plot, relational_plot, steps_plot
from semcont.report.scrubber import standalone
from semcont.report.strips import strips
from semcont.trace import Trace

_PAGE = "body{font:16px/1.5 system-ui,sans-serif;color:#1d2330;max-width:70rem;margin:2rem auto;padding:0 1rem}"


def stylesheet() -> str:
    return (ASSETS / "panels.css").read_text(encoding="utf-8")


def _figure(figure: Figure, with_library: bool = False) -> str:
    figure.update_layout(template="plotly_white")
    return figure.to_html(full_html=False, include_plotlyjs=with_library, config={"displaylogo": False})


def report(trace: Trace, scores: Continuity) -> str:
    title = escape(summary.headline(trace.experiment))
    parts = [f"<h1>{title}</h1><p>{escape(summary.prediction(trace))}</p>"]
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
    parts += [_figure(relational_plot(trace, scores, name), name == "msd") for name in ("msd", "wasserstein")]
    for driver in sorted(style.DRIVERS, key=lambda driver: driver != scores.model.driver):
        parts += [f"<h2>Correlation with {style.DRIVERS[driver]}</h2>", tables.as_html(scores, driver)]
    controls = control_maps(trace.frames)
    parts += ['<h2 id="evidence">Evidence</h2>', verdicts.evidence(trace, scores, trace.maps | controls)]
    parts += ["<h3>Smoothness</h3>", _figure(steps_plot(trace, scores))]
    if trace.deletion:
        parts += ["<h3>Deletion check</h3>", _figure(deletion_plot(trace))]
    parts += ["<h3>The controls</h3>", strips(replace(trace, maps=controls))]
    if can_align(trace):
        parts += ["<h3>Aligned with the reference</h3>", strips(aligned(trace), aligned=True)]
    parts += ["<h3>Every measure</h3>", tables.as_html(scores, scores.model.driver, every=True)]
    parts += ["<h3>Pairs of frames that satisfy each definition</h3>", tables.checks_html(trace, scores, "msd")]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>{_PAGE}{stylesheet()}</style><body>{''.join(parts)}</body></html>"
    )
