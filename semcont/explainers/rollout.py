"""Attention rollout (Abnar and Zuidema, 2020): how much of each patch reaches the token that is classified."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from semcont.core.enlarging import enlarged
from semcont.core.estimate import Estimate
from semcont.core.explainer import Explain, Explainer
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.runtime import Attention
from semcont.core.task import Target


def classified(attention: Attention) -> np.ndarray:
    """Each token's share in what is classified: the class token or, in a model without one, the mean of all."""
    tokens = np.arange(len(attention.layers[0]))
    special = np.setdiff1d(tokens, attention.grid)
    return (tokens == special[0]).astype(np.float64) if special.size else np.full(len(tokens), 1 / len(tokens))


class AttentionRollout(Explainer):
    """Follows a transformer's attention through its layers. It gives one map, whichever output is asked for."""

    name = "attention_rollout"
    title = "Attention rollout"
    needs = "layers"
    random = False

    @property
    def cost(self) -> int:
        return 1

    def resolved(self, model: Model) -> Self:
        model.attention()(np.full(model.form.frame_shape, 0.5, np.float32))
        return self

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        attend = model.attention()

        def explain(frame: np.ndarray, targets: Sequence[Target]) -> list[Estimate]:
            attention = attend(frame)
            reached = classified(attention)
            for weights in reversed(attention.layers):
                reached = (reached @ weights + reached) / 2  # half goes around the attention, by the shortcut
            return [Estimate(enlarged(reached[attention.grid], model.form.map_shape))] * len(targets)

        return explain
