"""A run's calls to the model, each answered from the cache where it can be, and whether their results will fit."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import starmap
from typing import Any

import numpy as np

from semcont.core.canvas import Canvas
from semcont.core.digests import digest, key
from semcont.core.errors import Declined
from semcont.core.series import check_length
from semcont.engine.cache import Cache
from semcont.engine.deletion import Evidence, deletion_curves
from semcont.engine.planning import Experiment
from semcont.explainers import EXPLAINERS, Explainer
from semcont.modalities.image.ready.reading import SeriesSettings, given_maps
from semcont.modalities.image.ready.stack import find
from semcont.models.classifier import Classifier

Task = tuple[np.ndarray, int, int]  # a frame, a class and a seed
_DELETION_VERSION = 1


def check_room(experiment: Experiment, canvas: Canvas, frames: int = 0) -> None:
    """Refuse a run that is too large, without decoding a frame. Give `frames` once a file's pages are counted."""
    maps = len(experiment.explainers)
    if experiment.steps is None:
        stack = find(experiment.series)
        frames = max(frames, stack.count)
        maps += len(given_maps(stack, SeriesSettings.parse(experiment.settings)))
    else:
        frames = experiment.steps + 1
    seeded = [one for one in experiment.explainers if callable(one) or EXPLAINERS[one].random]
    check_length(frames, canvas.size, canvas.channels, maps, len(seeded) * Evidence.parse(experiment.settings).seeds)


@dataclass(frozen=True)
class Work:
    classifier: Classifier
    fresh: bool  # new samples for each frame
    cache: Cache | None

    def _remembered(self, compute: Callable[[], np.ndarray], frame: str, *parts: Any) -> np.ndarray:
        if self.cache is None:
            return compute()
        name = key(frame, self.classifier.fingerprint, *parts)
        result = self.cache.get(name)
        if result is None:
            self.cache.put(name, result := compute())
        return result

    def maps(self, explainer: Explainer, tasks: Iterable[Task]) -> Iterator[np.ndarray]:
        """A map for each task, in order."""
        explain = self._explainer(explainer)
        ahead = self.classifier.runtime.overlap if explainer.overlaps else 1
        if ahead == 1:
            yield from starmap(explain, tasks)
            return
        with ThreadPoolExecutor(ahead) as pool:
            started: deque[Future[np.ndarray]] = deque()
            for task in tasks:
                started.append(pool.submit(explain, *task))
                if len(started) == ahead:
                    yield started.popleft().result()
            yield from (future.result() for future in started)

    def _explainer(self, explainer: Explainer) -> Callable[[np.ndarray, int, int], np.ndarray]:
        prepared = lru_cache(2)(partial(explainer.prepare, self.classifier))  # never called if every map is cached

        def explain(frame: np.ndarray, target: int, seed: int) -> np.ndarray:
            content = digest(frame)
            if not explainer.random:
                seed = 0
            elif self.fresh:  # from the frame's content, not its index, so that the step count changes nothing
                seed = int(key(content, seed)[:15], 16)

            def compute() -> np.ndarray:
                result = prepared(seed)(frame, target)
                if not np.isfinite(result).all():
                    raise Declined("its map holds NaN or infinite values")
                return result

            if not explainer.cached:
                return compute()
            return self._remembered(compute, content, explainer.name, explainer.flat(), explainer.version, target, seed)

        return explain

    def deletion(self, frame: np.ndarray, values: np.ndarray, target: int) -> np.ndarray:
        compute = partial(deletion_curves, self.classifier, frame, values, target)
        return self._remembered(compute, digest(frame), digest(values), target, _DELETION_VERSION)
