"""How much the scores owe to the choice of distance and normalisation."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from semcont.verdict.correlations import correlate
from semcont.verdict.drivers import Driver
from semcont.verdict.explanations import NORMALISATIONS, Explanations

_MARGIN = 0.1  # a smaller lead is a tie


@dataclass(frozen=True)
class Sensitivity:
    ranges: dict[str, tuple[float, float]]  # of Kendall's tau, for each explainer that has one
    swaps: list[tuple[str, str]]  # pairs of explainers of which each leads under some choice


def sensitivity(explanations: Mapping[str, Explanations], driver: Driver, used: np.ndarray) -> Sensitivity:
    taus = {}
    for name, one in explanations.items():
        curves = [curve for how in NORMALISATIONS for curve in one.measured(how).to_reference.values()]
        values = np.array([correlate("kendall", driver, curve, used).value for curve in curves], float)
        if not (np.isnan(values).all() or one.flat[used].all()):
            taus[name] = values
    return Sensitivity(
        {name: (float(np.nanmin(values)), float(np.nanmax(values))) for name, values in taus.items()},
        [
            (first, second)
            for first, second in combinations(taus, 2)
            if (taus[first] - taus[second] > _MARGIN).any() and (taus[second] - taus[first] > _MARGIN).any()
        ],
    )
