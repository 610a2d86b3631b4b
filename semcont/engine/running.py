"""Carrying out a plan, a frame at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.trace import Trace
from semcont.engine import costs
from semcont.engine.cache import Cache
from semcont.engine.opening import failure, opening
from semcont.engine.planning import Plan
from semcont.engine.work import Task, Work
from semcont.metrics.distances import is_flat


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
        self.work = Work(model, plan.modality, plan.explaining.samples == "fresh", Cache() if cache else None)

    def steps(self) -> Iterator[Progress]:
        yield Progress(self.trace, 0, "Starting")
        count, checked = len(self.trace.frames), self.trace.checked_frame
        others = {name: maps[checked] for name, maps in self.trace.maps.items()}
        others |= {
            name: make(self.trace.frames[checked], checked) for name, make in self.plan.modality.controls.items()
        }
        queue = sorted(self.start.explainers, key=lambda explainer: explainer.cost)
        passes = [costs.of_explainer(self.plan, explainer, count) for explainer in queue]
        total = sum(passes) + len(others) * costs.of_deletion(self.plan) + 1
        for place, explainer in enumerate(queue):
            for made, doing in enumerate(self._explain(explainer)):
                done = sum(passes[:place]) + made * explainer.cost
                yield Progress(self.trace, done / total, f"{explainer.title}, {doing}")
        for name, values in others.items():
            yield Progress(self.trace, sum(passes) / total, "Deletion checks")
            self._check_deletion(name, values)
        yield Progress(self.trace, 1, "Done")

    def _explain(self, explainer: Explainer) -> Iterator[str]:
        trace, seed, name = self.trace, self.plan.request.seed, explainer.name
        count = len(trace.frames)
        tasks = [
            Task(frame, (trace.explained(odds),), seed)
            for frame, odds in zip(trace.frames, trace.log_odds, strict=True)
        ]
        tasks += [tasks[0]._replace(seed=seed + 1 + n) for n in range(self.plan.evidence.repeats(explainer))]
        results = self.work.estimates(explainer, tasks)
        maps = np.empty((len(tasks), *self.work.model.form.map_shape))
        try:
            for place in range(len(tasks)):
                yield f"frame {place + 1} of {count}" if place < count else "noise floor"
                maps[place] = next(results)[0].map
        except Exception as error:
            self.trace = replace(trace, failures={**trace.failures, name: failure(explainer, error)})
            return
        finished = {**trace.maps, name: maps[:count]}
        self.trace = replace(
            trace,
            maps={one: finished[one] for one in (*self.plan.explainers, *self.start.trace.maps) if one in finished},
            repeats=trace.repeats | ({name: maps[count:]} if len(maps) > count else {}),
        )
        self._check_deletion(name, maps[trace.checked_frame])

    def _check_deletion(self, name: str, values: np.ndarray) -> None:
        trace, checked = self.trace, self.trace.checked_frame
        if self.plan.evidence.deletion and not is_flat(values):
            with suppress(InputError):  # a model may give NaN on a blank input, and the maps are still good
                curves = self.work.deletion(trace.frames[checked], values, trace.explained(trace.log_odds[checked]))
                self.trace = replace(trace, deletion=trace.deletion | {name: curves})
