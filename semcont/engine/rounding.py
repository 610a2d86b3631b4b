"""Whether a jump is the explainer's own, or comes from running its samples in 16 bits.

Rounding mostly averages out. But a fill of one colour is rounded the same way in every sample, and a model that is
sensitive to it makes the map jump where that colour, as it drifts along the series, is first rounded the other way.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from semcont.core.errors import Declined
from semcont.engine.work import Task, Work
from semcont.explainers.sampling import Sampling
from semcont.metrics.distances import msd, normalise

_LEFT = 0.5  # of the jump. If float32 leaves less, it was mostly rounding


def work_without_it(work: Work, explainer: Sampling, witness: Sequence[Task]) -> Work | None:
    """The same work in float32, if the jump between these two frames is gone there."""
    exact = work.model.in_float32()
    if exact is None:
        return None

    def step(one: Work, explainer: Sampling) -> float:
        first, second = (normalise(found[0].map) for found in one.estimates(explainer, witness))
        return float(np.sqrt(msd(first, second)))

    again = replace(work, model=exact)
    fewer = explainer.with_count(max(explainer.rough, explainer.count // 4)) if explainer.refines else explainer
    try:
        is_rounding = step(again, fewer) < _LEFT * step(work, fewer)
    except Declined:  # too few for its segments
        is_rounding = step(again, explainer) < _LEFT * step(work, explainer)
    return again if is_rounding else None
