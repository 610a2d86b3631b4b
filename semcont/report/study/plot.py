"""A study's scores: a dot per series, and each explainer's mean with its interval."""

import numpy as np

from semcont.core.picking import spread
from semcont.questions.study.ranking import Ranking
from semcont.questions.study.results import Group, Measure, Results
from semcont.report import style
from semcont.report.charts.chart import Axis, Chart, Layer, Stroke
from semcont.report.study import words

_MOST_DOTS = 200  # for an explainer


def legend(results: Results, group: Group) -> str:
    thinned = f", of {_MOST_DOTS} that are evenly spaced in rank" if len(results.rows(group)) > _MOST_DOTS else ""
    return f"A dot is a series{thinned}. The diamond is the mean, and a line its 95% interval."


def distributions(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Chart:
    layers, least = [], 0.0  # the axis always spans 0 to 1, so that a small difference looks small
    for place, row in enumerate(ranking.rows):
        scores = results.scores(group, measure, row.explainer)
        scores = [scores[rank] for rank in spread(len(scores), _MOST_DOTS)]
        values, says = [value for _, value in scores], [f"{entry.name}: {value:z.3f}" for entry, value in scores]
        heights = place - 0.14 + np.random.default_rng(0).uniform(-0.17, 0.17, len(values))
        strokes = [Stroke(values, heights.tolist(), symbol="circle", opacity=0.55, says=says)]
        if row.low is not None and row.high is not None:
            strokes.append(Stroke([row.low, row.high], [place + 0.22] * 2, "solid", 3))
        if row.mean is not None:
            strokes.append(
                Stroke([row.mean], [place + 0.22], symbol="diamond", size=10, says=[f"Mean {row.mean:z.3f}"])
            )
        layers.append(Layer("", style.colour(row.explainer), strokes))
        least = min([least, *values])
    return Chart(
        Axis.over(words.measure_name(results, measure), least, 1),
        Axis.of_rows([style.title(row.explainer) for row in ranking.rows]),
        layers,
        height=58 * len(layers),
        remarks={place: "undefined in every series" for place, row in enumerate(ranking.rows) if row.mean is None},
    )
