"""How often an explainer points at evidence whose place is known. It never asks what hiding a part does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from scipy import ndimage
from torch import nn

from benchmarks.built.scenes import Box, Scene
from semcont.core.errors import Declined
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.experiment import Experiment
from semcont.engine.planning import Plan, plan

_ERROR = 0.04  # the standard error at which it stops
_ROUND, _MOST = 8, 200  # scenes
_MARGIN = 1 / 16  # of the picture's side. A peak may lie this far outside the evidence, as a coarse map's does


def pointing(values: np.ndarray, evidence: Box) -> tuple[float, float]:
    """Whether the map peaks on the evidence, and the chance of that.

    It is first blurred to the evidence's scale, so that a sharp map and a smooth one are read alike.
    """
    # The sign stays, or the few positive specks of a map that is upside down would count as a hit.
    raised = values.astype(np.float64) - np.median(values)
    blurred = ndimage.gaussian_filter(raised, min(evidence.height, evidence.width) / 4, mode="constant")
    near = np.zeros(values.shape, bool)
    near[evidence.slices] = True
    near = ndimage.maximum_filter(near, 2 * round(_MARGIN * len(near)) + 1)
    return float(near[blurred == blurred.max()].mean()), float(near.mean())


class Examiner:
    """`scenes` gives the same ones each time, and only those that the model gets right."""

    def __init__(self, model: nn.Module, settings: dict[str, Any], scenes: Callable[[], Iterator[Scene]]) -> None:
        self._module, self._settings, self.scenes = model, settings, scenes
        self._known: dict[str, float] = {}

    def _plan(self, explainer: str, settings: dict[str, Any]) -> Plan:
        exact = {"model.compile": False, "model.precision": "float32"}
        series, settings = np.array([scene.picture for scene in islice(self.scenes(), 5)]), settings | exact
        return plan(Experiment(model=self._module, series=series, explainers=[explainer], settings=settings))

    @cached_property
    def _model(self) -> Model:
        return self._plan("occlusion", self._settings).load_model()

    def truth(self, name: str, settings: dict[str, Any]) -> float:
        planned = self._plan(name, self._settings | settings)
        (explainer,) = planned.explainers.values()
        try:
            explainer = explainer.resolved(self._model)
            if (identity := repr((name, explainer.flat()))) not in self._known:
                self._known[identity] = self._measure(
                    explainer, CachedCalls(self._model, planned.modality, False, None)
                )
        except Declined:
            return 0.0  # no map finds nothing
        return self._known[identity]

    def _measure(self, explainer: Explainer, calls: CachedCalls) -> float:
        explain, found = calls.explaining(explainer), []
        for number, scene in enumerate(islice(self.scenes(), _MOST)):
            target = Target(int(scene.answer) if self._model.task.has_classes else 0)
            # Several seeds, so that one lucky set of masks does not decide.
            (estimate,) = explain(MapRequest(scene.picture, (target,), number // _ROUND))
            found.append(pointing(estimate.map, scene.evidence))
            hits, chance = np.sum(found, axis=0)[0], np.mean(found, axis=0)[1]
            rate = (hits + 1) / (len(found) + 2)  # a short run of hits or misses is not yet certainty
            if len(found) % _ROUND == 0 and np.sqrt(rate * (1 - rate) / len(found)) <= _ERROR * (1 - chance):
                break
        return float(max(0, (hits / len(found) - chance) / (1 - chance)))


@dataclass(frozen=True, eq=False)
class Built:
    name: str
    kind: str
    model: nn.Module  # in eval mode, for pixels in 0..1
    settings: dict[str, Any]  # with which semcont asks nothing
    dozens: tuple[list[np.ndarray], list[np.ndarray]]  # to choose by
    accuracy: float | None  # of a small model. A regression is right to within 0.5
    examiner: Examiner = field(repr=False)

    def truth(self, explainer: str, settings: dict[str, Any]) -> float:
        """How well its maps find the evidence on other inputs: 0 at chance or with no map, and 1 at best."""
        return self.examiner.truth(explainer, settings)
