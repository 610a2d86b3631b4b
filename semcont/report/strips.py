"""The heatmap strips: the input row, then a row per explainer."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from markupsafe import Markup

from semcont.core.drawing import Drawing
from semcont.core.picking import picked, spread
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
_LINE = 0.018  # of a side, so that it shows on a small frame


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
    is_outlined: bool = False  # its subject is

    @property
    def numbers(self) -> list[int]:
        return self.shown or spread(len(self.thetas), len(self.frames))

    @property
    def outputs(self) -> list[str]:
        terms = self.task.terms
        return list(map(terms.text, terms.shown(self.log_odds[:, self.target])))

    @property
    def on_outline(self) -> str:
        has_one = getattr(self.frames[0][0], "outline", None) is not None
        return f"A pink line marks the {self.task.terms.subject} that is explained." if has_one else ""

    def legend(self, on_colours: str) -> str:
        """For a figure."""
        crosses = "A cross marks a map's largest jump." if self.jumps else ""
        return " ".join(filter(None, [self.frames[0][0].axes_note, self.on_outline, on_colours, crosses]))

    def only(self, most: int) -> "Excerpt":
        """With so many frames: those around a jump, or else the ends."""
        after = [self.numbers.index(frame) for frame in self.jumps.values() if frame in self.numbers[1:]]
        places = (
            [after[0] - 1, after[0]] if after and most < min(4, len(self.frames)) else spread(len(self.frames), most)
        )
        shown = [self.numbers[place] for place in places]
        jumps = {name: frame for name, frame in self.jumps.items() if {frame - 1, frame} <= set(shown)}
        return replace(self, frames=[self.frames[place] for place in places], shown=shown, jumps=jumps)


def scale_of(name: str, maps: Iterable[Drawing]) -> ColourScale:
    return ColourScale.of(name, np.concatenate([seen.values.ravel() for seen in maps if seen.values is not None]))


def largest_jumps(trace: Trace, scores: Continuity | None) -> dict[str, int]:
    verdicts = scores.verdicts if scores else {}
    return {name: min(one.jumps[0]["frame"], len(trace.frames) - 1) for name, one in verdicts.items() if one.jumps}


def strips(trace: Trace, scores: Continuity | None = None, view: View = USUAL) -> Markup:
    """With `scores`, the frames on both sides of a jump are among those shown."""
    jumps, count = largest_jumps(trace, scores), len(trace.frames)
    many = picked(count, _MANY, jumps.values())
    spare = set(many) - set(picked(count, _FEW, jumps.values(), many))
    shown = replace(_excerpt(trace, many, jumps, view), spare=spare)
    if trace.subject is not None:
        places = zip(shown.frames, trace.subject[many], strict=True)
        frames = [(one.outlined(place, _LINE), maps) for (one, maps), place in places]
        shown = replace(shown, frames=frames, is_outlined=True)
    return draw(shown, opacity=view.opacity, shared=view.shared, aligned=view.aligns(trace))


def excerpt_that_fits(trace: Trace, scores: Continuity, view: View, squares: int) -> Excerpt:
    """For a figure with room for so many square pictures abreast. Both sides of each jump are shown, if they fit."""
    width, height = drawings.image(trace.first_drawing).size
    most, jumps = max(2, round(squares / max(1, width / height))), dict[str, int]()
    for name, frame in largest_jumps(trace, scores).items():
        if len(picked(len(trace.frames), most, [*jumps.values(), frame])) <= max(4, most):
            jumps[name] = frame
    return _excerpt(trace, picked(len(trace.frames), most, jumps.values()), jumps, view).only(most)


def _excerpt(trace: Trace, shown: list[int], jumps: Mapping[str, int], view: View) -> Excerpt:
    frames: list[tuple[Drawing, Mapping[str, Drawing]]] = []
    for index in shown:
        maps = {name: stack[index] for name, stack in trace.maps.items()}
        frame, maps = moved_back(trace, index) if view.aligns(trace) else (trace.frames[index], maps)
        outline = None if trace.outlines is None else trace.outlines[0 if view.aligns(trace) else index]
        drawn = {name: trace.drawing(frame, values).around(outline) for name, values in maps.items()}
        frames.append((trace.drawing(frame).around(outline), drawn))
    scales = {name: ColourScale.of(name, stack) for name, stack in trace.maps.items()}
    series = trace.thetas, trace.log_odds, trace.target, trace.labels
    return Excerpt(*series, frames, scales, trace.task, shown, jumps=jumps, audible=trace.modality.audible)


def draw(excerpt: Excerpt, *, opacity: float = 0.7, shared: bool = False, aligned: bool = False) -> Markup:
    shown = excerpt.numbers

    def plain(place: int) -> Markup:
        return drawings.html(excerpt.frames[place][0], f"Frame {shown[place]}")

    def heatmap(name: str, place: int) -> Markup:
        seen = excerpt.frames[place][1][name]
        assert seen.values is not None
        scale = excerpt.scales[name].for_map(seen.values, shared)
        return drawings.html(seen, f"{style.title(name)}, frame {shown[place]}", scale, opacity)

    return render(
        "strips.html",
        excerpt=excerpt,
        shown=shown,
        predicted=excerpt.task.predicted(excerpt.log_odds).tolist(),
        outputs=excerpt.outputs,
        terms=excerpt.task.terms,
        is_wide=excerpt.frames[0][0].is_wide,
        on_axes=excerpt.frames[0][0].axes_note,
        is_flat=is_flat,
        plain=plain,
        heatmap=heatmap,
        shared=shared,
        on_colours=on_colours(shared, aligned),
    )
