"""Grad-CAM (Selvaraju et al., 2017): a layer's feature maps, weighted by their effect on the class's logit."""

from typing import Self

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.explainer import Explain, Explainer, one_by_one
from semcont.core.modality import Modality
from semcont.core.model import WITH_GRADIENT, LayerGradients, Model
from semcont.core.task import Target


class GradCam(Explainer):
    """Looks inside the network, at where the features that raise the score are active."""

    name = "gradcam"
    title = "Grad-CAM"
    needs = "layers"
    random = False
    layer: str | None = Field(None, description="The layer to look at. The last feature map if unset.")

    @property
    def cost(self) -> int:
        return WITH_GRADIENT

    def resolved(self, model: Model) -> Self:
        if self.layer is None:
            return self.model_copy(update={"layer": model.default_layer()})
        layers = model.layers()
        if self.layer not in layers:
            raise InputError(
                f"The model has no feature map '{self.layer}'. "
                f"Set {self.name}.layer to one such as: {', '.join(layers[-12:])}.",
                "no_such_layer",
                f"{self.name}.layer",
            )
        return self

    def weigher(self, model: Model, layer: str) -> LayerGradients:
        """A function from a frame and a class to the layer's features and a weight for each, or for each place."""
        return model.layer_gradients(layer)

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        weigh = self.weigher(model, str(self.resolved(model).layer))

        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            features, weights = weigh(frame, target)
            cells = np.tensordot(weights, features, 1) if weights.ndim == 1 else np.sum(weights * features, axis=0)
            return modality.from_cells(model, np.maximum(0, cells), frame)

        return one_by_one(explain)


class GradCamPlusPlus(GradCam):
    """Grad-CAM that counts only rising gradients, place by place (Chattopadhay et al., 2018)."""

    name = "gradcam_plus_plus"
    title = "Grad-CAM++"

    def weigher(self, model: Model, layer: str) -> LayerGradients:
        gradients = model.layer_gradients(layer, each_place=True)

        def weigh(frame: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
            features, slopes = gradients(frame, target)
            rising = np.maximum(0, slopes.astype(np.float64))
            # The paper's g^2 / (2 g^2 + g^3 sum(A)), with g^2 cancelled so that it needs no epsilon.
            return features, np.sum(rising / (2 + rising * features.sum(axis=(1, 2), keepdims=True)), axis=(1, 2))

        return weigh


class HiResCam(GradCam):
    """Grad-CAM that weights each feature by the gradient at its own place (Draelos and Carin, 2020)."""

    name = "hirescam"
    title = "HiResCAM"

    def weigher(self, model: Model, layer: str) -> LayerGradients:
        gradients = model.layer_gradients(layer, each_place=True)

        def weigh(frame: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
            features, slopes = gradients(frame, target)
            return features, slopes.astype(np.float64)

        return weigh


class LayerCam(GradCam):
    """HiResCAM that counts only rising gradients, which suits earlier layers too (Jiang et al., 2021)."""

    name = "layercam"
    title = "LayerCAM"

    def weigher(self, model: Model, layer: str) -> LayerGradients:
        gradients = model.layer_gradients(layer, each_place=True)

        def weigh(frame: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
            features, slopes = gradients(frame, target)
            return features, np.maximum(0, slopes.astype(np.float64))

        return weigh
