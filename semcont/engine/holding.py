"""A map of one input, with its own check."""

from functools import cached_property

import numpy as np

from semcont.core.digests import digest
from semcont.core.explainer import Explainer
from semcont.core.features import Cut
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.judging import Probes
from semcont.verdict.holding import UNCHECKED, Check, check, strongest


class Mapper:
    """Any number of explainers share the model's answers to its probes."""

    def __init__(self, calls: CachedCalls, frame: np.ndarray, scores: np.ndarray, target: Target, seed: int) -> None:
        """`scores` are the model's on the frame."""
        self._calls, self._frame, self._scores, self._target, self._seed = calls, frame, scores, target, seed

    @cached_property
    def _probes(self) -> Probes:
        # Drawn by content, so that one unlucky draw cannot fail a whole folder, and the order changes nothing.
        draw = self._seed, int(digest(self._frame)[:15], 16)
        return Probes(self._calls, self._frame, [self._target], draw)

    def unchecked(self, explainer: Explainer) -> tuple[np.ndarray, Check]:
        (estimate,) = self._calls.explaining(explainer)(MapRequest(self._frame, (self._target,), self._seed))
        return estimate.map, UNCHECKED

    def checked(self, explainer: Explainer) -> tuple[np.ndarray, Check]:
        values, _ = self.unchecked(explainer)
        probes, terms = self._probes, self._calls.model.task.terms
        mark = probes.mark([values], probes.signs())
        fall = self._fall(strongest(values, self._calls.modality.has_few_places)) if mark.fidelity else 0
        return values, check(values, mark, probes.effects[0], fall, terms, self._target.sign)

    def _fall(self, hidden: np.ndarray) -> float:
        """How far the target's score falls when that part is hidden, as the probes hide theirs."""
        calls, model, target = self._calls, self._calls.model, self._target

        def compute() -> np.ndarray:
            points = calls.modality.features(model, self._frame, Cut("points", "mean"))
            return model.stream(lambda _: points.showing(model.put(1 - hidden.reshape(1, -1))), 1, [target])

        without = calls.kept(("without", digest(hidden), target), self._frame, compute)
        return (model.as_judged(model.task.score(self._scores[None], target)) - model.as_judged(without)).item()
