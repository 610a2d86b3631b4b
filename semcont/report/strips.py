"""The heatmap strips: the input row, then a row per explainer."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from scipy.special import expit

from semcont.core.trace import Trace
from semcont.metrics.distances import is_flat
from semcont.metrics.terms import terms_for
from semcont.modalities.image.aligning import moved_back
from semcont.modalities.image.bands import shown
from semcont.report import style
from semcont.report.pictures import Scale, data_url, overlay, picture
from semcont.report.templating import render


@dataclass(frozen=True)
class Excerpt:
    """What the strips show of a series."""

    thetas: np.ndarray  # of every frame, like `log_odds`
    log_odds: np.ndarray
    target: int
    labels: list[str] | None
    frames: list[tuple[np.ndarray, dict[str, np.ndarray]]]  # those that `spread` picks, each with its maps
    scales: dict[str, Scale]
    of_values: bool = False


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
    frames = []
    for index in spread(len(trace.frames), most):
        maps = {name: stack[index] for name, stack in trace.maps.items()}
        frame, maps = moved_back(trace, index) if move_back else (trace.frames[index], maps)
        frames.append((shown(frame, trace.request.settings), maps))
    scales = {name: Scale.of(name, stack) for name, stack in trace.maps.items()}
    excerpt = Excerpt(trace.thetas, trace.log_odds, trace.target, trace.labels, frames, scales, trace.of_values)
    return draw(excerpt, opacity=opacity, shared=shared, aligned=aligned or move_back)


def draw(excerpt: Excerpt, *, opacity: float = 0.7, shared: bool = False, aligned: bool = False) -> Markup:
    def heatmap(frame: np.ndarray, values: np.ndarray, scale: Scale) -> dict[str, object]:
        image = overlay(frame, values, scale.for_map(values, shared), opacity)
        ends = Scale(values.min(), values.max(), signed=False).ends()
        return {"source": data_url(image), "ends": ends, "flat": is_flat(values)}

    scores, of_values = excerpt.log_odds[:, excerpt.target], excerpt.of_values
    return render(
        "strips.html",
        excerpt=excerpt,
        shown=spread(len(excerpt.thetas), len(excerpt.frames)),
        predicted=[0] * len(scores) if of_values else excerpt.log_odds.argmax(axis=1).tolist(),
        outputs=[style.output(number, of_values) for number in (scores if of_values else expit(scores))],
        terms=terms_for(of_values),
        inputs=[data_url(picture(frame)) for frame, _ in excerpt.frames],
        heatmap=heatmap,
        shared=shared,
        aligned=aligned,
    )
