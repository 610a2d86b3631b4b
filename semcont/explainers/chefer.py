"""Generic attention (Chefer, Gur and Wolf, 2021): rollout of the attention that raises the class's logit."""

from typing import Self

import numpy as np

from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Modality
from semcont.core.model import WITH_GRADIENT, Model
from semcont.core.task import Target
from semcont.explainers.gradcam import enlarged
from semcont.explainers.rollout import classified


class Chefer(Explainer):
    """Follows a transformer's attention through its layers, weighted by its effect on the score."""

    name = "chefer"
    title = "Chefer's attention"
    needs = "layers"
    random = False

    @property
    def cost(self) -> int:
        return WITH_GRADIENT

    def resolved(self, model: Model) -> Self:
        model.attention()(np.full(model.form.frame_shape, 0.5, np.float32))
        model.attention_gradients()
        return self

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        weigh = model.attention_gradients()

        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            attention = weigh(frame, target)
            relevance = start = classified(attention)
            for weights in reversed(attention.layers):
                relevance = relevance + relevance @ weights
            return enlarged((relevance - start)[attention.grid], model.form.map_shape)

        return one_by_one(explain)
