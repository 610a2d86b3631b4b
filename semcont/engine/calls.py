"""A run's calls to the model, each answered from the cache where it can be."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from semcont.core.cache import Cache
from semcont.core.digests import digest, key
from semcont.core.errors import Declined
from semcont.core.estimate import Estimate
from semcont.core.explainer import Explain, Explainer
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.score_cache import ScoreCache
from semcont.core.task import Target, Task
from semcont.engine.catalogue import version_of
from semcont.explainers.sampling import Sampling

_SCORES_VERSION = 1


class MapRequest(NamedTuple):
    frame: np.ndarray
    targets: tuple[Target, ...]
    seed: int


@dataclass(frozen=True, eq=False)
class CachedCalls:
    model: Model
    modality: Modality
    fresh: bool  # new samples for each frame
    cache: Cache | None

    @cached_property
    def _score_cache(self) -> ScoreCache:
        return ScoreCache(self.model, self.modality, self.cache)

    @cached_property
    def _by_task(self) -> dict[Task, "CachedCalls"]:
        return {}

    def at(self, frame: np.ndarray) -> "CachedCalls":
        """For one frame of the model's series."""
        model = self.model.at(frame)
        return self if model is self.model else self._by_task.setdefault(model.task, replace(self, model=model))

    def _prepare(self, explainer: Explainer, seed: int) -> Explain:
        if isinstance(explainer, Sampling):
            return explainer.prepare_with(self._score_cache, seed)
        return explainer.prepare(self.model, self.modality, seed)

    def estimates(self, explainer: Explainer, requests: Iterable[MapRequest]) -> Iterator[list[Estimate]]:
        """For each request in turn, an estimate for each of its classes."""
        explain = self.explaining(explainer)
        ahead = self.model.runtime.overlap if explainer.overlaps else 1
        if ahead == 1:
            yield from map(explain, requests)
            return
        with ThreadPoolExecutor(ahead) as pool:
            started: deque[Future[list[Estimate]]] = deque()
            for request in requests:
                started.append(pool.submit(explain, request))
                if len(started) == ahead:
                    yield started.popleft().result()
            yield from (future.result() for future in started)

    def explaining(self, explainer: Explainer) -> Callable[[MapRequest], list[Estimate]]:
        of = lru_cache(2)(lambda calls: calls._explaining(explainer))
        return lambda request: of(self.at(request.frame))(request)

    def _explaining(self, explainer: Explainer) -> Callable[[MapRequest], list[Estimate]]:
        prepared = lru_cache(2)(partial(self._prepare, explainer))  # not called if all is cached
        identity = (explainer.name, explainer.flat(), version_of(explainer))

        def explain(request: MapRequest) -> list[Estimate]:
            content, seed = digest(request.frame), request.seed
            if not explainer.random:
                seed = 0
            elif self.fresh:  # from the frame's content, not its index, so that the step count changes nothing
                seed = int(key(content, seed)[:15], 16)

            def compute() -> list[Estimate]:
                found = prepared(seed)(request.frame, request.targets)
                if not all(np.isfinite(estimate.map).all() for estimate in found):
                    raise Declined("its map holds NaN or infinite values")
                return found

            if not explainer.cached or self.cache is None:
                return compute()
            # An entry a class, so that a frame's map is found again whichever others were wanted beside it.
            names = [
                key(self.model.fingerprint, content, identity, request.targets[0], one, seed) for one in request.targets
            ]
            kept = {name: Estimate(*arrays) for name in names if (arrays := self.cache.get(name))}
            if kept.keys() == set(names):
                return [kept[name] for name in names]
            found = compute()
            for name, estimate in zip(names, found, strict=True):
                if name not in kept:
                    self.cache.put(name, [estimate.map, estimate.jackknife])
            return found

        return explain

    def kept(self, what: Any, frame: np.ndarray, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """Some scores on a frame, which `what` describes as JSON."""
        if self.cache is None:
            return compute()
        name = key(self.model.fingerprint, what, digest(frame), _SCORES_VERSION)
        if (kept := self.cache.get(name)) is None:
            self.cache.put(name, kept := [compute()])
        return kept[0]

    def scores(self, frame: np.ndarray) -> np.ndarray:
        return self.kept("scores", frame, lambda: self.model.scores_of(frame))
