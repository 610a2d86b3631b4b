"""The relational plot: everything that moves along the series, each scaled to 0..1. And the evidence's plots."""

from dataclasses import replace

import numpy as np

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.charts.chart import Axis, Chart, Layer, Stroke
from semcont.report.lines import Line, lines
from semcont.report.view import USUAL, View
from semcont.verdict.continuity import Continuity
from semcont.verdict.jumps import Step

_HEADROOM = 1.2  # for the notes
_MOST_MARKED = 41  # frames


def relational_plot(trace: Trace, scores: Continuity, view: View) -> Chart:
    drawn = lines(trace, scores, view.distance)
    keys = {"shaded: noise floors": any(one.noise for one in drawn), "\u2715 a jump": any(one.jumps for one in drawn)}
    return Chart(
        along(trace),
        replace(Axis.over(style.distance_axis(view.distance), 0, 1), end=_HEADROOM),
        [_layer(line, trace.thetas) for line in drawn],
        note="; ".join(key for key, is_drawn in keys.items() if is_drawn),
        right=None if trace.terms.are_log_odds else _value_axis(trace),
        shade=_unscored(trace, scores, view),
        is_along=True,
    )


def along(trace: Trace) -> Axis:
    """From the first frame to the last, as the strips run."""
    axis = Axis.over(f"\u03b8: {trace.axis}", trace.thetas.min(), trace.thetas.max())
    return replace(axis, start=axis.end, end=axis.start) if trace.thetas[-1] < trace.thetas[0] else axis


def _layer(line: Line, thetas: np.ndarray) -> Layer:
    curve = Stroke(
        thetas.tolist(),
        line.scaled.tolist(),
        line.dash,
        width=2.5 if line.explainer else 1.6,
        symbol=style.marker(line.explainer) if line.explainer and len(thetas) <= _MOST_MARKED else "",
        says=[f"{value:.3g}" for value in line.values],
    )
    jumps = [Stroke(line.jumps, line.heights(thetas).tolist(), symbol=style.JUMP, size=11)] if line.jumps else []
    return Layer(line.name, line.colour, [curve, *jumps], line.noise and line.noise / line.top)


def _value_axis(trace: Trace) -> Axis:
    """The value's line is scaled like the others, so its own units are marked on the right."""
    shares = np.linspace(0, 1, 5 if np.ptp(trace.outputs) else 1).tolist()
    ticks = [(share, trace.terms.text(trace.outputs.min() + share * np.ptp(trace.outputs))) for share in shares]
    return replace(Axis.over(trace.terms.axis, 0, 1), end=_HEADROOM, ticks=ticks)


def _unscored(trace: Trace, scores: Continuity, view: View) -> tuple[float, float, str] | None:
    if scores.inside[-1] or not scores.inside[1:].any():
        return None
    why = "the input turns back" if view.turns_back(trace) else "past the window"
    return float(trace.thetas[scores.inside][-1]), float(trace.thetas[-1]), f"not scored: {why}"


def steps_plot(trace: Trace, scores: Continuity, view: View = USUAL) -> Chart:
    """Each step between two frames, with the verdict's jumps as crosses and its excused steps as rings."""

    def marks(steps: list[Step], symbol: str) -> Stroke:
        kinds = [f"not counted: {step['excuse']}" if step["excuse"] else "a jump" for step in steps]
        says = [f"{step['size']:.0%}, {kind}" for step, kind in zip(steps, kinds, strict=True)]
        places = [step["thetas"][1] for step in steps], [step["size"] for step in steps]
        return Stroke(*places, symbol=symbol, size=11, says=says)

    layers = []
    for name, verdict in scores.verdicts.items():
        if reach := scores.distances[name]["msd"][scores.used].max(initial=0):
            shares = np.sqrt(scores.steps[name][1:] / reach).tolist()
            curve = Stroke(trace.thetas[1:].tolist(), shares, "solid", opacity=0.6, says=[f"{x:.0%}" for x in shares])
            strokes = [curve, marks(verdict.jumps, style.JUMP), marks(verdict.excused, style.EXCUSED)]
            layers.append(Layer(style.title(name), style.colour(name), strokes))
    top = max((y for layer in layers for stroke in layer.strokes for y in stroke.y), default=1)
    up = Axis.over("Step, of the whole change", 0, _HEADROOM * top, "{:z.0%}".format)
    return Chart(along(trace), up, layers, shade=_unscored(trace, scores, view), is_along=True)


def marked(trace: Trace) -> dict[str, np.ndarray]:
    """By explainer or control that was marked: what its maps foretold of each probe, and the probes' effects."""
    found = {name: trace.findings.get(name) for name in (*trace.maps, *trace.modality.controls)}
    return {name: np.hstack(list(one.foretold)) for name, one in found.items() if one and one.foretold is not None}


def fidelity_plots(trace: Trace) -> list[Chart]:
    """One per map, with a point per probe. Those of a faithful map rise along a line."""
    points = marked(trace)
    reach = max(float(np.abs(effects).max()) for _, effects in points.values()) or 1
    across, up = Axis("Foretold", -1.1, 1.1, [(-1, "-1"), (0, "0"), (1, "1")]), Axis.over("Effect", -reach, reach)
    up = replace(up, ticks=up.ticks[len(up.ticks) // 2 % 2 :: 2]) if len(up.ticks) > 5 else up

    def panel(name: str, foretold: np.ndarray, effects: np.ndarray) -> Chart:
        dots = Stroke((foretold / (np.abs(foretold).max() or 1)).tolist(), effects.tolist(), symbol="circle", size=4)
        return Chart(across, up, [Layer("", style.colour(name), [dots])], height=110, note=style.title(name))

    return [panel(name, *both) for name, both in points.items()]
