"""Scoring explanations along a series."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from semcont.metrics import drivers, pairs
from semcont.metrics.correlations import CORRELATIONS, UNCHANGED, Coefficient, correlate
from semcont.metrics.distances import DISTANCES, is_flat, to_reference


@dataclass(frozen=True)
class Correlation:
    """A row of correlations.csv."""

    explainer: str
    driver: str
    distance: str
    correlation: str
    value: float | None
    p_value: float | None
    n: int
    note: str


@dataclass(frozen=True)
class Check:
    """How many pairs of frames satisfy one of the paper's definitions."""

    definition: int
    explainer: str | None  # None for Definition 3, which is about the model
    distance: str | None
    share: float | None
    count: int
    worst: tuple[tuple[int, int], ...]
    note: str = ""


@dataclass(frozen=True)
class Continuity:
    distances: dict[str, dict[str, np.ndarray]]  # by explainer, then by distance: one per frame
    correlations: list[Correlation]
    checks: list[Check]
    flat: dict[str, list[int]]  # the frames whose map is flat
    used: np.ndarray  # per frame: whether it enters the correlations

    def correlation(
        self, explainer: str, correlation: str = "kendall", distance: str = "msd", driver: str = "theta"
    ) -> Correlation:
        wanted = (explainer, driver, distance, correlation)
        for row in self.correlations:
            if (row.explainer, row.driver, row.distance, row.correlation) == wanted:
                return row
        raise KeyError(wanted)


def continuity(
    maps: Mapping[str, np.ndarray],
    thetas: np.ndarray,
    log_odds: np.ndarray,
    *,
    window: float | None = None,
    normalisation: str = "minmax",
    changes_class: bool = False,
) -> Continuity:
    """`log_odds` are the target's, one per frame."""
    by = {"theta": drivers.theta(thetas), "confidence": drivers.confidence(log_odds)}
    inside = by["theta"].values <= (np.inf if window is None else window * (1 + 1e-9))
    # The reference's zero distance would give even pure noise a correlation.
    used = inside & (np.arange(len(thetas)) > 0)
    odds = drivers.settle(log_odds)
    causes = {1: by["theta"].order, 4: odds if changes_class else by["confidence"].order}

    result = Continuity({}, [], [], {}, used)
    if changes_class:
        result.checks.append(Check(3, None, None, **vars(pairs.check(by["theta"].order, odds, inside))))
    for explainer, stack in maps.items():
        flat = np.array([is_flat(one) for one in stack])
        result.flat[explainer] = np.flatnonzero(flat).tolist()
        result.distances[explainer] = {name: to_reference(stack, name, normalisation) for name in DISTANCES}
        all_flat = bool(used.any() and flat[used].all())
        for name, distances in result.distances[explainer].items():
            for driver in by:
                for correlation in CORRELATIONS:
                    found = correlate(correlation, by[driver], distances, used)
                    found = Coefficient(None, reason="the maps are flat") if all_flat else found
                    note = f"undefined: {found.reason}" if found.reason else _flat_note(flat, used)
                    row = (explainer, driver, name, correlation, found.value, found.p_value, int(used.sum()), note)
                    result.correlations.append(Correlation(*row))
            for definition, cause in causes.items():
                checked = pairs.check(cause, distances, used)
                if all_flat or not distances[used].any() or checked.share is None:
                    reason = "no two frames can be ordered" if checked.share is None else UNCHANGED
                    result.checks.append(Check(definition, explainer, name, None, 0, (), f"undefined: {reason}"))
                else:
                    result.checks.append(Check(definition, explainer, name, **vars(checked)))
    return result


def _flat_note(flat: np.ndarray, used: np.ndarray) -> str:
    notes = ["the reference's map is flat"] if flat[0] else []
    if flat[used].any():
        notes.append(f"flat maps in {flat[used].sum()} of {used.sum()} frames")
    return "; ".join(notes)
