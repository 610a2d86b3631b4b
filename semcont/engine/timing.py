"""How long a loaded model takes for one input, for estimates of time."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from semcont.core.errors import InputError
from semcont.core.features import Cut
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.engine import costs
from semcont.engine.planning import Plan
from semcont.explainers.sampling import Sampling

_LONG_ENOUGH = 0.05  # seconds, so that starting a stream does not count
_TOO_LONG = 0.4  # seconds, to time a larger batch after it


def seconds_per_pass(model: Model, modality: Modality, frame: np.ndarray) -> float:
    """As an explainer uses the model: on a stream of perturbed inputs, none of them cached."""
    model = model.uncached()
    parts = modality.features(model, frame, Cut("segments", "black", 4))

    def seconds(count: int) -> float:
        shown, began = model.put(np.ones((count, parts.count), np.float32)), time.perf_counter()
        model.stream(lambda rows: parts.showing(shown[rows]), count, [Target(0)], sampled=True)
        return time.perf_counter() - began

    # A batch for each thread. Where inputs are prepared one by one, a pass may take a second, so it begins with one.
    full = model.batch_size * model.runtime.workers
    count = full if model.preprocessor.on_device else 1
    # The first pass is slow, and so is any that meets other work. So the quickest counts.
    least = seconds(count) / count
    while True:
        least = min(least, (spent := seconds(count)) / count)
        if spent > (_LONG_ENOUGH if count >= full else _TOO_LONG):
            return least
        count *= 4


def _on_the_first(model: Model, plan: Plan, measure: Callable[[np.ndarray], float]) -> float:
    """Of a plan's inputs that the model can score."""
    problems = []
    for one in plan.inputs:
        try:
            return measure(one.frame(model.form))
        except InputError as error:
            problems.append(error)
    raise problems[0]


def seconds_per_input(model: Model, plan: Plan) -> float:
    return _on_the_first(model, plan, partial(seconds_per_pass, model, plan.modality))


def seconds_of_a_run(model: Model, plan: Plan, each: float) -> float:
    """If `each` pass takes so many seconds."""
    explainers = [one.resolved(model) if isinstance(one, Sampling) else one for one in plan.explainers.values()]

    def seconds(frame: np.ndarray | None) -> float:
        work = costs.work_of(model, plan, explainers, costs.frames_of(plan), frame)
        return costs.seconds(work.passes(explainers), sum(map(work.maps, explainers)), each)

    return _on_the_first(model, plan, seconds) if plan.modality.has_few_places else seconds(None)
