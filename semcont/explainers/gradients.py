"""Explainers that average the gradient of the class's logit over many versions of the picture."""

from collections.abc import Callable, Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field

from semcont.core.explainer import Explain, Explainer, fill_colour
from semcont.models.classifier import Classifier


class Differentiating(Explainer):
    samples: int = Field(32, ge=2, le=2000, description="Pictures whose gradients are averaged, per frame.")

    @property
    def cost(self) -> int:
        return 4 * self.samples

    def resolved(self, classifier: Classifier) -> Self:
        classifier.input_gradients()
        return self

    def gradients(self, classifier: Classifier, make: Callable[[int], np.ndarray], target: int) -> Iterator[np.ndarray]:
        """For each sample, as (H, W, C)."""
        compute = classifier.input_gradients()
        size = max(1, classifier.runtime.batch_size // 4)  # a backward pass keeps every layer in memory
        for first in range(0, self.samples, size):
            yield from compute(np.array([make(n) for n in range(first, min(self.samples, first + size))]), target)


class IntegratedGradients(Differentiating):
    """Adds up each pixel's gradient along the way from a blank picture (Sundararajan, Taly and Yan, 2017)."""

    name = "integrated_gradients"
    title = "Integrated gradients"
    random = False
    signed = True
    fill: Literal["mean", "border", "black"] = Field(
        "mean", description="The blank picture's colour. Pixels of that colour get no credit."
    )

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            blank = fill_colour(frame, self.fill)
            way = frame - blank
            slopes = self.gradients(classifier, lambda n: blank + (n + 0.5) / self.samples * way, target)
            return np.sum(way * sum(slopes), axis=-1) / self.samples

        return explain


class SmoothGrad(Differentiating):
    """Averages the size of each pixel's gradient over noisy copies of the picture (Smilkov et al., 2017)."""

    name = "smoothgrad"
    title = "SmoothGrad"
    noise: float = Field(0.15, gt=0, le=1, description="The standard deviation of the noise, of 1.")

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            def noisy(sample: int) -> np.ndarray:
                return frame + self.noise * np.random.default_rng([seed, sample]).standard_normal(frame.shape)

            return np.sum(sum(map(np.abs, self.gradients(classifier, noisy, target))), axis=-1) / self.samples

        return explain
