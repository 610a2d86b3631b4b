"""Explainers that take the gradient of the class's logit at the input, or at many versions of it."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Modality
from semcont.core.model import WITH_GRADIENT, Model
from semcont.core.task import Target


class GradientTimesInput(Explainer):
    """Multiplies each part's gradient by how far the part is from a baseline (Shrikumar et al., 2016)."""

    name = "gradient_x_input"
    title = "Gradient \N{MULTIPLICATION SIGN} input"
    needs = "gradients"
    random = False
    signed = True
    fill: Literal["mean", "border", "black"] = Field(
        "mean", description="The baseline's colour. Pixels of that colour get no credit."
    )

    @property
    def cost(self) -> int:
        return WITH_GRADIENT

    def resolved(self, model: Model) -> Self:
        model.input_gradients()
        return self

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            point, baseline, to_map, _ = modality.space(model, frame, self.fill)
            slopes = model.input_gradients(frame, of_a_frame=True)(point[None], target)[0]
            return to_map((point - baseline) * slopes)

        return one_by_one(explain)


class Differentiating(Explainer):
    needs = "gradients"
    samples: int = Field(32, ge=2, le=2000, description="Inputs whose gradients are averaged, per frame.")

    @property
    def cost(self) -> int:
        return WITH_GRADIENT * self.samples

    def on_a_budget(self) -> dict[str, Any]:
        return {"samples": 8}

    def resolved(self, model: Model) -> Self:
        model.input_gradients()
        return self

    def gradients(
        self, model: Model, frame: np.ndarray, make: Callable[[int], np.ndarray], target: Target
    ) -> Iterator[np.ndarray]:
        """For each sample, shaped as a frame."""
        compute = model.input_gradients(frame)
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
            slopes = self.gradients(model, frame, lambda n: baseline + (n + 0.5) / self.samples * way, target)
            return to_map(way * sum(slopes)) / self.samples

        return one_by_one(explain)


class ExpectedGradients(Differentiating):
    """Integrated gradients from many random baselines, with one step from each (Erion et al., 2021)."""

    name = "expected_gradients"
    title = "Expected gradients"
    signed = True
    fill: Literal["mean", "border", "black"] = Field("mean", description="The colour that the baselines vary about.")
    spread: float = Field(0.25, gt=0, le=1, description="The standard deviation of the baselines' colours, of 1.")

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            point, baseline, to_map, span = modality.space(model, frame, self.fill)
            rng = np.random.default_rng(seed)
            shares = (np.arange(self.samples) + rng.random(self.samples)) / self.samples  # one in each stretch
            # One offset for all places, so that the draws do not depend on how many there are.
            offsets = self.spread * span * rng.standard_normal((self.samples, point.shape[-1]))

            def way(sample: int) -> np.ndarray:
                return point - baseline - offsets[sample]

            slopes = self.gradients(model, frame, lambda n: point - (1 - shares[n]) * way(n), target)
            return to_map(np.asarray(sum(way(n) * one for n, one in enumerate(slopes)))) / self.samples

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

            sizes = sum(np.abs(slopes) for slopes in self.gradients(model, frame, noisy, target))
            return space.to_map(np.asarray(sizes)) / self.samples

        return one_by_one(explain)
