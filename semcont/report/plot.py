"""The relational plot: everything that moves along the series, each scaled to 0..1."""

from html import escape

import numpy as np
import plotly.graph_objects as go

from semcont.metrics import drivers
from semcont.metrics.continuity import Continuity
from semcont.report import style
from semcont.trace import Trace


def relational_plot(trace: Trace, scores: Continuity, distance: str) -> go.Figure:
    figure = go.Figure()

    def add(name: str, values: np.ndarray, line: dict, scaled: bool = True, markers: bool = False) -> None:
        top = values.max() if scaled else 1
        figure.add_scatter(
            x=trace.thetas.tolist(),
            y=(values / (top or 1)).tolist(),
            customdata=values.tolist(),
            name=name if top else f"{name} (none)",
            mode="lines+markers" if markers and len(values) <= 41 else "lines",
            line=line,
            marker={"size": 5},
            hovertemplate="%{customdata:.3g}",
        )

    change = drivers.confidence(trace.log_odds[:, trace.target]).values
    add("Variation", drivers.theta(trace.thetas).values, {"color": style.NEUTRAL, "dash": "dot", "width": 1.5})
    # A probability is in 0..1 already. Stretching it would turn 99.8% to 99.9% into a landslide.
    add("Confidence", trace.probabilities[:, trace.target], {"color": style.NEUTRAL, "width": 2}, scaled=False)
    largest = f" (up to {escape(style.percent(change.max()))})" if change.any() else ""
    add(f"Confidence change{largest}", change, {"color": style.NEUTRAL, "dash": "dash", "width": 2})
    for name, distances in scores.distances.items():
        add(escape(style.title(name)), distances[distance], {"color": style.colour(name), "width": 2.5}, markers=True)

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
    figure.update_layout(
        height=330,
        margin={"l": 50, "r": 10, "t": 10, "b": 40},
        hovermode="x unified",
        legend={"orientation": "h", "y": 1.0, "yanchor": "bottom", "x": 0, "font": {"size": 11}},
        xaxis={"title": escape(trace.axis), "range": [trace.thetas.min(), trace.thetas.max()]},
        yaxis={"title": f"{style.DISTANCES[distance]} from the reference, scaled", "range": [-0.04, 1.12]},
    )
    return figure
