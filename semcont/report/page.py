"""report.html: one file that opens offline."""

from html import escape

from semcont.metrics.continuity import Continuity
from semcont.paths import ASSETS
from semcont.report import style, summary, tables
from semcont.report.plot import relational_plot
from semcont.report.scrubber import standalone
from semcont.report.strips import strips
from semcont.trace import Trace

_PAGE = "body{font:16px/1.5 system-ui,sans-serif;color:#1d2330;max-width:70rem;margin:2rem auto;padding:0 1rem}"


def stylesheet() -> str:
    return (ASSETS / "panels.css").read_text(encoding="utf-8")


def report(trace: Trace, scores: Continuity) -> str:
    title = escape(summary.headline(trace.experiment))
    parts = [f"<h1>{title}</h1><p>{escape(summary.prediction(trace))}</p>"]
    if messages := [*trace.failures.values(), *trace.warnings]:
        parts.append(f"<ul>{''.join(f'<li>{escape(message)}</li>' for message in messages)}</ul>")
    parts += [
        "<h2>Heatmaps</h2>",
        strips(trace),
        "<h2>Frame by frame</h2>",
        standalone(trace),
        "<h2>Distance from the reference's heatmap</h2>",
    ]
    for distance in ("msd", "wasserstein"):
        figure = relational_plot(trace, scores, distance).update_layout(template="plotly_white")
        parts.append(figure.to_html(full_html=False, include_plotlyjs=distance == "msd", config={"displaylogo": False}))
    for driver in sorted(style.DRIVERS, key=lambda driver: driver != tables.lead_driver(trace)):
        parts += [f"<h2>Correlation with {style.DRIVERS[driver]}</h2>", tables.as_html(scores, driver)]
    parts += ["<h2>Pairs of frames that satisfy each definition</h2>", tables.checks_html(trace, scores, "msd")]
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>{_PAGE}{stylesheet()}</style><body>{''.join(parts)}</body></html>"
    )
