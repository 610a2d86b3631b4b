"""The relational plot: everything that moves along the series, each scaled to 0..1. And the evidence's plots.

Each is plain data in Plotly's format. Building it with Plotly's own classes takes longer than a small run.
"""

from math import ceil
from typing import Any

import numpy as np
from PIL.ImageColor import getrgb

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.direction import escape
from semcont.report.lines import Line, lines
from semcont.report.view import USUAL, View
from semcont.verdict.continuity import Continuity

Plot = dict[str, Any]
_LEGEND = {"orientation": "h", "yanchor": "bottom", "x": -0.08, "font": {"size": 11}, "bgcolor": "rgba(0,0,0,0)"}
# On opposite sides of the plot, so that neither runs into the other as it wraps on a phone.
_LEGENDS = {
    "legend": _LEGEND | {"y": 1, "tracegroupgap": 0, "traceorder": "normal"},
    "legend2": _LEGEND | {"x": 0, "y": 0, "xref": "container", "yref": "container", "font": {"size": 10}},
}
_FRAME: dict[str, Any] = {"height": 320, "margin": {"l": 50, "r": 10, "t": 24, "b": 40}, "hovermode": "x unified"}
_JUMP, _EXCUSED = "x-thin", "circle-open"
_NOTE = {"font": {"color": style.NEUTRAL, "size": 11}, "showarrow": False, "yanchor": "top", "y": 1}


def _marks(colour: str, symbol: str) -> dict:
    line = {"color": colour, "width": 3 if symbol == _JUMP else 1.5}
    return {
        "mode": "markers",
        "marker": {"symbol": symbol, "size": 11, "color": colour, "line": line},
        "showlegend": False,
    }


def _title(text: str) -> dict:
    return {"text": escape(text), "font": {"size": 12}, "standoff": 4}


def relational_plot(trace: Trace, scores: Continuity, view: View) -> Plot:
    drawn, span = lines(trace, scores, view.distance), [float(trace.thetas.min()), float(trace.thetas.max())]
    data = [_noise_floor(line, span) for line in drawn if line.noise]
    for line in drawn:
        data.append(_curve(line, trace.thetas))
        if line.jumps:
            marks = {"x": line.jumps, "y": line.heights(trace.thetas).tolist(), "legendgroup": line.name}
            data.append(marks | _marks(line.colour, _JUMP) | {"hoverinfo": "skip"})
    layout: Plot = _FRAME | _LEGENDS | _unscored(trace, scores, view)
    layout["xaxis"] = {"title": _title(f"\u03b8: {trace.axis}"), "range": span}
    layout["yaxis"] = {"title": _title(style.distance_axis(view.distance)), "range": [-0.04, 1.25]}
    keys = {"shaded: noise floors": any(one.noise for one in drawn), "\u2715 a jump": any(one.jumps for one in drawn)}
    if text := "; ".join(key for key, is_drawn in keys.items() if is_drawn):
        layout["annotations"].append(
            _NOTE | {"text": text, "xref": "paper", "yref": "paper", "x": 0, "xanchor": "left"}
        )
    if not trace.terms.are_log_odds:
        layout["yaxis2"] = _value_axis(trace)
        data.append({"x": [None], "y": [None], "yaxis": "y2", "showlegend": False, "hoverinfo": "skip"})  # to show it
    return {"data": data, "layout": layout}


def _noise_floor(line: Line, span: list[float]) -> dict:
    fill = {"fill": "tozeroy", "fillcolor": "rgba({},{},{},0.07)".format(*getrgb(line.colour))}
    edge = {"mode": "lines", "line": {"color": line.colour, "dash": "2px,3px", "width": 1}}
    hidden = {"legendgroup": line.name, "showlegend": False, "hoverinfo": "skip"}
    return {"x": span, "y": [line.noise / line.top] * 2, **fill, **edge, **hidden}


def _curve(line: Line, thetas: np.ndarray) -> dict:
    return {
        "x": thetas.tolist(),
        "y": line.scaled.tolist(),
        "customdata": line.values.tolist(),
        "name": escape(line.name),
        "mode": "lines+markers" if line.explainer and len(line.values) <= 41 else "lines",
        "line": {"color": line.colour, "dash": line.dash, "width": 2.5 if line.explainer else 1.6},
        "marker": {"size": 6, "symbol": style.marker(line.explainer or "")},
        "legend": "legend" if line.explainer else "legend2",
        "hovertemplate": "%{customdata:.3g}",
    } | ({"legendgroup": line.name} if line.noise or line.jumps else {})


def _value_axis(trace: Trace) -> dict:
    """The value's line is scaled like the others, so its own units are marked on the right."""
    shares = np.linspace(0, 1, 5 if np.ptp(trace.outputs) else 1)
    ticks = [trace.terms.text(trace.outputs.min() + share * np.ptp(trace.outputs)) for share in shares]
    axis = {
        "overlaying": "y",
        "matches": "y",
        "side": "right",
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
    }
    return axis | {"title": {"text": trace.terms.axis}, "tickvals": shares.tolist(), "ticktext": ticks}


def _unscored(trace: Trace, scores: Continuity, view: View) -> dict[str, Any]:
    """The part of a layout that shades the frames beyond the window."""
    if scores.inside[-1] or not scores.inside[1:].any():
        return {"annotations": []}
    start, end = float(trace.thetas[scores.inside][-1]), float(trace.thetas[-1])
    why, axes = (
        "the input turns back" if view.turns_back(trace) else "past the window",
        {"xref": "x", "yref": "y domain"},
    )
    shade = {"fillcolor": style.NEUTRAL, "opacity": 0.13, "line": {"width": 0}, "layer": "below"}
    note = {"text": f"not scored: {why}", "align": "right", "x": max(start, end), "xanchor": "right"}
    rectangle = {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1}
    return {"shapes": [rectangle | axes | shade], "annotations": [_NOTE | axes | note]}


def _line(name: str) -> dict:
    dash = "dash" if name.startswith("control_") else "solid"
    return {"name": escape(style.title(name)), "mode": "lines", "line": {"color": style.colour(name), "dash": dash}}


def steps_plot(trace: Trace, scores: Continuity, view: View = USUAL) -> Plot:
    """Each step between two frames, with the verdict's jumps as crosses and its excused steps as rings."""
    data = []
    for name, verdict in scores.verdicts.items():
        named = {"name": escape(style.title(name)), "legendgroup": name}
        if reach := scores.distances[name]["msd"][scores.used].max(initial=0):
            shares = np.sqrt(scores.steps[name][1:] / reach)
            data.append({"x": trace.thetas[1:].tolist(), "y": shares.tolist(), "opacity": 0.6} | named | _line(name))
        for steps, symbol in ((verdict.jumps, _JUMP), (verdict.excused, _EXCUSED)):
            points = {"x": [step["thetas"][1] for step in steps], "y": [step["size"] for step in steps]}
            texts = [f"not counted: {step['excuse']}" if step["excuse"] else "a jump" for step in steps]
            hover = {"text": texts, "hovertemplate": "%{y:.0%}, %{text}"}
            data.append(points | hover | named | _marks(style.colour(name), symbol))
    layout = _FRAME | _unscored(trace, scores, view) | {"legend": _LEGEND | {"y": 1}}
    layout["xaxis"] = {"title": {"text": escape(trace.axis)}}
    layout["yaxis"] = {"title": {"text": "Step, of the whole change"}, "tickformat": ".0%", "rangemode": "tozero"}
    return {"data": data, "layout": layout}


def marked(trace: Trace) -> dict[str, np.ndarray]:
    """By explainer or control that was marked: what its maps foretold of each probe, and the probes' effects."""
    found = {name: trace.findings.get(name) for name in (*trace.maps, *trace.modality.controls)}
    return {name: np.hstack(list(one.foretold)) for name, one in found.items() if one and one.foretold is not None}


def fidelity_plot(trace: Trace) -> Plot:
    """A panel per map, and a point per probe. Those of a faithful map rise along a line."""
    points = marked(trace)
    rows, data = ceil(len(points) / 3), []
    # Its axis is not theta, so the scrubber leaves it unmarked.
    layout: Plot = _FRAME | {"height": 80 + 120 * max(2, rows), "showlegend": False, "meta": {"along": False}}
    layout |= {"grid": {"rows": rows, "columns": 3, "pattern": "independent", "xgap": 0.19, "ygap": 0.35}}
    layout["annotations"] = []
    for place, (name, (foretold, effects)) in enumerate(points.items()):
        number = str(place + 1) if place else ""
        dots = {"x": (foretold / (np.abs(foretold).max() or 1)).round(3).tolist(), "y": effects.round(3).tolist()}
        dots |= {"mode": "markers", "marker": {"color": style.colour(name), "size": 4}, "hoverinfo": "skip"}
        data.append(dots | {"xaxis": f"x{number}", "yaxis": f"y{number}"})
        layout[f"xaxis{number}"] = _shared("x", place, "Foretold" if place // 3 == rows - 1 else "")
        layout[f"yaxis{number}"] = _shared("y", place, "" if place % 3 else "Effect")
        above = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0.5, "yanchor": "bottom"}
        layout["annotations"].append(_NOTE | above | {"text": escape(style.title(name)), "font": {"size": 12}})
    return {"data": data, "layout": layout}


def _shared(axis: str, place: int, title: str) -> dict:
    """An axis of one panel, with the first panel's range. Only one that has a title has numbers."""
    return {"title": {"text": title}, "showticklabels": bool(title)} | ({"matches": axis} if place else {})
