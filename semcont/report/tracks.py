"""A line for each named part of an input, such as a table's columns, along a series."""

import numpy as np

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.charts.chart import Axis, Chart, Layer, Stroke
from semcont.report.plot import along

TITLE = "Each column's weight along the series"
_COLOURS = ("#2A8FD4", "#D55E00", "#009E73", "#CC79A7", "#B8A200", "#8764D8")  # and so many lines have a name


def charts(trace: Trace) -> list[Chart]:
    """One for each explainer. A part has one colour in all, and those that weigh little are grey."""
    names, thetas = trace.first_drawing.tracks, trace.thetas.tolist()
    if not (names and trace.maps):
        return []
    reaches = [np.abs(maps - np.median(maps)).max(axis=0) for maps in trace.maps.values()]
    order = np.argsort(-np.sum([one / (one.max() or 1) for one in reaches], axis=0), kind="stable")

    def chart(explainer: str, maps: np.ndarray) -> Chart:
        rest = [Stroke(thetas, maps[:, at].tolist(), "solid", 1, opacity=0.5) for at in order[len(_COLOURS) :][:60]]
        layers = [Layer("Others", style.NEUTRAL, rest)] if rest else []
        for at, colour in zip(order, _COLOURS, strict=False):
            says = [f"{value:.3g}" for value in maps[:, at]]
            layers.append(Layer(names[at], colour, [Stroke(thetas, maps[:, at].tolist(), "solid", says=says)]))
        return Chart(along(trace), Axis.over(style.title(explainer), maps.min(), maps.max()), layers, is_along=True)

    return [chart(*one) for one in trace.maps.items()]
