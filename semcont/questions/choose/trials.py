"""A choice's trial: one explainer on one series, boiled down to whether it is trusted, and why not."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from semcont.core.cache import Cache
from semcont.core.explainer import Explainer
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.core.variation import Reference
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.engine.trial import TrialSteps, failed
from semcont.explainers import EXPLAINERS
from semcont.questions.choose import faults
from semcont.questions.choose.clock import Clock
from semcont.questions.choose.faults import panel
from semcont.questions.choose.record import Case
from semcont.verdict.trust import correlation

_COSTLY = 100  # passes a frame. Such an explainer takes the tests of trust first, on three frames
_WORTH_TIMING = 0.5  # seconds. A map that takes longer is nearly all passes, and those are counted
_HALVINGS = 10  # of the way to the class boundary
_SAME_MAP = 0.5  # the correlation across the class boundary


class _AlreadyRead(Source):
    """A series from an input that has been read already."""

    def __init__(self, source: Source, reference: Reference) -> None:
        self._reference = reference
        self.groups, self.variation, self.steps = source.groups, source.variation, source.steps

    def series(self, form: Form) -> Series:
        assert self.variation
        return self.variation.series(self._reference, self.steps)


def request_for(options: Request, source: Any, case: Case, explainer: Any, settings: dict[str, Any]) -> Request:
    """The run that is this one trial."""
    varied = options.adjusted(case.settings | settings)
    return replace(varied, input=source, variation=case.variation, explainers=[explainer])


def seconds_per_map(
    explainer: Explainer, model: Model, modality: Modality, frames: Sequence[np.ndarray], seconds_per_pass: float
) -> float:
    """With no help from the cache."""
    counted = explainer.cost * seconds_per_pass
    if counted > _WORTH_TIMING and isinstance(explainer, EXPLAINERS):
        return counted
    model, times = model.about(frames[0]).uncached(), []
    explain = CachedCalls(model, modality, False, None).explaining(explainer)
    top = Target(int(model.task.predicted(model.scores(frames[0][None]))[0]))
    with suppress(Exception):  # its first trial will tell why
        for frame in frames[:2]:  # the first may have to warm up, and the same one would be remembered
            began = time.perf_counter()
            explain(MapRequest(frame, (top,), 0))
            times.append(time.perf_counter() - began)
    return min(times, default=counted)


@dataclass(frozen=True)
class TrustTest:
    """What a `Trial` evaluates. Its outcome holds fields of a `TrialResult`."""

    explainer: Explainer
    reference: Reference  # the request's input, so that it is decoded once for all its trials
    others: Sequence[np.ndarray]  # inputs to find a class boundary with. Built-in explainers need none
    in_float32: bool

    def __call__(self, request: Request, model: Model, cache: Cache | None) -> TrialSteps:
        clock, model = Clock(inf), (self.in_float32 and model.in_float32()) or model
        is_costly = self.explainer.cached and self.explainer.cost > _COSTLY
        for steps in (2, request.steps) if is_costly else (request.steps,):
            found = yield from self._judge(request, steps, model, cache, clock)
            if "error" in found or found["trusted"] is False:
                break
        return found | {"seconds": clock.spent}

    def _judge(
        self, request: Request, steps: int | None, model: Model, cache: Cache | None, clock: Clock
    ) -> TrialSteps:
        name, planned = self.explainer.name, plan(replace(request, steps=steps))
        planned = replace(
            planned, source=_AlreadyRead(planned.source, self.reference), explainers={name: self.explainer}
        )
        run = Run(planned, model, cache or False, controls=False)
        for progress in run.steps():
            with clock.stopped():
                yield progress.share
        trace, explain = run.trace, run.checks.calls.explaining(self.explainer)
        if name not in trace.maps:
            return failed(trace.failures[name])

        def maps(task: MapRequest) -> list[np.ndarray]:
            return [estimate.map for estimate in explain(task)]

        verdict = verdicts_of(trace)[name]
        label = verdict.label if steps == request.steps else None
        found: dict[str, Any] = {"trusted": verdict.trusted, "label": label, "tests": faults.tests_of(verdict)}
        found["needed_float32"] = trace.noted("rounding_jumped")
        if verdict.trusted and trace.task.has_classes and (fault := self._across_the_boundary(model, trace, maps)):
            found |= fault | {"trusted": False, "tests": faults.tests_of(verdict) | {"about_class": False}}
        else:
            found |= faults.gravest(name, verdict, trace, run.checks, maps)
        return found | {"panels": [one.model_dump(mode="json") for one in found["panels"]]}

    def _across_the_boundary(self, model: Model, trace: Trace, maps: faults.Maps) -> dict[str, Any] | None:
        frame = trace.frames[trace.checked_frame]
        if not self.others or (sides := _either_side(model, trace.modality, frame, self.others)) is None:
            return None
        tops = model.scores(np.array(sides)).argmax(axis=1).tolist()
        both = [maps(MapRequest(side, (Target(tops[0]),), trace.request.seed))[0] for side in sides]
        if (alike := correlation(*both)) >= _SAME_MAP:
            return None
        captions = [f"{model.label(top)} wins" for top in tops]
        return {
            "fault": "about_class",
            "words": "its map of one class changes as soon as another class wins",
            "gravity": 1 - alike,
            "panels": [panel(trace, *one) for one in zip(captions, sides, both, strict=True)],
        }


def _either_side(
    model: Model, modality: Modality, frame: np.ndarray, others: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray] | None:
    """Two nearly equal inputs whose top classes differ, on a blend into one of `others` or into a meaningless input.

    A mild variation never leaves the class. So a map that only looks at which class wins would pass for one about the
    class, unless it is also asked where the winner changes. An honest map of one class is the same on both sides.
    """

    def top(one: np.ndarray) -> int:
        return int(model.scores(one[None]).argmax())

    own, ends = top(frame), (modality.between(frame, one, 1) for one in (*others, *modality.meaningless(frame)))
    inside, outside = frame, next((one for one in ends if one is not None and top(one) != own), None)
    if outside is None:
        return None
    for _ in range(_HALVINGS):
        middle = modality.between(inside, outside, 0.5)
        assert middle is not None
        inside, outside = (middle, outside) if top(middle) == own else (inside, middle)
    return inside, outside
