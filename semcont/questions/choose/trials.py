"""Trying one explainer on one series, with the engine of any run."""

import logging
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from semcont.core.cache import Cache
from semcont.core.errors import InputError, brief
from semcont.core.model import Model
from semcont.core.preprocessing import Form
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.core.variation import Reference
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.catalogue import catalogue
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.engine.scoring import verdicts_of
from semcont.explainers import EXPLAINERS
from semcont.questions.choose import boundary, faults
from semcont.questions.choose.deck import Deck
from semcont.questions.choose.faults import panel
from semcont.questions.choose.record import Case, Trial
from semcont.questions.choose.standing import Attempt
from semcont.verdict.trust import correlation

log = logging.getLogger(__name__)
_COSTLY = 100  # passes a frame. Such an explainer takes the tests of trust first, on three frames
_WORTH_TIMING = 0.5  # seconds. A map that takes longer is nearly all passes, and those are counted
_SAME_MAP = 0.5  # the correlation across the class boundary


class _Read(Source):
    """A series from an input that has been read already."""

    def __init__(self, source: Source, reference: Reference) -> None:
        self._reference, self.groups, self.variation, self.steps = (
            reference,
            source.groups,
            source.variation,
            source.steps,
        )

    def series(self, form: Form) -> Series:
        assert self.variation
        return self.variation.series(self._reference, self.steps)


def request_for(options: Request, source: Any, case: Case, explainer: Any, settings: dict[str, Any]) -> Request:
    """The run that is this one trial."""
    varied = options.adjusted(case.settings | settings)
    return replace(varied, input=source, variation=case.variation, explainers=[explainer])


def seconds_per_pass(model: Model, frame: np.ndarray) -> float:
    """On enough of them that starting a stream does not count."""
    one = model.put_frames(frame[None])

    def seconds(count: int) -> float:
        began = time.perf_counter()
        model.stream(lambda rows: one[[0] * (rows.stop - rows.start)], count, [Target(0)], sampled=True)
        return time.perf_counter() - began

    count = 8
    while seconds(count) < 0.03:
        count *= 4
    return seconds(2 * count) / (2 * count)


@dataclass(frozen=True)
class Bench:
    options: Request
    pictures: dict[str, Any]
    deck: Deck
    model: Model
    cache: Cache
    seconds_per_pass: float

    def seconds_per_input(self, attempt: Attempt) -> float:
        """For one map, with no help from the cache."""
        counted = attempt.explainer.cost * self.seconds_per_pass
        if counted > _WORTH_TIMING and isinstance(attempt.explainer, EXPLAINERS):
            return counted
        frame, *others = self.deck.first_frames()
        model, times = self.model.about(frame).uncached(), []
        explain = CachedCalls(model, catalogue(self.options.modality).modality, False, None).explaining(
            attempt.explainer
        )
        top = Target(int(model.task.predicted(model.scores(frame[None]))[0]))
        with suppress(Exception):  # its first trial will tell why
            for one in (frame, *others[:1]):  # the first may have to warm up, and the same one would be remembered
                began = time.perf_counter()
                explain(MapRequest(one, (top,), self.options.seed))
                times.append(time.perf_counter() - began)
        return min(times, default=counted)

    def trial(self, attempt: Attempt, case: Case) -> Generator[str, None, Trial]:
        """Yields before each map."""
        try:
            found: dict[str, Any] = {"trusted": None}
            if attempt.explainer.cached and attempt.explainer.cost > _COSTLY:
                found = yield from self._judged(attempt, case, steps=2)
            if found["trusted"] is not False and found.get("fault") != "error":
                found = yield from self._judged(attempt, case, self.options.steps)
        except InputError as error:
            if error.note.code == "run_too_large":  # as every series would be
                raise
            found = _failed(str(error))
        except Exception as error:
            log.debug("A trial failed", exc_info=error)
            found = _failed(f"It failed unexpectedly ({brief(error)}).")
        return Trial(case=case, settings=attempt.settings, **found)

    def _judged(self, attempt: Attempt, case: Case, steps: int | None) -> Generator[str, None, dict[str, Any]]:
        name, explainer = attempt.name, attempt.explainer
        request = request_for(self.options, self.pictures[case.picture], case, attempt.given, attempt.settings)
        planned = plan(replace(request, steps=steps))
        source = _Read(planned.source, self.deck.reference(case.picture))
        run = Run(replace(planned, source=source, explainers={name: explainer}), self.model, self.cache, controls=False)
        for progress in run.steps():
            yield progress.doing
        trace, explain = run.trace, run.checks.calls.explaining(explainer)
        if name not in trace.maps:
            return _failed(trace.failures[name])

        def maps(task: MapRequest) -> list[np.ndarray]:
            return [estimate.map for estimate in explain(task)]

        verdict = verdicts_of(trace)[name]
        label = verdict.label if steps == self.options.steps else None
        found = {"trusted": verdict.trusted, "label": label, "tests": faults.tests_of(verdict)}
        found["needed_float32"] = trace.noted("rounding_jumped")
        if verdict.trusted and trace.task.has_classes and not isinstance(explainer, EXPLAINERS):
            yield "at the edge of its class"
            if fault := self._across_the_boundary(trace, maps):
                return found | fault | {"trusted": False, "tests": faults.tests_of(verdict) | {"about_class": False}}
        return found | faults.gravest(name, verdict, trace, run.checks, maps)

    def _across_the_boundary(self, trace: Trace, maps: faults.Maps) -> dict[str, Any] | None:
        sides = boundary.either_side(
            self.model, trace.modality, trace.frames[trace.checked_frame], self.deck.first_frames()
        )
        if sides is None:
            return None
        tops = self.model.scores(np.array(sides)).argmax(axis=1).tolist()
        both = [maps(MapRequest(side, (Target(tops[0]),), self.options.seed))[0] for side in sides]
        if (alike := correlation(*both)) >= _SAME_MAP:
            return None
        captions = [f"{self.model.label(top)} wins" for top in tops]
        return {
            "fault": "about_class",
            "words": "its map of one class changes as soon as another class wins",
            "gravity": 1 - alike,
            "panels": [panel(trace, *one) for one in zip(captions, sides, both, strict=True)],
        }


def _failed(words: str) -> dict[str, Any]:
    return {"trusted": None, "fault": "error", "words": words}
