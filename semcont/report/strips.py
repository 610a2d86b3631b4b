"""The heatmap strips: the input row, then a row per explainer."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from semcont.core.drawing import Drawing
from semcont.core.task import Task
from semcont.core.trace import Trace
from semcont.report import drawings, style
from semcont.report.aligning import moved_back
from semcont.report.pictures import ColourScale
from semcont.report.templating import render
from semcont.report.view import USUAL, View, on_colours
from semcont.tasks.classes import Classes
from semcont.verdict.continuity import Continuity
from semcont.verdict.distances import is_flat

_FEW, _MANY = 6, 11  # frames, on a narrow page and on a wide one


@dataclass(frozen=True)
class Excerpt:
    """What the strips show of a series."""

    thetas: np.ndarray  # of every frame, like `log_odds`
    log_odds: np.ndarray
    target: int
    labels: list[str] | None
    frames: list[tuple[Drawing, Mapping[str, Drawing]]]  # those that are shown, each with its maps
    scales: dict[str, ColourScale]
    task: Task = field(default_factory=Classes)
    shown: list[int] | None = None  # their numbers, unless `spread` picked them
    spare: Collection[int] = ()  # those that a narrow page leaves out
    jumps: Mapping[str, int] = field(default_factory=dict)  # by explainer: the frame after its largest
    audible: bool = False


def spread(count: int, most: int) -> list[int]:
    """Up to `most` evenly spaced frame numbers, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def largest_jumps(trace: Trace, scores: Continuity | None) -> dict[str, int]:
    verdicts = scores.verdicts if scores else {}
    return {name: min(one.jumps[0]["frame"], len(trace.frames) - 1) for name, one in verdicts.items() if one.jumps}


def picked(count: int, most: int, jumps: Collection[int], among: Collection[int] = ()) -> list[int]:
    """Both ends, both sides of each jump, and as many others as fit, spread over the widest gaps."""
    chosen = {0, count - 1, *jumps, *(frame - 1 for frame in jumps)}
    candidates = among or spread(count, most)
    while len(chosen) < min(count, most):
        chosen.add(max(candidates, key=lambda frame: min(abs(frame - one) for one in chosen)))
    return sorted(chosen)


def strips(trace: Trace, scores: Continuity | None = None, view: View = USUAL) -> Markup:
    """With `scores`, the frames on both sides of a jump are among those shown."""
    jumps, count = largest_jumps(trace, scores), len(trace.frames)
    many = picked(count, _MANY, jumps.values())
    spare = set(many) - set(picked(count, _FEW, jumps.values(), many))
    frames: list[tuple[Drawing, Mapping[str, Drawing]]] = []
    for index in many:
        maps = {name: stack[index] for name, stack in trace.maps.items()}
        frame, maps = moved_back(trace, index) if view.aligns(trace) else (trace.frames[index], maps)
        frames.append((trace.drawing(frame), {name: trace.drawing(frame, values) for name, values in maps.items()}))
    scales = {name: ColourScale.of(name, stack) for name, stack in trace.maps.items()}
    series = trace.thetas, trace.log_odds, trace.target, trace.labels
    excerpt = Excerpt(*series, frames, scales, trace.task, many, spare, jumps, trace.modality.audible)
    return draw(excerpt, opacity=view.opacity, shared=view.shared, aligned=view.aligns(trace))


def draw(excerpt: Excerpt, *, opacity: float = 0.7, shared: bool = False, aligned: bool = False) -> Markup:
    shown = excerpt.shown or spread(len(excerpt.thetas), len(excerpt.frames))

    def plain(place: int) -> Markup:
        return drawings.html(excerpt.frames[place][0], f"Frame {shown[place]}")

    def heatmap(name: str, place: int) -> Markup:
        seen = excerpt.frames[place][1][name]
        assert seen.values is not None
        scale = excerpt.scales[name].for_map(seen.values, shared)
        return drawings.html(seen, f"{style.title(name)}, frame {shown[place]}", scale, opacity)

    terms = excerpt.task.terms
    return render(
        "strips.html",
        excerpt=excerpt,
        shown=shown,
        predicted=excerpt.task.predicted(excerpt.log_odds).tolist(),
        outputs=list(map(terms.text, terms.shown(excerpt.log_odds[:, excerpt.target]))),
        terms=terms,
        of_sentences=excerpt.frames[0][0].is_text,
        on_axes=excerpt.frames[0][0].axes_note,
        is_flat=is_flat,
        plain=plain,
        heatmap=heatmap,
        shared=shared,
        on_colours=on_colours(shared, aligned),
    )
