"""Carrying out a plan, a frame at a time."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from semcont.core.cache import Cache
from semcont.core.errors import Note
from semcont.core.memory import release
from semcont.core.model import Model
from semcont.core.trace import Trace
from semcont.engine import costs
from semcont.engine.calls import CachedCalls
from semcont.engine.checks import Checks
from semcont.engine.explaining import DraftMaps, ExplainerRun
from semcont.engine.planning import Plan
from semcont.engine.preparing import failure, prepare
from semcont.engine.progress import Progress
from semcont.engine.unseen import advice_if_unseen
from semcont.verdict.findings import Findings
from semcont.verdict.verdict import UNSEEN

_AT_ONCE = 100  # passes a frame: an explainer that takes no more needs no first look


def provisional(progress: Progress[Trace]) -> list[str]:
    """The explainers that have only rough maps so far."""
    return [name for name in (progress.preview or progress.result).maps if name not in progress.result.maps]


def stream(plan: Plan, device: str, cache: bool = True, first_look: bool = True) -> Iterator[Progress[Trace]]:
    """Loads the model and runs the plan, the cheapest explainer first. Stop iterating to cancel."""
    yield from Run(plan, plan.load_model(device), cache).steps(first_look)


class Run:
    """One run, on a model that is loaded already."""

    def __init__(self, plan: Plan, model: Model, cache: bool | Cache, controls: bool = True) -> None:
        self.plan, self.start = plan, prepare(plan, model)
        unseen = advice_if_unseen(self.start.trace, plan.request, self.start.model)
        notes = [Note(f"{UNSEEN}, so there is no verdict. {unseen}", "variation_unseen")] if unseen else []
        warnings = [*notes, *self.start.trace.warnings]
        self.trace = self.preview = replace(self.start.trace, unseen=unseen, warnings=warnings)
        self._controls = plan.modality.controls if controls else {}
        store = Cache() if cache is True else cache or None
        calls = CachedCalls(self.start.model, plan.modality, plan.explaining.samples == "fresh", store)
        self.checks = Checks(self.trace, calls)
        queue = sorted(self.start.explainers, key=lambda explainer: explainer.cost)
        self._waiting = [ExplainerRun(explainer, self.start.series, self.checks, plan) for explainer in queue]
        work = costs.work_of(self.start.model, plan, queue, len(self.trace.frames), self.trace.frames[0])
        self._meter = costs.Meter(work, queue)

    def steps(self, first_look: bool = False) -> Iterator[Progress[Trace]]:
        """With `first_look`, each slow explainer first makes rough maps as a preview. That changes no result."""
        yield self._progress("Starting")
        while self._waiting and self._waiting[0].asked.cost <= _AT_ONCE:
            yield from self._finish(self._waiting[0])
        for made in self._waiting:
            if first_look and made.has_first_look:
                yield from self._following(made, (f"first look, {doing}" for doing in made.first_look()))
        self._show_drafts()
        while self._waiting:
            yield from self._finish(self._waiting[0])
        for _ in self._check_the_others():
            yield self._progress("Checking the controls")
        release()
        yield Progress(1, "Done", self.trace, self.trace)

    def _progress(self, doing: str) -> Progress[Trace]:
        return Progress(self._meter.share, doing, self.trace, self.preview)

    def _following(self, made: ExplainerRun, steps: Iterator[str]) -> Iterator[Progress[Trace]]:
        draft = made.draft
        for doing in steps:
            # Maps that are about to be final are shown with their verdict, and not twice.
            if made.draft and made.draft is not draft and made.draft.explainer is not made.explainer:
                draft = made.draft
                self._show_drafts()
            yield self._progress(f"{made.asked.title}, {doing}")
            self._meter.made_a_map(made.explainer, is_exact=made.calls is not self.checks.calls)

    def _finish(self, made: ExplainerRun) -> Iterator[Progress[Trace]]:
        name = made.asked.name
        try:
            yield from self._following(made, made.steps())
        except Exception as error:
            self.trace = replace(self.trace, failures={**self.trace.failures, name: failure(made.asked, error)})
        else:
            self.trace = replace(
                self._with(self.trace, DraftMaps(made.explainer, made.maps, made.findings)),
                repeats=self.trace.repeats | ({name: np.array(made.repeats)} if made.repeats else {}),
                warnings=[*self.trace.warnings, *made.notes],
            )
        self._waiting.remove(made)
        self._meter.finished(name)
        self._show_drafts()

    def _with(self, trace: Trace, draft: DraftMaps) -> Trace:
        name = draft.explainer.name
        maps = {**trace.maps, name: draft.maps}
        return replace(
            trace,
            maps={one: maps[one] for one in (*self.plan.explainers, *self.start.trace.maps) if one in maps},
            findings=trace.findings | {name: draft.findings},
            request=trace.request.adjusted(draft.explainer.flat()),
        )

    def _show_drafts(self) -> None:
        self.preview = reduce(self._with, [made.draft for made in self._waiting if made.draft], self.trace)

    def _check_the_others(self) -> Iterator[None]:
        """Runs the tests of trust on the maps that came with the series, and on the controls."""
        if not self.plan.evidence.deletion:
            return
        checks, frames = self.checks, self.trace.frames
        given = {name: {n: [maps[n]] for n in checks.telling} for name, maps in self.start.trace.maps.items()}
        # A control never asks the model, so it has one map for every target.
        controls = {
            name: {n: [make(frames[n], n)] * len(checks.targets(n)) for n in checks.telling}
            for name, make in self._controls.items()
        }
        for name, maps in (given | controls).items():
            yield
            found = checks.marked(Findings(checked=np.array(checks.numbers)), maps)
            self.trace = replace(self.trace, findings=self.trace.findings | {name: found})
