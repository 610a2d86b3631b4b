"""Whether a verdict may owe something to running its samples in 16 bits.

Rounding mostly averages out, and then matters only near a threshold. But a fill of one colour is rounded the same way
in every sample, and a model that is sensitive to it makes the map jump where that colour, as it drifts along the
series, is first rounded the other way.
"""

from collections.abc import Sequence

import numpy as np

from semcont.core.errors import Declined
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.explainers.sampling import Sampling
from semcont.verdict.distances import msd, normalise
from semcont.verdict.findings import Findings
from semcont.verdict.label import LOOSE, STEADY, Reading
from semcont.verdict.trust import BARS
from semcont.verdict.verdict import evidence_in

_LEFT = 0.5  # of the jump. If float32 leaves less, it was mostly rounding
_NEAR = 0.05  # of the whole change for a label, and in its own units for a test of trust


def label_is_near(reading: Reading) -> bool:
    """Whether it is borderline, or any figure that may decide it lies near a threshold."""
    steps = reading.steps
    figures = [max(reading.fall_back or 0, steps.largest), *([steps.unsettled] if steps.unsettled >= STEADY else [])]
    return reading.other is not None or any(abs(figure - bar) <= _NEAR for figure in figures for bar in (STEADY, LOOSE))


def trust_is_near(findings: Findings) -> bool:
    tests = evidence_in(findings).tests
    return any(test["value"] is not None and abs(test["value"] - BARS[name]) <= _NEAR for name, test in tests.items())


def jump_is_rounding(
    calls: CachedCalls, exact: CachedCalls, explainer: Sampling, witness: Sequence[MapRequest]
) -> bool:
    """Whether the jump between these two frames is gone in float32."""

    def step(one: CachedCalls, explainer: Sampling) -> float:
        first, second = (normalise(found[0].map) for found in one.estimates(explainer, witness))
        return float(np.sqrt(msd(first, second)))

    fewer = explainer.with_count(max(explainer.preview_count, explainer.count // 4)) if explainer.refines else explainer
    try:
        return step(exact, fewer) < _LEFT * step(calls, fewer)
    except Declined:  # too few for its segments
        return step(exact, explainer) < _LEFT * step(calls, explainer)
