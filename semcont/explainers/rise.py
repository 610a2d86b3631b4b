"""RISE (Petsiuk, Das and Saenko, 2018): which pixels, when shown, go with a high score?"""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from semcont.core.explainer import Explain, Perturbing, fill_colour, one_blas_thread
from semcont.models.classifier import Classifier, Native

_FIRST_ROUND = 128


def _stretcher(length: int, cells: int) -> np.ndarray:
    """(shifts, length, cells): linear interpolation from a row of cells to pixels, at each shift."""
    cell = -(-length // cells)
    pixels = np.arange(cell)[:, None] + np.arange(length)
    position = np.abs((pixels + 0.5) * cells / ((cells + 1) * cell) - 0.5)
    position = cells - 1 - np.abs(cells - 1 - position)  # mirrored at both ends
    return np.maximum(0, 1 - np.abs(position[..., None] - np.arange(cells)))


@dataclass(frozen=True)
class Masks:
    """Mask n is `down[y[n]] @ grids[n] @ across[x[n]]`, so only the small grids are ever stored."""

    grids: Native
    y: Native
    x: Native
    down: Native
    across: Native

    def __getitem__(self, rows: slice) -> Native:
        return self.down[self.y[rows]] @ self.grids[rows] @ self.across[self.x[rows]]

    def weighted_sum(self, weights: np.ndarray) -> np.ndarray:
        """Of the first masks. Those with the same shift are summed as grids, and stretched once."""
        cells, rows = self.grids.shape[1], slice(len(weights))
        sums = np.zeros((len(self.down), len(self.across), cells, cells))
        np.add.at(sums, (self.y[rows], self.x[rows]), self.grids[rows] * weights[:, None, None])
        with one_blas_thread():
            return np.einsum("yhi,yxij,xjw->hw", self.down, sums, self.across, optimize=["einsum_path", (1, 2), (0, 1)])

    def on(self, classifier: Classifier) -> "Masks":
        parts = (
            self.grids.astype(np.float32),
            self.y,
            self.x,
            self.down.astype(np.float32),
            self.across.astype(np.float32),
        )
        return Masks(*map(classifier.runtime.put, parts))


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

    def draw(self, size: tuple[int, int], seed: int) -> Masks:
        rng = np.random.default_rng(seed)
        down, across = _stretcher(size[0], self.cells), _stretcher(size[1], self.cells)
        chances = rng.random((self.masks, self.cells, self.cells), np.float32)
        y, x = rng.integers(len(down), size=self.masks), rng.integers(len(across), size=self.masks)
        if self.sampling == "paired":
            chances[1::2], y[1::2], x[1::2] = 1 - chances[:-1:2], y[:-1:2], x[:-1:2]
        return Masks(chances < self.keep, y, x, down, np.ascontiguousarray(across.swapaxes(1, 2)))

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        masks = self.draw(classifier.canvas.size, seed)
        native = masks.on(classifier)

        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            colour = fill_colour(frame, self.fill)
            shown, hidden = classifier.put_frames(frame - colour), classifier.put_frames(colour[None, None])

            def masked(first: int, rows: slice) -> Native:
                batch = native[first + rows.start : first + rows.stop][:, None] * shown
                return batch if self.fill == "black" else batch + hidden

            odds, before = np.empty(0), None
            while True:
                count = min(self.masks, max(_FIRST_ROUND, 2 * len(odds))) if self.settle else self.masks
                odds = np.append(odds, classifier.stream(partial(masked, len(odds)), count - len(odds), target))
                scores = self.from_odds(odds)
                centre = scores[0] + np.mean(scores - scores[0]) if self.estimator == "centred" else 0.0
                result = centre + masks.weighted_sum(scores - centre) / (count * self.keep)
                # A map differs from that of its first half by about its own error.
                if count == self.masks or (before is not None and np.std(result - before) < self.settle * result.std()):
                    return result
                before = result

        return explain
