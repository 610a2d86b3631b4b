"""How long a loaded model takes for one input, for estimates of time."""

import time

import numpy as np

from semcont.core.errors import InputError
from semcont.core.features import Cut
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.engine.planning import Plan

_LONG_ENOUGH = 0.05  # seconds, so that starting a stream does not count


def seconds_per_pass(model: Model, modality: Modality, frame: np.ndarray) -> float:
    """As an explainer uses the model: on a stream of perturbed inputs, none of them cached."""
    model = model.uncached()
    parts = modality.features(model, frame, Cut("segments", "black", 4))

    def seconds(count: int) -> float:
        shown, began = model.put(np.ones((count, parts.count), np.float32)), time.perf_counter()
        model.stream(lambda rows: parts.showing(shown[rows]), count, [Target(0)], sampled=True)
        return time.perf_counter() - began

    # A batch for each thread, unless inputs are prepared one by one, as for models that may take a second each.
    count = model.batch_size * model.runtime.workers if model.preprocessor.on_device else 1
    seconds(count)  # the first pass is slow
    while (spent := seconds(count)) < _LONG_ENOUGH:
        count *= 4
    return spent / count


def seconds_per_input(model: Model, plan: Plan) -> float:
    """The same, on the first of a plan's inputs that the model can score."""
    problems = []
    for one in plan.inputs:
        try:
            return seconds_per_pass(model, plan.modality, one.frame(model.form))
        except InputError as error:
            problems.append(error)
    raise problems[0]
