"""The relational plot: everything that moves along the series, each scaled to 0..1. And the evidence's plots."""

from math import ceil

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb
from plotly.subplots import make_subplots

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.direction import escape
from semcont.report.lines import lines
from semcont.report.view import USUAL, View
from semcont.verdict.continuity import Continuity
from semcont.verdict.faithfulness import SHARES

_LEGEND = {"orientation": "h", "yanchor": "bottom", "x": -0.08, "font": {"size": 11}, "bgcolor": "rgba(0,0,0,0)"}
# On opposite sides of the plot, so that neither runs into the other as it wraps on a phone.
_LEGENDS = {
    "legend": _LEGEND | {"y": 1, "tracegroupgap": 0, "traceorder": "normal"},
    "legend2": _LEGEND | {"x": 0, "y": 0, "xref": "container", "yref": "container", "font": {"size": 10}},
}
_FRAME = {"height": 320, "margin": {"l": 50, "r": 10, "t": 24, "b": 40}, "hovermode": "x unified"}
_JUMP, _EXCUSED = "x-thin", "circle-open"


def _marks(colour: str, symbol: str) -> dict:
    marker = {
        "symbol": symbol,
        "size": 11,
        "color": colour,
        "line": {"color": colour, "width": 3 if symbol == _JUMP else 1.5},
    }
    return {"mode": "markers", "marker": marker, "showlegend": False}


def _title(text: str) -> dict:
    return {"text": escape(text), "font": {"size": 12}, "standoff": 4}


def relational_plot(trace: Trace, scores: Continuity, view: View) -> go.Figure:
    figure, distance = go.Figure(), view.distance
    drawn = lines(trace, scores, distance)
    for line in drawn:
        if line.noise:
            figure.add_scatter(
                x=[trace.thetas.min(), trace.thetas.max()],
                y=[line.noise / line.top] * 2,
                mode="lines",
                fill="tozeroy",
                fillcolor="rgba({},{},{},0.07)".format(*hex_to_rgb(line.colour)),
                line={"color": line.colour, "dash": "2px,3px", "width": 1},
                legendgroup=line.name,
                showlegend=False,
                hoverinfo="skip",
            )
    for line in drawn:
        figure.add_scatter(
            x=trace.thetas.tolist(),
            y=line.scaled.tolist(),
            customdata=line.values.tolist(),
            name=escape(line.name),
            mode="lines+markers" if line.explainer and len(line.values) <= 41 else "lines",
            line={"color": line.colour, "dash": line.dash, "width": 2.5 if line.explainer else 1.6},
            marker={"size": 6, "symbol": style.marker(line.explainer or "")},
            legendgroup=line.name if line.noise or line.jumps else None,
            legend="legend" if line.explainer else "legend2",
            hovertemplate="%{customdata:.3g}",
        )
        if line.jumps:
            marks = {"x": line.jumps, "y": line.heights(trace.thetas).tolist(), "legendgroup": line.name}
            figure.add_scatter(**marks, **_marks(line.colour, _JUMP), hoverinfo="skip")
    _shade_unscored(figure, trace, scores, view)
    keys = {
        "shaded: noise floors": any(line.noise for line in drawn),
        "\u2715 a jump": any(line.jumps for line in drawn),
    }
    if text := "; ".join(key for key, is_drawn in keys.items() if is_drawn):
        note = {"text": text, "font": {"color": style.NEUTRAL, "size": 11}, "showarrow": False}
        figure.add_annotation(note, xref="paper", yref="paper", x=0, y=1, xanchor="left", yanchor="top")
    figure.update_layout(
        _FRAME,
        **_LEGENDS,
        xaxis={"title": _title(f"\u03b8: {trace.axis}"), "range": [trace.thetas.min(), trace.thetas.max()]},
        yaxis={"title": _title(style.distance_axis(distance)), "range": [-0.04, 1.25]},
    )
    if not trace.terms.are_log_odds:
        _add_value_axis(figure, trace)
    return figure


def _add_value_axis(figure: go.Figure, trace: Trace) -> None:
    """The value's line is scaled like the others, so its own units are marked on the right."""
    shares = np.linspace(0, 1, 5 if np.ptp(trace.outputs) else 1)
    ticks = [trace.terms.text(trace.outputs.min() + share * np.ptp(trace.outputs)) for share in shares]
    axis = {"overlaying": "y", "matches": "y", "side": "right", "showgrid": False, "zeroline": False}
    figure.add_scatter(x=[None], y=[None], yaxis="y2", showlegend=False, hoverinfo="skip")  # or it is not drawn
    figure.update_layout(
        yaxis2=axis | {"title": trace.terms.axis, "tickvals": shares.tolist(), "ticktext": ticks, "automargin": True}
    )


def _shade_unscored(figure: go.Figure, trace: Trace, scores: Continuity, view: View) -> None:
    if scores.inside[1:].any() and not scores.inside[-1]:
        why = "the input turns back" if view.turns_back(trace) else "past the window"
        figure.add_vrect(
            x0=trace.thetas[scores.inside][-1],
            x1=trace.thetas[-1],
            fillcolor=style.NEUTRAL,
            opacity=0.13,
            line_width=0,
            layer="below",
            annotation={
                "text": f"not scored: {why}",
                "font": {"color": style.NEUTRAL, "size": 11},
                "align": "right",
            },
            annotation_position="top right",
        )


def _line(name: str) -> dict:
    dash = "dash" if name.startswith("control_") else "solid"
    return {"name": escape(style.title(name)), "mode": "lines", "line": {"color": style.colour(name), "dash": dash}}


def steps_plot(trace: Trace, scores: Continuity, view: View = USUAL) -> go.Figure:
    """Each step between two frames, with the verdict's jumps as crosses and its excused steps as rings."""
    figure = go.Figure()
    for name, verdict in scores.verdicts.items():
        if reach := scores.distances[name]["msd"][scores.used].max(initial=0):
            shares = np.sqrt(scores.steps[name][1:] / reach)
            figure.add_scatter(
                x=trace.thetas[1:].tolist(), y=shares.tolist(), legendgroup=name, opacity=0.6, **_line(name)
            )
        for steps, symbol in ((verdict.jumps, _JUMP), (verdict.excused, _EXCUSED)):
            figure.add_scatter(
                x=[step["thetas"][1] for step in steps],
                y=[step["size"] for step in steps],
                text=[f"not counted: {step['excuse']}" if step["excuse"] else "a jump" for step in steps],
                hovertemplate="%{y:.0%}, %{text}",
                name=escape(style.title(name)),
                legendgroup=name,
                **_marks(style.colour(name), symbol),
            )
    _shade_unscored(figure, trace, scores, view)
    return figure.update_layout(
        _FRAME,
        legend=_LEGEND | {"y": 1},
        xaxis={"title": escape(trace.axis)},
        yaxis={"title": "Step, of the whole change", "tickformat": ".0%", "rangemode": "tozero"},
    )


def deletion_plot(trace: Trace) -> go.Figure:
    """A panel per map: its curve, over the band that holds the middle half of its rivals' curves."""
    names = [name for name in (*trace.maps, *trace.modality.controls) if name in trace.deletion]
    rows = ceil(len(names) / 3)
    titles = [escape(style.title(name)) for name in names]
    figure = make_subplots(
        rows, 3, shared_xaxes="all", shared_yaxes="all", subplot_titles=titles, vertical_spacing=0.3 / rows
    )
    x = SHARES.tolist()
    band = {"fill": "toself", "fillcolor": "rgba(138,143,152,0.25)", "mode": "none", "hoverinfo": "skip"}
    for place, name in enumerate(names):
        curves, panel = trace.deletion[name], {"row": place // 3 + 1, "col": place % 3 + 1}
        low, high = np.quantile(curves[1:], (0.25, 0.75), axis=0).tolist()
        figure.add_scatter(x=x + x[::-1], y=low + high[::-1], **band, **panel)
        figure.add_scatter(x=x, y=curves[0].tolist(), hovertemplate="%{y:.2f}", **_line(name), **panel)
    figure.update_annotations(font_size=12).update_yaxes(title=trace.terms.axis, col=1)
    figure.update_xaxes(tickformat=".0%").update_xaxes(title="Hidden", row=rows)
    # Its axis is not theta, so the scrubber leaves it unmarked.
    return figure.update_layout(_FRAME, height=80 + 120 * max(2, rows), showlegend=False, meta={"along": False})
