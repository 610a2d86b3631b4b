"""Asking the model about an input once, so that any number of maps can be marked against its answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.features import Cut
from semcont.core.locating import Locating
from semcont.core.model import ROUNDING, Model
from semcont.core.runtime import Native
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls
from semcont.verdict import merit
from semcont.verdict.distances import is_flat
from semcont.verdict.merit import PROBES, Mark

_OWN_STREAM = 2**31  # of random numbers, which no explainer's seed leads to
_PAIRINGS = 2  # that are tried for an input


def _under(calls: CachedCalls, frame: np.ndarray, masks: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
    """(2, targets, masks): the scores under each mask, and under its opposite."""
    model, rows = calls.model, masks.reshape(len(masks), -1)
    points = calls.modality.features(model, frame, Cut("points", "mean"))

    def scores(shown: Native) -> np.ndarray:
        return model.as_judged(model.stream(lambda some: points.showing(shown[some]), len(rows), targets).T)

    return np.array([scores(model.put(rows)), scores(model.put(1 - rows))])


class Probes:
    """The model's answers to one draw of probes on a frame. `targets` are the explained one, then its rivals."""

    def __init__(self, calls: CachedCalls, frame: np.ndarray, targets: Sequence[Target], draw: Sequence[int]) -> None:
        calls = calls.at(frame)
        self._calls, self.frame, self.targets, self._draw = calls, frame, tuple(targets), [_OWN_STREAM, *draw]
        masks = self._masks()
        scores = calls.kept(("probes", self._draw, self.targets), frame, lambda: _under(calls, frame, masks, targets))
        effects = scores[0] - scores[1]
        effects[np.abs(effects).max(axis=1) <= 10 * ROUNDING * np.abs(scores).max(axis=(0, 2))] = 0
        signs = 2 * masks.reshape(PROBES, -1) - 1
        # What the amount that is shown tells is taken out, so that a map's zero may lie anywhere.
        self._amounts = signs.sum(axis=1, dtype=np.float64)
        self.effects = merit.without(effects, self._amounts)
        self._impostors = self.foretold(calls.modality.impostors(frame), signs)

    def _masks(self) -> np.ndarray:
        """Drawn again when needed, since those of a large picture would fill the memory."""
        calls = self._calls
        return calls.modality.probe_masks(calls.model, self.frame, np.random.default_rng(self._draw), PROBES)

    def signs(self) -> np.ndarray:
        return 2 * self._masks().reshape(PROBES, -1) - 1

    def foretold(self, maps: Sequence[np.ndarray], signs: np.ndarray) -> np.ndarray:
        """(maps, probes), with every map brought to the same spread."""
        even = [0 * one if is_flat(one) else (one - one.mean()) / one.std() for one in maps]
        sums = [signs @ one.ravel().astype(np.float32) for one in even]
        return merit.without(np.array(sums, np.float64), self._amounts)

    def mark(self, maps: Sequence[np.ndarray], signs: np.ndarray) -> Mark:
        """`maps` are for the target and, if there are more, for its rivals. `signs` are this draw's."""
        foretold, own = self.foretold(maps, signs), self.effects[0]
        likeness = [merit.correlation(maps[0], other) for other in maps[1:]]
        return Mark(
            merit.fidelity(foretold[0], own),
            merit.against_rivals(foretold, likeness, self.effects, self._impostors),
            [abs(merit.fidelity(impostor, own) or 0) for impostor in self._impostors],
        )


class Pair(NamedTuple):
    """Two things in one frame, each of which the model still recognises."""

    frame: np.ndarray
    side: np.ndarray  # where the first lies on a map
    targets: tuple[Target, Target]
    calls: CachedCalls  # to the model that has those targets

    def specificity(self, maps: Sequence[np.ndarray]) -> float:
        return merit.side_by_side(maps[0], maps[1], self.side)


def paired(calls: CachedCalls, frame: np.ndarray, own: int, others: Sequence[np.ndarray], turn: int) -> Pair | None:
    """The first valid pair: of two things in the frame itself, or of the frame beside one of `others`."""
    pairs = _of_things if isinstance(calls.model.task, Locating) else _of_inputs
    return next(filter(_both_count, pairs(calls, frame, own, others, turn)), None)


def _of_inputs(
    calls: CachedCalls, frame: np.ndarray, own: int, others: Sequence[np.ndarray], turn: int
) -> Iterator[Pair]:
    """With those that the model puts in another class."""
    task, side_by_side = calls.model.task, calls.modality.side_by_side
    if task.swing is None or side_by_side is None:
        return
    classes = ((other, task.usual(calls.scores(other))) for other in others)
    unlike = ((other, theirs) for other, theirs in classes if theirs != own)
    for way, (other, theirs) in zip(range(turn, turn + _PAIRINGS), unlike, strict=False):
        yield Pair(*side_by_side(frame, other, way), (Target(own), Target(theirs)), calls)


def _of_things(
    calls: CachedCalls, frame: np.ndarray, own: int, others: Sequence[np.ndarray], turn: int
) -> Iterator[Pair]:
    """Each has the part of the frame that is nearer to it than to the other."""

    def within(model: Model, shown: np.ndarray, output: int) -> Iterator[Pair]:
        assert isinstance(model.task, Locating)
        if found := model.task.two(output):
            task, first, second = found
            near, far = (ndimage.distance_transform_edt(~task.outline(one)) for one in (first, second))
            asking = replace(calls, model=model.with_task(task).replaced(tied={}))
            yield Pair(shown, near <= far, (Target(first), Target(second)), asking)

    yield from within(calls.model, frame, own)
    if calls.modality.side_by_side:
        both, _ = calls.modality.side_by_side(frame, next(iter(others), frame), turn)
        with suppress(InputError):  # squeezed, they may not be found
            model = calls.model.about(both)
            yield from within(model, both, model.task.usual(model.scores_of(both)))


def _both_count(pair: Pair) -> bool:
    frame, side, targets, calls = pair
    halves = calls.kept(("halves", targets), frame, lambda: _under(calls, frame, side[None].astype("f4"), targets))
    only_first, only_second = halves[:, 0, 0] - halves[:, 1, 0]
    whole = np.subtract(*calls.scores(frame)[[target.output for target in targets]])
    return bool(min(only_first - whole, whole - only_second) > (calls.model.task.swing or 0))
