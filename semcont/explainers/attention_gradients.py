"""Explainers of transformers that tell classes apart, by the gradient of the class's logit at the attention."""

from typing import Self

import numpy as np

from semcont.core.enlarging import enlarged
from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Modality
from semcont.core.model import WITH_GRADIENT, Model
from semcont.core.runtime import AttentionGradients
from semcont.core.task import Target
from semcont.explainers.rollout import classified


class Attending(Explainer):
    needs = "layers"
    random = False

    @property
    def cost(self) -> int:
        return WITH_GRADIENT

    def resolved(self, model: Model) -> Self:
        model.attention()(np.full(model.form.frame_shape, 0.5, np.float32))
        model.attention_gradients()
        return self

    def relevance(self, gradients: AttentionGradients) -> np.ndarray:
        """Of each token."""
        raise NotImplementedError

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        differentiate = model.attention_gradients()

        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            gradients = differentiate(frame, target)
            return enlarged(self.relevance(gradients)[gradients.rising.grid], model.form.map_shape)

        return one_by_one(explain)


class LeGrad(Attending):
    """Marks where more attention in a transformer's last layer would raise the score (Bousselham et al., 2024)."""

    name = "legrad"
    title = "LeGrad"

    def relevance(self, gradients: AttentionGradients) -> np.ndarray:
        # The paper's form for one layer. Each earlier one would need the model's head by itself, and its own pass back.
        return gradients.rising.layers[-1].mean(axis=0)


class Chefer(Attending):
    """Follows a transformer's attention through its layers, weighted by its gradient (Chefer, Gur and Wolf, 2021)."""

    name = "chefer"
    title = "Chefer's attention"

    def relevance(self, gradients: AttentionGradients) -> np.ndarray:
        reached = start = classified(gradients.weighted)
        for weights in reversed(gradients.weighted.layers):
            reached = reached + reached @ weights
        return reached - start
