"""A study's scores: a dot per series, and each explainer's mean with its interval."""

import numpy as np
import plotly.graph_objects as go

from semcont.questions.study.ranking import Ranking
from semcont.questions.study.results import Group, Measure, Results
from semcont.report import style
from semcont.report.direction import escape
from semcont.report.study import words

LEGEND = "A dot is a series. The diamond is the mean, and the line its 95% interval."


def distributions(results: Results, group: Group, measure: Measure, ranking: Ranking) -> go.Figure:
    figure, rows = go.Figure(), ranking.rows
    least = 0.0  # the axis always spans 0 to 1, so that a small difference looks small
    for place, row in enumerate(rows):
        scores = results.scores(group, measure, row.explainer)
        values = [value for _, value in scores]
        least = min([least, *values])
        colour = style.colour(row.explainer)
        figure.add_scatter(
            x=values,
            y=(place - 0.14 + np.random.default_rng(0).uniform(-0.17, 0.17, len(values))).tolist(),
            text=[escape(entry.name) for entry, _ in scores],
            mode="markers",
            marker={"color": colour, "size": 6, "opacity": 0.55 if len(values) < 200 else 0.25},
            hovertemplate="%{text}: %{x:.3f}<extra></extra>",
        )
        if row.mean is None:
            figure.add_annotation(x=0.5, xref="paper", y=place, text="undefined in every series", showarrow=False)
            continue
        if row.low is not None:
            line = {"color": colour, "width": 3}
            figure.add_scatter(x=[row.low, row.high], y=[place + 0.22] * 2, mode="lines", line=line, hoverinfo="skip")
        figure.add_scatter(
            x=[row.mean],
            y=[place + 0.22],
            mode="markers",
            marker={"color": colour, "size": 11, "symbol": "diamond"},
            hovertemplate="Mean %{x:.3f}<extra></extra>",
        )
    title = escape(words.measure_name(results, measure))
    return figure.update_layout(
        height=70 + 58 * len(rows),
        margin={"l": 10, "r": 10, "t": 6, "b": 44},
        showlegend=False,
        xaxis={"title": title, "range": [least - 0.04, 1.04], "showgrid": True, "zeroline": True},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [escape(style.title(row.explainer)) for row in rows],
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        },
    )
