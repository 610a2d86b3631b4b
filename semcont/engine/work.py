"""A run's calls to the model, each answered from the cache where it can be."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from semcont.core.digests import digest, key
from semcont.core.errors import Declined
from semcont.core.estimate import Estimate
from semcont.core.explainer import Explainer
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.engine.cache import Cache
from semcont.engine.catalogue import catalogue
from semcont.engine.deletion import deletion_curves

_DELETION_VERSION = 1


class Task(NamedTuple):
    frame: np.ndarray
    classes: tuple[int, ...]
    seed: int


@dataclass(frozen=True)
class Work:
    model: Model
    modality: Modality
    fresh: bool  # new samples for each frame
    cache: Cache | None

    def _remembered(self, compute: Callable[[], list[np.ndarray]], *parts: Any) -> list[np.ndarray]:
        if self.cache is None or self.model.fingerprint is None:
            return compute()
        name = key(self.model.fingerprint, *parts)
        result = self.cache.get(name)
        if result is None:
            self.cache.put(name, result := compute())
        return result

    def estimates(self, explainer: Explainer, tasks: Iterable[Task]) -> Iterator[list[Estimate]]:
        """For each task in turn, an estimate for each of its classes."""
        explain = self.explaining(explainer)
        ahead = self.model.overlap if explainer.overlaps else 1
        if ahead == 1:
            yield from map(explain, tasks)
            return
        with ThreadPoolExecutor(ahead) as pool:
            started: deque[Future[list[Estimate]]] = deque()
            for task in tasks:
                started.append(pool.submit(explain, task))
                if len(started) == ahead:
                    yield started.popleft().result()
            yield from (future.result() for future in started)

    def explaining(self, explainer: Explainer) -> Callable[[Task], list[Estimate]]:
        prepared = lru_cache(2)(partial(explainer.prepare, self.model, self.modality))  # not called if all is cached
        identity = (explainer.name, explainer.flat(), catalogue().version(explainer))

        def explain(task: Task) -> list[Estimate]:
            content, seed = digest(task.frame), task.seed
            if not explainer.random:
                seed = 0
            elif self.fresh:  # from the frame's content, not its index, so that the step count changes nothing
                seed = int(key(content, seed)[:15], 16)

            def compute() -> list[np.ndarray]:
                found = prepared(seed)(task.frame, task.classes)
                if not all(np.isfinite(estimate.map).all() for estimate in found):
                    raise Declined("its map holds NaN or infinite values")
                return [array for estimate in found for array in (estimate.map, estimate.wobble)]

            arrays = self._remembered(compute, content, identity, task.classes, seed) if explainer.cached else compute()
            return [Estimate(*pair) for pair in zip(arrays[::2], arrays[1::2], strict=True)]

        return explain

    def deletion(self, frame: np.ndarray, values: np.ndarray, target: int) -> np.ndarray:
        def compute() -> list[np.ndarray]:
            return [deletion_curves(self.model, self.modality, frame, values, target)]

        return self._remembered(compute, digest(frame), digest(values), target, _DELETION_VERSION)[0]
