"""The relational plot: everything that moves along the series, each scaled to 0..1."""

from html import escape

import plotly.graph_objects as go

from semcont.metrics.continuity import Continuity
from semcont.report import style
from semcont.report.lines import lines
from semcont.trace import Trace


def relational_plot(trace: Trace, scores: Continuity, distance: str) -> go.Figure:
    figure = go.Figure()
    for line in lines(trace, scores, distance):
        figure.add_scatter(
            x=trace.thetas.tolist(),
            y=line.scaled.tolist(),
            customdata=line.values.tolist(),
            name=escape(line.name),
            mode="lines+markers" if line.explainer and len(line.values) <= 41 else "lines",
            line={"color": line.colour, "dash": line.dash, "width": 2.5 if line.explainer else 1.6},
            marker={"size": 5},
            legend="legend" if line.explainer else "legend2",
            hovertemplate="%{customdata:.3g}",
        )
    if scores.used.any() and not scores.used[-1]:
        figure.add_vrect(
            x0=trace.thetas[scores.used][-1],
            x1=trace.thetas[-1],
            fillcolor=style.NEUTRAL,
            opacity=0.13,
            line_width=0,
            layer="below",
            annotation={"text": "not scored", "font": {"color": style.NEUTRAL}},
            annotation_position="top right",
        )
    legend = {"orientation": "h", "yanchor": "bottom", "x": -0.08, "font": {"size": 11}, "bgcolor": "rgba(0,0,0,0)"}
    figure.update_layout(
        height=320,
        margin={"l": 50, "r": 10, "t": 46, "b": 40},
        hovermode="x unified",
        legend=legend | {"y": 1.09},
        legend2=legend | {"y": 1.0},
        xaxis={"title": escape(trace.axis), "range": [trace.thetas.min(), trace.thetas.max()]},
        yaxis={"title": f"{style.DISTANCES[distance]} from the reference, scaled", "range": [-0.04, 1.12]},
    )
    return figure
