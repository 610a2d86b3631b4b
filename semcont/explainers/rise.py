"""RISE (Petsiuk, Das and Saenko, 2018): which pixels, when shown, go with a high score?"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from semcont.core.estimate import Estimate, blocks_of
from semcont.core.explainer import Explain, one_blas_thread, without_rounding
from semcont.core.features import Cut, Features, Masks
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.score_cache import ScoreCache
from semcont.core.task import Target
from semcont.explainers.rise_pooled import PooledRise
from semcont.explainers.rise_regression import Regression
from semcont.explainers.sampling import AUTOMATIC, Sampling
from semcont.verdict.noise import BLOCKS


class Rise(Sampling):
    """Hides random parts of the input, and credits those that were left at high scores."""

    name = "rise"
    title = "RISE"
    count_field, preview_count, min_agreement = "masks", 32, 0.7
    masks: int | None = Field(None, ge=10, le=100_000, description=f"Random masks per frame. {AUTOMATIC}")
    cells: int = Field(8, ge=2, le=32, description="Cells along a mask's side. More give finer, noisier maps.")
    keep: float = Field(0.5, gt=0, lt=1, description="The share of cells that a mask leaves visible.")
    estimator: Literal["regression", "plain"] = Field(
        "regression", description="Both tend to the same map. The paper's plain sum needs the most masks."
    )
    fill: Literal["black", "mean", "border"] = Field("black", description="The colour that masked pixels take.")
    sampling: Literal["independent", "paired", "pooled"] = Field(
        "independent",
        description="Paired follows each mask with its opposite, which cancels part of the noise. "
        "Pooled takes the samples of LIME and KernelSHAP on their soft grid, and always fits a regression.",
    )
    segments: int = Field(36, ge=2, le=500, description="About how many cells in all, if the sampling is pooled.")

    @property
    def refines(self) -> bool:
        return self.estimator == "regression" or self.sampling == "pooled"

    @property
    def _pooled(self) -> PooledRise | None:
        if self.sampling != "pooled":
            return None
        shared = self.model_dump(include={"score", "segments", "fill", "keep"})
        return PooledRise(samples=self.masks, segmentation="soft", **shared)

    @property
    def pool(self) -> Hashable:
        return self._pooled.pool if self._pooled else self.name

    def on_a_budget(self) -> dict[str, Any]:
        return super().on_a_budget() | {"sampling": "pooled", "fill": "mean"}

    def suited(self, defaults: Mapping[str, Any]) -> Self:
        """The defaults are those of a pool, so they are not for masks of its own."""
        own_masks = self.model_fields_set & {"sampling", "cells", "estimator"}
        sampling = self.sampling if own_masks else defaults.get("sampling", self.sampling)
        return super().suited(defaults) if sampling == "pooled" else self

    def passes(self, model: Model, modality: Modality, frame: np.ndarray) -> int:
        if self._pooled:
            return self._pooled.passes(model, modality, frame)
        cells = modality.features(model, frame, Cut("cells", self.fill, self.cells))
        return self.cost if cells.shifts else min(self.cost, 2**cells.count)

    def draw(self, cells: Features, seed: int) -> Masks:
        rng = np.random.default_rng(seed)
        chances = rng.random((self.count, cells.count), np.float32)
        if self.sampling == "paired":
            chances[1::2] = 1 - chances[:-1:2]
        # With streams of their own, the first masks' shifts do not depend on how many follow.
        shifts = (lambda: rng.spawn(1)[0]) if self.estimator == "regression" else (lambda: rng)
        return cells.masks(chances < self.keep, shifts, paired=self.sampling == "paired")

    def summed(self, masks: Masks, odds: np.ndarray) -> Estimate:
        """From one class's log-odds under the first masks."""
        scores, blocks = self.from_odds(odds), blocks_of(len(odds))
        sums, sizes = masks.weighted_sums(scores, blocks), np.bincount(blocks)
        total = sums.sum(axis=0)
        whole = total / (len(odds) * self.keep)
        if len(sums) < BLOCKS:
            return Estimate(whole)
        others = zip(total - sums, len(odds) - sizes, strict=True)
        return Estimate.with_error(whole, (rest / (size * self.keep) for rest, size in others))

    def prepare_with(self, score_cache: ScoreCache, seed: int) -> Explain:
        if self._pooled:
            return self._pooled.prepare_with(score_cache, seed)
        regressions: dict[tuple[int, int], Regression] = {}  # by the number of masks, and of cells
        draw = ["masks", seed, self.keep, self.sampling, self.estimator == "regression" or self.count]

        def estimate(cells: Features, masks: Masks, odds: np.ndarray) -> Estimate:
            if self.estimator != "regression":
                return self.summed(masks, odds)
            if (sizes := (len(odds), cells.count)) not in regressions:
                regressions[sizes] = Regression(self.with_count(len(odds)).draw(cells, seed), self.keep)
            return regressions[sizes].estimate(masks, without_rounding(odds), self.from_odds(odds))

        def explain(frame: np.ndarray, targets: Sequence[Target]) -> list[Estimate]:
            scores = score_cache.of_frame(frame, Cut("cells", self.fill, self.cells), targets)
            masks = self.draw(scores.parts, seed)
            odds = scores.odds(draw, np.arange(self.count), masks.inputs)
            with one_blas_thread():
                return [estimate(scores.parts, masks, column) for column in odds.T]

        return explain
