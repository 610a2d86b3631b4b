"""What LIME and KernelSHAP share: hide segments, score the result, and fit a value to each segment."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from semcont.core.errors import Declined
from semcont.core.estimate import Estimate, blocks_of
from semcont.core.explainer import SCORES, Explain, one_blas_thread, without_rounding
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.score_cache import ScoreCache
from semcont.core.task import Target
from semcont.explainers.pool import Pool
from semcont.explainers.sampling import AUTOMATIC, Sampling
from semcont.verdict.noise import BLOCKS

MAX_SEGMENTS = 1000


class Surrogate(Sampling):
    signed = True
    count_field, preview_count = "samples", 64
    is_efficient: ClassVar[bool]  # the values sum to the input's score less the baseline's
    fewest_pooled: ClassVar[int] = 2  # segments
    samples: int | None = Field(
        None, ge=10, le=100_000, description=f"Inputs with hidden segments, per frame. {AUTOMATIC}"
    )
    segments: int = Field(36, ge=2, le=500, description="About how many segments; quickshift finds its own number.")
    segmentation: Literal["slic", "quickshift", "grid", "soft"] = Field(
        "slic",
        description="How a frame is cut up. SLIC and quickshift cut each frame anew, which can make a map jump. "
        "The grid is fixed, and soft is a grid whose cells fade into each other.",
    )
    fill: Literal["mean", "border", "black", "segment_mean"] = Field(
        "mean", description="The colour of a hidden segment. Its own mean does not hide a flat one."
    )
    estimator: Literal["pooled", "plain"] = Field(
        "pooled", description="Both tend to the same map. Pooled lets LIME and KernelSHAP share their samples."
    )

    @property
    def refines(self) -> bool:
        return self.estimator == "pooled"

    @property
    def cut(self) -> Cut:
        return Cut("segments", self.fill, self.segments, self.segmentation)

    @property
    def pool(self) -> Hashable:
        return self.cut if self.refines else self.name

    def on_a_budget(self) -> dict[str, Any]:
        return super().on_a_budget() | {"segmentation": "soft"}

    def kernel(self, count: int) -> np.ndarray:
        """The method's whole weight on the coalitions of each size, from 0 to `count`."""
        raise NotImplementedError

    def to_map(self, segments: Features, values: np.ndarray) -> np.ndarray:
        return segments.to_map(values)

    # The plain estimator.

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

    def _plain(self, coalitions: np.ndarray, odds: np.ndarray) -> list[np.ndarray]:
        """The values from all samples and then, if there are enough, from all but each block."""
        scores, blocks = self.from_odds(odds), self.blocks(coalitions)
        whole = self.fit(coalitions, scores)
        try:
            return [whole, *(self.fit(coalitions[blocks != one], scores[blocks != one]) for one in range(BLOCKS))]
        except Declined:
            return [whole]

    def pooled(self, pool: Pool, odds: np.ndarray) -> list[np.ndarray]:
        fits = list(pool.values(without_rounding(odds), SCORES[self.score]).T)
        return fits if pool.has_error else fits[:1]

    def _estimate(self, segments: Features, fits: list[np.ndarray]) -> Estimate:
        whole, *others = (self.to_map(segments, values) for values in fits)
        return Estimate.with_error(whole, others) if others else Estimate(whole)

    def _design(self, count: int, seed: int) -> tuple[np.ndarray, partial[list[np.ndarray]]]:
        """The coalitions of so many segments, and the function from their log-odds to the fits."""
        if count > min(MAX_SEGMENTS, self.count - 1) and 2**count > self.count:
            raise Declined(f"{self.count} samples cannot weigh {count} segments; use more samples or fewer segments")
        if self.refines and count >= self.fewest_pooled:
            pool = Pool(self.kernel(count), self.is_efficient, self.count, seed)
            return pool.coalitions, partial(self.pooled, pool)
        coalitions = self.coalitions(count, seed)
        return coalitions, partial(self._plain, coalitions)

    def passes(self, model: Model, modality: Modality, frame: np.ndarray) -> int:
        """Samples that repeat run once. How many do varies a little with the seed."""
        segments = modality.features(model, frame, self.cut)
        with suppress(Declined), one_blas_thread():
            coalitions, _ = self.with_count(self.cost)._design(segments.count, seed=0)
            return len(np.unique(_as_bytes(coalitions & segments.differ_from_fill())))
        return self.cost

    def prepare_with(self, score_cache: ScoreCache, seed: int) -> Explain:
        design = lru_cache(maxsize=16)(partial(self._design, seed=seed))

        def explain(frame: np.ndarray, targets: Sequence[Target]) -> list[Estimate]:
            cached = score_cache.of_frame(frame, self.cut, targets)
            segments, put = cached.parts, score_cache.model.put
            with one_blas_thread():
                coalitions, fit = design(segments.count)
            # A segment that looks like its fill changes no input, so samples that differ only there run once.
            names = _as_bytes(coalitions & segments.differ_from_fill())
            shown = put(coalitions.astype(np.float32))
            odds = cached.odds(["coalitions", seed], names, lambda rows: segments.showing(shown[rows]))
            with one_blas_thread():
                return [self._estimate(segments, fit(column)) for column in odds.T]

        return explain


def _as_bytes(table: np.ndarray) -> np.ndarray:
    """An item for each row of booleans, which is far quicker to sort."""
    packed = np.packbits(table, axis=1)
    return packed.view(f"V{packed.shape[1]}").ravel()


def uniforms(seed: int, samples: int, count: int) -> np.ndarray:
    """(samples, count) in 0..1. A segment keeps its column when another frame has more segments or fewer."""
    return np.ascontiguousarray(np.random.default_rng(seed).random((count, samples), np.float32).T)
