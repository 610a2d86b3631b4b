"""Carrying out a plan, a frame at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.trace import Trace
from semcont.engine import costs
from semcont.engine.cache import Cache
from semcont.engine.checks import Checks, Maps
from semcont.engine.explaining import Explanation
from semcont.engine.opening import failure, opening
from semcont.engine.planning import Plan
from semcont.engine.work import Work
from semcont.metrics.findings import Findings


@dataclass(frozen=True)
class Progress:
    trace: Trace  # with the explainers that have finished
    share: float  # of the model's passes
    doing: str


def stream(plan: Plan, device: str, cache: bool = True) -> Iterator[Progress]:
    """The cheapest explainer goes first. Stop iterating to cancel."""
    yield from Run(plan, plan.load_model(device), cache).steps()


class Run:
    """For a caller that has loaded the model already."""

    def __init__(self, plan: Plan, model: Model, cache: bool) -> None:
        self.plan, self.start = plan, opening(plan, model)
        self.trace = self.start.trace
        work = Work(model, plan.modality, plan.explaining.samples == "fresh", Cache() if cache else None)
        self.checks = Checks(self.trace, work)

    def steps(self) -> Iterator[Progress]:
        yield Progress(self.trace, 0, "Starting")
        queue = sorted(self.start.explainers, key=lambda explainer: explainer.cost)
        passes = [costs.of_explainer(self.plan, explainer, len(self.trace.frames)) for explainer in queue]
        others = len(self.start.trace.maps) + len(self.plan.modality.controls)
        total = sum(passes) + others * costs.of_deletion(self.plan) + 1
        for place, explainer in enumerate(queue):
            for made, doing in enumerate(self._explain(explainer)):
                done = sum(passes[:place]) + min(made * explainer.cost, passes[place])
                yield Progress(self.trace, done / total, f"{explainer.title}, {doing}")
        for _ in self._check_the_others():
            yield Progress(self.trace, sum(passes) / total, "Checking the controls")
        yield Progress(self.trace, 1, "Done")

    def _explain(self, explainer: Explainer) -> Iterator[str]:
        trace, name = self.trace, explainer.name
        made = Explanation(explainer, self.start.series, self.checks, self.plan)
        try:
            yield from made.steps()
        except Exception as error:
            self.trace = replace(trace, failures={**trace.failures, name: failure(explainer, error)})
            return
        finished = {**trace.maps, name: made.maps}
        self.trace = replace(
            trace,
            maps={one: finished[one] for one in (*self.plan.explainers, *self.start.trace.maps) if one in finished},
            repeats=trace.repeats | ({name: np.array(made.repeats)} if made.repeats else {}),
            warnings=[*trace.warnings, *made.notes],
        )
        self._keep(name, made.maps, made.findings)

    def _check_the_others(self) -> Iterator[None]:
        """The maps that came with the series, and the controls."""
        if not self.plan.evidence.deletion:
            return
        for name, maps in self.start.trace.maps.items():
            yield
            self._keep(name, maps, self.checks.with_hiding(Findings(checked=np.array(self.checks.numbers)), maps))
        needed = {*self.checks.numbers, self.trace.checked_frame}
        for name, make in self.plan.modality.controls.items():
            yield
            some = {number: make(self.trace.frames[number], number) for number in needed}
            self._keep(name, some, self.checks.of_control(some))

    def _keep(self, name: str, maps: Maps, findings: Findings) -> None:
        curves = self.checks.deletion(maps) if self.plan.evidence.deletion else None
        deletion = self.trace.deletion | ({} if curves is None else {name: curves})
        self.trace = replace(self.trace, deletion=deletion, findings=self.trace.findings | {name: findings})
