"""The heatmap strips: the input row, then a row per explainer."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from semcont.core.trace import Trace
from semcont.metrics.distances import is_flat
from semcont.modalities.image.aligning import moved_back
from semcont.report.pictures import Scale, data_url, overlay, picture
from semcont.report.templating import render


@dataclass(frozen=True)
class Column:
    """One frame of the strips."""

    index: int
    theta: float
    confidence: float
    sees: str
    flipped: bool  # whether the model sees another class than in the reference
    frame: np.ndarray
    maps: dict[str, np.ndarray]


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced frame numbers, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def strips(
    trace: Trace,
    *,
    most: int = 11,
    opacity: float = 0.7,
    shared: bool = False,
    aligned: bool = False,
    move_back: bool = False,
) -> Markup:
    """`aligned` says that the trace is. `move_back` aligns just the frames that are shown, to save a whole copy."""
    predicted = trace.log_odds.argmax(axis=1)
    confidence = trace.probabilities[:, trace.target]
    columns = []
    for index in spread(len(trace.frames), most):
        frame, maps = trace.frames[index], {name: stack[index] for name, stack in trace.maps.items()}
        if move_back:
            frame, maps = moved_back(trace, index)
        sees, flipped = trace.label(predicted[index]), predicted[index] != predicted[0]
        columns.append(Column(index, trace.thetas[index], confidence[index], sees, flipped, frame, maps))
    scales = {name: Scale.of(name, maps) for name, maps in trace.maps.items()}
    return draw(columns, scales, opacity=opacity, shared=shared, aligned=aligned or move_back)


def draw(
    columns: list[Column], scales: dict[str, Scale], opacity: float = 0.7, shared: bool = False, aligned: bool = False
) -> Markup:
    def cell(column: Column, name: str) -> dict[str, object]:
        values = column.maps[name]
        image = overlay(column.frame, values, scales[name].for_map(values, shared), opacity)
        ends = Scale(values.min(), values.max(), signed=False).ends()
        return {"source": data_url(image), "ends": ends, "flat": is_flat(values)}

    inputs = [data_url(picture(column.frame)) for column in columns]
    cells = {name: [cell(column, name) for column in columns] for name in scales}
    return render(
        "strips.html", columns=columns, inputs=inputs, cells=cells, scales=scales, shared=shared, aligned=aligned
    )
