"""The heatmaps of a study's best series and its worst."""

from dataclasses import replace
from typing import cast

import numpy as np

from semcont.core.drawing import Drawing, Picture, unpacked
from semcont.questions.choose.record import Panel
from semcont.questions.study.exhibits import Exhibit
from semcont.questions.study.results import Results
from semcont.report.strips import Excerpt, scale_of
from semcont.tasks.known import task_of

HOW_PICKED = "Series are ordered by how many explainers are trusted on them, and then by their mean correlation."


def excerpts(results: Results) -> dict[str, Excerpt]:
    """By title. A study of an earlier release has none."""
    found = {}
    for end, one in results.exhibits.ends.items():
        which = f"The {end} series: " if results.finished[1:] else ""
        found[f"{which}{one.series} ({one.labels[0]})"] = _excerpt(one, results)
    return found


def _excerpt(exhibit: Exhibit, results: Results) -> Excerpt:
    def seen(panel: Panel) -> Drawing:
        drawing = unpacked(vars(panel))
        return replace(cast(Picture, drawing), axes_note=exhibit.axes_note) if exhibit.axes_note else drawing

    maps = {name: list(map(seen, panels)) for name, panels in exhibit.maps.items()}
    frames = [dict(zip(maps, column, strict=True)) for column in zip(*maps.values(), strict=True)]
    return Excerpt(
        np.array(exhibit.thetas),
        np.array(exhibit.scores),
        target=0,
        labels=exhibit.labels,
        frames=[(next(iter(column.values())), column) for column in frames],
        scales={name: scale_of(name, row) for name, row in maps.items()},
        task=task_of(results.options.settings),
        shown=exhibit.shown,
        jumps=exhibit.jumps,
    )
