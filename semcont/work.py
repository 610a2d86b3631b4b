"""A run's calls to the model, each answered from the cache where it can be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from semcont.cache import Cache, digest, key
from semcont.classifiers.classifier import Classifier
from semcont.errors import Declined
from semcont.evidence import deletion_curves
from semcont.explainers import Explainer

_DELETION_VERSION = 1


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

    def explainer(self, explainer: Explainer) -> Callable[[np.ndarray, int, int], np.ndarray]:
        """A function from a frame, a class and a seed to a map."""
        prepared = lru_cache(1)(partial(explainer.prepare, self.classifier))  # never called if every map is cached

        def explain(frame: np.ndarray, target: int, seed: int) -> np.ndarray:
            content = digest(frame)
            # A fresh seed comes from the frame's content, not its index, so that the step count changes nothing.
            seed = 0 if not explainer.random else int(key(content, seed)[:15], 16) if self.fresh else seed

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
