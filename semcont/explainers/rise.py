"""RISE (Petsiuk, Das and Saenko, 2018): which pixels, when shown, go with a high score?"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from semcont.core.estimate import Estimate, blocks_of
from semcont.core.explainer import Explain, Perturbing
from semcont.core.features import Cut, Features, Masks
from semcont.core.modality import Modality
from semcont.core.model import Model, Native
from semcont.metrics.noise import BLOCKS

_FIRST_ROUND = 128


class Rise(Perturbing):
    """Darkens the picture with random masks, and credits the pixels that were visible at high scores."""

    name = "rise"
    title = "RISE"
    masks: int = Field(1000, ge=10, le=100_000, description="Random masks per frame. More give less noise.")
    cells: int = Field(8, ge=2, le=32, description="Cells along a mask's side. More give finer, noisier maps.")
    keep: float = Field(0.5, gt=0, lt=1, description="The share of cells that a mask leaves visible.")
    estimator: Literal["centred", "plain"] = Field(
        "centred", description="Centred has the plain sum's expectation with far less noise."
    )
    fill: Literal["black", "mean", "border"] = Field("black", description="The colour that masked pixels take.")
    sampling: Literal["independent", "paired"] = Field(
        "independent", description="Paired follows each mask with its opposite, which cancels part of the noise."
    )
    settle: float | None = Field(
        None,
        gt=0,
        le=1,
        description="Stop before all masks once the map's noise is this share of its spread, such as 0.3. Frames "
        "that stop at different counts differ for that reason too.",
    )

    @property
    def cost(self) -> int:
        return self.masks

    def draw(self, cells: Features, seed: int) -> Masks:
        rng = np.random.default_rng(seed)
        chances = rng.random((self.masks, cells.count), np.float32)
        if self.sampling == "paired":
            chances[1::2] = 1 - chances[:-1:2]
        return cells.masks(chances < self.keep, rng, paired=self.sampling == "paired")

    def estimate(self, masks: Masks, odds: np.ndarray) -> Estimate:
        """From one class's log-odds under the first masks."""
        scores, blocks = self.from_odds(odds), blocks_of(len(odds))
        centre = scores[0] + np.mean(scores - scores[0]) if self.estimator == "centred" else 0.0
        sums, sizes = masks.weighted_sums(scores - centre, blocks), np.bincount(blocks)
        total = sums.sum(axis=0)
        whole = centre + total / (len(odds) * self.keep)
        if len(sums) < BLOCKS:
            return Estimate(whole)
        others = zip(total - sums, len(odds) - sizes, strict=True)
        return Estimate.with_error(whole, (centre + rest / (size * self.keep) for rest, size in others))

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, classes: Sequence[int]) -> list[Estimate]:
            masks = self.draw(modality.features(model, frame, Cut("cells", self.fill, self.cells)), seed)

            def masked(first: int, rows: slice) -> Native:
                return masks.inputs(slice(first + rows.start, first + rows.stop))

            odds, before = np.empty((0, len(classes))), None
            while True:
                count = min(self.masks, max(_FIRST_ROUND, 2 * len(odds))) if self.settle else self.masks
                odds = np.vstack([odds, model.stream(partial(masked, len(odds)), count - len(odds), classes)])
                estimates = [self.estimate(masks, column) for column in odds.T]
                now = estimates[0].map
                # A map differs from that of its first half by about its own error.
                if count == self.masks or (before is not None and np.std(now - before) < self.settle * now.std()):
                    return estimates
                before = now

        return explain
