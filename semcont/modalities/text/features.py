"""Hiding words. However an explainer asks for a sentence to be cut, its parts are its words."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from semcont.core.features import Cut, Features, Masks
from semcont.core.model import Model
from semcont.core.runtime import Native


class Words(Features):
    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        self._frame, self._is_empty = frame, frame["word"] == ""
        # Points are the places of a map, with or without a word.
        self._places = np.flatnonzero(~self._is_empty | (cut.kind == "points"))
        super().__init__(model, len(self._places))

    def showing(self, shown: Native) -> Native:
        batch = np.repeat(self._frame[None], len(shown), axis=0)
        batch["shown"][:, self._places] = shown > 0.5
        return batch

    def to_map(self, values: np.ndarray) -> np.ndarray:
        """A word that is not there has no weight."""
        whole = np.zeros(len(self._frame))
        whole[self._places] = values
        return whole

    def masks(self, shown: np.ndarray, rng: Callable[[], np.random.Generator], paired: bool) -> Masks:
        masks = super().masks(shown, rng, paired)

        def weighted_sums(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
            """No weight is not zero here: an empty place counts as shown as often as any word."""
            return masks.weighted_sums(weights, groups) + np.outer(
                np.bincount(groups, weights), shown.mean() * self._is_empty
            )

        return replace(masks, weighted_sums=weighted_sums)
