"""A choice's first kind of trial: some candidates' maps of one input, marked against the model's answers."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semcont.core.cache import Cache
from semcont.core.explainer import Explainer, Perturbing
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.catalogue import catalogue
from semcont.engine.following import outline_on
from semcont.engine.judging import Probes, paired
from semcont.engine.preparing import failure
from semcont.engine.target import target_on
from semcont.engine.timing import seconds_per_pass
from semcont.engine.trial import TrialSteps
from semcont.questions.choose.record import Marked, Panel
from semcont.verdict.recommendation import FREE

SHOWN = 3  # inputs whose maps are kept, for the report


@dataclass(frozen=True)
class MarkingTrial:
    """What a `Trial` evaluates. Its outcome has a `Marked` for each explainer."""

    explainers: Sequence[Explainer]
    frame: np.ndarray
    others: Sequence[np.ndarray]  # to set beside it, the first that suits
    number: int  # among the inputs

    def __call__(self, request: Request, model: Model, cache: Cache | None) -> TrialSteps:
        modality, frame = catalogue(request.modality).modality, self.frame
        model = model.about(frame)
        calls = CachedCalls(model, modality, False, cache)
        scores = calls.scores(frame)
        own = target_on(model, request.target, scores)
        probes = Probes(calls, frame, (Target(own), *model.task.rivals(scores, own)), (request.seed, self.number))
        pair, signs = paired(calls, frame, own, self.others, self.number), probes.signs()
        maps = _Maps(self.explainers, request.seed)

        # A frame at a time, since that is what candidates share.
        if pair and pair.frame is frame:
            yield from maps.add(pair.calls, frame, (probes.targets[0], *pair.targets))
        else:
            yield from maps.add(calls, frame, probes.targets[:1] if pair else probes.targets)
            yield from maps.add(pair.calls, pair.frame, pair.targets) if pair else ()

        def panel(asked: Model, shown: np.ndarray, target: Target, values: np.ndarray) -> Panel:
            drawing = modality.drawing(shown, values, shown, request.settings)
            return Panel.of(drawing.around(outline_on(asked, shown, target.output)), asked.label(target))

        def marked(place: int, explainer: Explainer) -> Marked:
            if not (found := maps.found[place]) or (pair and place in maps.failures):
                return Marked(error=maps.failures[place])
            mark = probes.mark(found[:1] if pair else found, signs)
            result = Marked(mark=mark._replace(specificity=pair.specificity(found[1:])) if pair else mark)
            if self.number < SHOWN:
                result.map = panel(model, frame, probes.targets[0], found[0])
            if self.number < SHOWN and pair:
                result.pair = [
                    panel(pair.calls.model, pair.frame, *one) for one in zip(pair.targets, found[1:], strict=True)
                ]
            if not explainer.cached and not self.number:  # a function states no cost
                result.passes = max(1, maps.least_seconds[place] / seconds_per_pass(model, modality, frame))
            return result

        return {"marked": [marked(*one).model_dump(mode="json") for one in enumerate(self.explainers)]}


class _Maps:
    """Each explainer's, in the order in which they were asked for. One that fails is asked no more."""

    def __init__(self, explainers: Sequence[Explainer], seed: int) -> None:
        self._explainers, self._seed = explainers, seed
        self.found: list[list[np.ndarray]] = [[] for _ in explainers]
        self.failures: dict[int, str] = {}
        self.least_seconds = [np.inf] * len(explainers)  # for one map

    def add(self, calls: CachedCalls, frame: np.ndarray, targets: Sequence[Target]) -> Iterator[float]:
        if all(one.cost <= FREE for one in self._explainers):  # storing a map takes longer than making such a one
            calls = replace(calls, model=calls.model.with_shared_passes(), cache=None)
        self._explain = [calls.explaining(one) for one in self._explainers]
        for place, explainer in enumerate(self._explainers):
            # For an explainer that hides things, other targets come with the same passes.
            for some in [tuple(targets)] if isinstance(explainer, Perturbing) else [(one,) for one in targets]:
                if place not in self.failures:
                    yield 0.0
                    self._ask(place, MapRequest(frame, some, self._seed))

    def _ask(self, place: int, request: MapRequest) -> None:
        began = time.perf_counter()
        try:
            self.found[place] += [estimate.map for estimate in self._explain[place](request)]
        except Exception as error:
            self.failures[place] = failure(self._explainers[place], error)
        else:
            self.least_seconds[place] = min(self.least_seconds[place], time.perf_counter() - began)
