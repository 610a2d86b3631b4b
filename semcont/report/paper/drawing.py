"""A run cut down to one of the paper's figures, and that figure's strips and plot."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup
from pydantic import TypeAdapter

from semcont.core.drawing import Drawing, Picture
from semcont.core.picking import spread
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.scoring import score
from semcont.paper.figures import Figure
from semcont.paper.published import FACES, ROWS, SHAPES
from semcont.report import summary
from semcont.report.charts import on_page
from semcont.report.charts.chart import Chart
from semcont.report.pictures import ColourScale, as_bytes
from semcont.report.plot import relational_plot
from semcont.report.strips import Excerpt, draw
from semcont.report.view import View
from semcont.verdict.distances import normalise

_SHOWN = 11
_CHART = TypeAdapter(Chart)


def figure_of(name: str, setting: str, request: Request, trace: Trace) -> Figure:
    scores, driver = score(trace), (SHAPES | FACES)[name].driver
    shown = spread(len(trace.frames), _SHOWN)
    arrays = {"thetas": trace.thetas, "log_odds": trace.log_odds, "frames": as_bytes(trace.frames[shown])}
    values = {}
    for explainer, maps in trace.maps.items():
        arrays[f"map_{explainer}"] = as_bytes(np.array([normalise(maps[index]) for index in shown]))
        arrays[f"range_{explainer}"] = np.stack([maps[shown].min(axis=(1, 2)), maps[shown].max(axis=(1, 2))])
        values[explainer] = [scores.correlation(explainer, *row, driver) for row in ROWS]
    # The distance that the paper plots.
    plot = _CHART.dump_json(relational_plot(trace, scores, View("msd" if name in SHAPES else "wasserstein"))).decode()
    prediction, notes = summary.prediction(trace), [*trace.failures.values(), *trace.warnings]
    return Figure(name, setting, request, prediction, notes, values, plot, trace.labels, trace.target, arrays)


def plot(figure: Figure) -> Markup:
    return on_page.html(_CHART.validate_json(figure.plot))


def strips(figure: Figure) -> Markup:
    arrays, stacks = figure.arrays, {name: figure.maps(name) for name in figure.values}
    frames: list[tuple[Drawing, Mapping[str, Drawing]]] = []
    for place, frame in enumerate(arrays["frames"] / 255):
        frames.append((Picture(frame), {name: Picture(frame, stack[place]) for name, stack in stacks.items()}))
    scales = {name: ColourScale.of(name, stack) for name, stack in stacks.items()}
    return draw(Excerpt(arrays["thetas"], arrays["log_odds"], figure.target, figure.labels, frames, scales))
