"""A study's scores: a dot per series, and each explainer's mean with its interval."""

import numpy as np

from semcont.questions.study.ranking import Ranking
from semcont.questions.study.results import Group, Measure, Results
from semcont.report import style
from semcont.report.direction import escape
from semcont.report.plot import Plot
from semcont.report.study import words

LEGEND = "A dot is a series. The diamond is the mean, and the line its 95% interval."


def distributions(results: Results, group: Group, measure: Measure, ranking: Ranking) -> Plot:
    rows, data, notes = ranking.rows, list[dict](), []
    least = 0.0  # the axis always spans 0 to 1, so that a small difference looks small
    for place, row in enumerate(rows):
        scores, colour = results.scores(group, measure, row.explainer), {"color": style.colour(row.explainer)}
        values = [value for _, value in scores]
        least = min([least, *values])
        heights = place - 0.14 + np.random.default_rng(0).uniform(-0.17, 0.17, len(values))
        dot = {"mode": "markers", "marker": colour | {"size": 6, "opacity": 0.55 if len(values) < 200 else 0.25}}
        hover = {
            "text": [escape(entry.name) for entry, _ in scores],
            "hovertemplate": "%{text}: %{x:.3f}<extra></extra>",
        }
        data.append({"x": values, "y": heights.tolist()} | dot | hover)
        if row.mean is None:
            notes.append(
                {"x": 0.5, "xref": "paper", "y": place, "text": "undefined in every series", "showarrow": False}
            )
            continue
        if row.low is not None:
            line = {"mode": "lines", "line": colour | {"width": 3}, "hoverinfo": "skip"}
            data.append({"x": [row.low, row.high], "y": [place + 0.22] * 2} | line)
        diamond = {"mode": "markers", "marker": colour | {"size": 11, "symbol": "diamond"}}
        data.append({"x": [row.mean], "y": [place + 0.22], "hovertemplate": "Mean %{x:.3f}<extra></extra>"} | diamond)
    title = {"text": escape(words.measure_name(results, measure))}
    ticks = {"tickvals": list(range(len(rows))), "ticktext": [escape(style.title(row.explainer)) for row in rows]}
    layout = {
        "height": 70 + 58 * len(rows),
        "margin": {"l": 10, "r": 10, "t": 6, "b": 44},
        "showlegend": False,
        "annotations": notes,
        "xaxis": {"title": title, "range": [least - 0.04, 1.04], "showgrid": True, "zeroline": True},
        "yaxis": ticks | {"range": [len(rows) - 0.5, -0.5], "showgrid": False, "zeroline": False, "automargin": True},
    }
    return {"data": data, "layout": layout}
