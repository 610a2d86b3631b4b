"""Marking a map against the model's own answers. docs/trust.md explains the measures.

A *probe* is a mask that hides half of an input, together with its opposite. Its *effect* is the score under the one
less the score under the other, so the damage that any hiding does cancels. A map *foretells* that effect as the sum of
what the mask shows, less the sum of what it hides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from semcont.verdict.distances import is_flat, normalise

PROBES = 16  # for one mark
CONFIDENCE = 0.9  # of every interval of a merit
SPREAD = 0.15  # how far merit usually differs between inputs. It counts as two of them, so that one has an interval
_TOP = 0.2  # of a map, side by side
_LOOK_ALIKE = (0.4, 0.8)  # the correlation between two maps: from where they begin to, to where they do
_SAME_EVIDENCE = 0.9  # the correlation between two classes' effects
_NOTHING_LEFT = 1e-4  # of a vector's length, once another is taken out


class Mark(NamedTuple):
    """Of one map on one input. A measure is None where the model's answers cannot tell."""

    fidelity: float | None
    specificity: float | None
    impostors: list[float]  # the fidelity of each map that ignores the model, with its luckier sign

    @property
    def merit(self) -> float:
        return ((self.fidelity or 0) + (self.specificity or 0)) / 2


class Mean(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float] | np.ndarray, limit: float = 1) -> "Mean":
        count, value = len(values), float(np.mean(values))
        variance = (count * np.var(values) + 2 * SPREAD**2) / (count + 1)
        reach = float(stats.t.ppf((1 + CONFIDENCE) / 2, count + 1) * np.sqrt(variance / count))
        return cls(value, max(-limit, value - reach), min(limit, value + reach))

    def __str__(self) -> str:
        return f"{self.value:z.2f} ({self.low:z.2f} to {self.high:z.2f})"


def without(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The part of `values`, along their last axis, that `other` does not account for."""
    rest = values - np.multiply.outer(values @ other, other) / (other @ other or 1)
    lengths = np.linalg.norm(np.stack([rest, values]), axis=-1, keepdims=True)
    return np.where(lengths[0] > _NOTHING_LEFT * lengths[1], rest, 0)


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    """A correlation about zero, since which mask of a probe comes first is arbitrary."""
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's, of two maps. A flat map is like another flat one, and like nothing else."""
    if is_flat(first) or is_flat(second):
        return float(is_flat(first) and is_flat(second))
    return float(np.corrcoef(normalise(first).ravel(), normalise(second).ravel())[0, 1])


def _visible(likeness: float) -> float:
    """How much the difference between two maps counts. One that nobody can see gets no credit for being right."""
    return float(np.interp(likeness, _LOOK_ALIKE, (1, 0)))


def fidelity(foretold: np.ndarray, effects: np.ndarray) -> float | None:
    return _cosine(foretold, effects) if effects.any() else None


def against_rivals(
    foretold: np.ndarray, likeness: Sequence[float], effects: np.ndarray, impostors: np.ndarray
) -> float | None:
    """Specificity on the probes: whether the maps of two targets differ as the model does, beyond any impostor.

    `foretold` and `effects` have a row for the target and then one for each rival, whose map has that `likeness` to the
    target's. `impostors` has a row of what each foretells.
    """
    found = []
    for theirs, alike, effect in zip(foretold[1:], likeness, effects[1:], strict=False):
        if _cosine(effects[0], effect) > _SAME_EVIDENCE:  # labels that come together may rightly share a map
            continue
        both = np.array([foretold[0] - theirs, effects[0] - effect])
        rests = [both, *(without(both, impostor) for impostor in impostors)]
        if all(rest[1].any() for rest in rests):
            found.append(min(_cosine(*rest) for rest in rests) * _visible(alike))
    return float(np.mean(found)) if found else None


def hottest(values: np.ndarray) -> np.ndarray:
    """A map's heat: how far it rises within its top fifth. It is never zero everywhere."""
    heat = (values - np.quantile(values, 1 - _TOP)).clip(0)
    return heat if heat.any() and not is_flat(values) else values == values.max()


def side_by_side(first: np.ndarray, second: np.ndarray, side: np.ndarray) -> float:
    """Specificity on two inputs in one: the share of the first class's heat on its `side`, less that of the second."""
    own, other = (float(np.average(side, weights=hottest(values))) for values in (first, second))
    return (own - other) * _visible(correlation(first, second))


def impostor_merits(marks: Sequence[Mark]) -> np.ndarray:
    """On each input, of the impostor that does best over all. None of them has any specificity."""
    table = np.array([mark.impostors for mark in marks]) / 2
    return table[:, table.mean(axis=0).argmax()]


def mean_mark(marks: Sequence[Mark]) -> Mark:
    """One for several on the same input, which are not independent."""

    def mean(values: list[float | None]) -> float | None:
        told = [value for value in values if value is not None]
        return float(np.mean(told)) if told else None

    impostors = np.mean([mark.impostors for mark in marks], axis=0).tolist()
    return Mark(mean([mark.fidelity for mark in marks]), mean([mark.specificity for mark in marks]), impostors)
