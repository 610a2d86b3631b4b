"""What LIME and KernelSHAP share: hide segments, score the result, and fit a value to each segment."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Literal

import numpy as np
from pydantic import Field

from semcont.core.errors import Declined
from semcont.core.estimate import Estimate, blocks_of
from semcont.core.explainer import Explain, Perturbing, one_blas_thread
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.metrics.noise import BLOCKS

MAX_SEGMENTS = 1000


class Surrogate(Perturbing):
    signed = True
    samples: int = Field(1000, ge=10, le=100_000, description="Pictures with hidden segments, per frame.")
    segments: int = Field(36, ge=2, le=500, description="About how many segments; quickshift finds its own number.")
    segmentation: Literal["slic", "quickshift", "grid"] = Field(
        "slic", description="How a frame is cut up. The fixed grid shows how much of a jump is the segments moving."
    )
    fill: Literal["mean", "border", "black", "segment_mean"] = Field(
        "mean", description="The colour of a hidden segment. Its own mean does not hide a flat one."
    )

    @property
    def cost(self) -> int:
        return self.samples

    def coalitions(self, count: int, seed: int) -> np.ndarray:
        """(samples, count) booleans: which segments each sample shows."""
        raise NotImplementedError

    def fit(self, coalitions: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A value per segment."""
        raise NotImplementedError

    def blocks(self, coalitions: np.ndarray) -> np.ndarray:
        """Each sample's block, or -1 for one that is not drawn at random."""
        blocks = blocks_of(len(coalitions))
        blocks[0] = -1
        return blocks

    def estimate(self, segments: Features, coalitions: np.ndarray, odds: np.ndarray) -> Estimate:
        scores, blocks = self.from_odds(odds), self.blocks(coalitions)
        whole = segments.to_map(self.fit(coalitions, scores))
        try:
            fits = [self.fit(coalitions[blocks != block], scores[blocks != block]) for block in range(BLOCKS)]
        except Declined:  # there were only just enough samples
            return Estimate(whole)
        return Estimate.with_error(whole, map(segments.to_map, fits))

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        draw = lru_cache(maxsize=8)(partial(self.coalitions, seed=seed))

        def explain(frame: np.ndarray, classes: Sequence[int]) -> list[Estimate]:
            segments = modality.features(model, frame, Cut("segments", self.fill, self.segments, self.segmentation))
            count = segments.count
            if count > min(MAX_SEGMENTS, self.samples - 1) and 2**count > self.samples:
                raise Declined(
                    f"{self.samples} samples cannot weigh {count} segments; use more samples or fewer segments"
                )
            coalitions = draw(count)
            # A segment that looks like its fill changes no input, so samples that differ only there run once.
            distinct, each = _distinct_rows(coalitions & segments.differ_from_fill())
            shown = model.put(coalitions[distinct].astype(np.float32))
            odds = model.stream(lambda rows: segments.showing(shown[rows]), len(distinct), classes)[each]
            with one_blas_thread():
                return [self.estimate(segments, coalitions, column) for column in odds.T]

        return explain


def _distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct row of booleans first stands, and which of those each row is."""
    packed = np.packbits(table, axis=1)
    as_bytes = packed.view(f"V{packed.shape[1]}").ravel()  # far quicker to sort than rows
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]


def uniforms(seed: int, samples: int, count: int) -> np.ndarray:
    """(samples, count) in 0..1. A segment keeps its column when another frame has more segments or fewer."""
    return np.ascontiguousarray(np.random.default_rng(seed).random((count, samples), np.float32).T)
