"""A map of one input, with its own check."""

from functools import cached_property

import numpy as np

from semcont.core.digests import digest
from semcont.core.explainer import Explainer
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.judging import Probes
from semcont.verdict.holding import UNCHECKED, Check, check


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
        return values, check(self._probes.mark([values], self._probes.signs()), self._calls.model.task.terms)
