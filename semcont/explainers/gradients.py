"""Explainers that average the gradient of the class's logit over many versions of the input."""

from collections.abc import Callable, Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field

from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.task import Target


class Differentiating(Explainer):
    needs = "gradients"
    samples: int = Field(32, ge=2, le=2000, description="Inputs whose gradients are averaged, per frame.")

    @property
    def cost(self) -> int:
        return 4 * self.samples

    def resolved(self, model: Model) -> Self:
        model.input_gradients()
        return self

    def gradients(self, model: Model, make: Callable[[int], np.ndarray], target: Target) -> Iterator[np.ndarray]:
        """For each sample, shaped as a frame."""
        compute = model.input_gradients()
        size = max(1, model.batch_size // 4)  # a backward pass keeps every layer in memory
        for first in range(0, self.samples, size):
            yield from compute(np.array([make(n) for n in range(first, min(self.samples, first + size))]), target)


class IntegratedGradients(Differentiating):
    """Adds up each part's gradient along the way from a baseline (Sundararajan, Taly and Yan, 2017)."""

    name = "integrated_gradients"
    title = "Integrated gradients"
    random = False
    signed = True
    fill: Literal["mean", "border", "black"] = Field(
        "mean", description="The baseline's colour. Pixels of that colour get no credit."
    )

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            point, baseline, to_map, _ = modality.space(model, frame, self.fill)
            way = point - baseline
            slopes = self.gradients(model.about(frame), lambda n: baseline + (n + 0.5) / self.samples * way, target)
            return to_map(way * sum(slopes)) / self.samples

        return one_by_one(explain)


class SmoothGrad(Differentiating):
    """Averages the size of each part's gradient over noisy copies of the input (Smilkov et al., 2017)."""

    name = "smoothgrad"
    title = "SmoothGrad"
    noise: float = Field(0.15, gt=0, le=1, description="The standard deviation of the noise, of 1.")

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            space = modality.space(model, frame, "black")

            def noisy(sample: int) -> np.ndarray:
                grain = np.random.default_rng([seed, sample]).standard_normal(space.point.shape)
                return space.point + self.noise * space.span * grain

            sizes = sum(np.abs(slopes) for slopes in self.gradients(model.about(frame), noisy, target))
            return space.to_map(np.asarray(sizes)) / self.samples

        return one_by_one(explain)
