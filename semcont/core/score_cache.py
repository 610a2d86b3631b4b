"""The scores of perturbed inputs, kept so that more samples, or another explainer, run no input twice."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from math import prod
from typing import Any

import numpy as np
from cachetools import LRUCache

from semcont.core.cache import Cache
from semcont.core.digests import digest, key
from semcont.core.features import Cut, Features
from semcont.core.files import MB
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.runtime import Native
from semcont.core.task import Target

_VERSION = 1
_VALUES_KEPT_CUT = 2**22  # of the frames whose parts are kept, since segmenting costs as much as several passes


class ScoreCache:
    def __init__(self, model: Model, modality: Modality, cache: Cache | None = None) -> None:
        self.model, self.modality = model, modality
        self._cache = cache
        self._lock = threading.Lock()  # frames may overlap
        self._scores: LRUCache = LRUCache(256 * MB, lambda arrays: sum(array.nbytes for array in arrays))
        self._parts: LRUCache = LRUCache(max(1, _VALUES_KEPT_CUT // prod(model.form.frame_shape)))

    def of_frame(self, frame: np.ndarray, cut: Cut, targets: Sequence[Target]) -> "FrameScores":
        name = digest(frame), astuple(cut)
        with self._lock:
            parts = self._parts.get(name)
        parts = parts or self.modality.features(self.model, frame, cut)
        with self._lock:
            self._parts[name] = parts
        return FrameScores(self, parts, targets, partial(key, self.model.fingerprint, name, list(targets), _VERSION))

    def read(self, name: str) -> list[np.ndarray] | None:
        if self._cache:
            return self._cache.get(name)
        with self._lock:
            return self._scores.get(name)

    def write(self, name: str, arrays: list[np.ndarray]) -> None:
        if self._cache:
            return self._cache.put(name, arrays)
        with self._lock:
            self._scores[name] = arrays


class FrameScores:
    """The targets' scores on perturbed copies of one frame, which is cut into parts in one way."""

    def __init__(
        self, score_cache: ScoreCache, parts: Features, targets: Sequence[Target], name: Callable[[Any], str]
    ) -> None:
        self.parts = parts
        self._score_cache, self._targets, self._name = score_cache, targets, name

    def odds(self, draw: Any, samples: np.ndarray, inputs: Callable[[np.ndarray], Native]) -> np.ndarray:
        """(samples, targets) log-odds. `inputs` builds a batch from row numbers.

        Within one `draw`, an item of `samples` must always stand for the same input.
        """
        name = self._name(draw)
        known, odds = self._score_cache.read(name) or (samples[:0], np.empty((0, len(self._targets))))
        every, first, places = np.unique(np.concatenate([known, samples]), return_index=True, return_inverse=True)
        is_new = first >= len(known)
        table = np.empty((len(every), len(self._targets)))
        table[~is_new] = odds[first[~is_new]]
        if is_new.any():
            new, model = first[is_new] - len(known), self._score_cache.model
            table[is_new] = model.stream(lambda rows: inputs(new[rows]), len(new), self._targets, sampled=True)
            self._score_cache.write(name, [every, table])
        return table[places[len(known) :]]
