"""How long a loaded model takes for one input, for estimates of time."""

import time

import numpy as np

from semcont.core.errors import InputError
from semcont.core.features import Cut
from semcont.core.model import Model
from semcont.core.runtime import rows_of
from semcont.engine.planning import Plan


def _seconds_per_sample(model: Model) -> float:
    """Where perturbing an input costs little beside the network's pass."""
    runtime = model.runtime
    batch = runtime.put(rows_of(runtime.sample, [0] * runtime.batch_size))
    # Where a batch runs on one thread, that thread's clock is not misled by other visitors' jobs.
    clock = time.thread_time if runtime.workers > 1 and model.precision == "float32" else time.perf_counter
    runtime.get(runtime.forward_samples(batch))  # the first pass is slow
    began, count = clock(), 0
    while clock() - began < 0.05:
        runtime.get(runtime.forward_samples(batch))
        count += runtime.batch_size
    return (clock() - began) / count / runtime.workers


def seconds_per_input(loaded: Model, plan: Plan) -> float:
    if loaded.preprocessor.on_device:
        return _seconds_per_sample(loaded)
    problems = []
    for one in plan.inputs:
        try:
            return _seconds_per_frame(loaded, plan, one.frame(loaded.form))
        except InputError as error:
            problems.append(error)
    raise problems[0]


def _seconds_per_frame(loaded: Model, plan: Plan, frame: np.ndarray) -> float:
    parts, count = plan.modality.features(loaded, frame, Cut("segments", "black", 4)), 1
    while True:
        began = time.perf_counter()
        loaded.uncached().scores(parts.showing(np.ones((count, parts.count), np.float32)))
        if (spent := time.perf_counter() - began) > 0.1 or count >= 64:
            return spent / count
        count *= 4
