"""Grad-CAM (Selvaraju et al., 2017): a layer's feature maps, weighted by their effect on the class's logit."""

from typing import Self

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.classifiers.classifier import Classifier
from semcont.classifiers.outputs import ROUNDING
from semcont.errors import InputError
from semcont.explainers.explainer import Explain, Explainer


class GradCam(Explainer):
    """Looks inside the network, at where the features that raise the score are active."""

    name = "gradcam"
    title = "Grad-CAM"
    random = False
    layer: str | None = Field(None, description="The layer to look at. The last feature map if unset.")

    @property
    def cost(self) -> int:
        return 10

    def resolved(self, classifier: Classifier) -> Self:
        if self.layer is None:
            return self.model_copy(update={"layer": classifier.runtime.default_layer()})
        layers = classifier.runtime.layers()
        if self.layer not in layers:
            raise InputError(
                f"The model has no feature map '{self.layer}'. "
                f"Set gradcam.layer to one such as: {', '.join(layers[-12:])}."
            )
        return self

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        gradients = classifier.gradients(str(self.resolved(classifier).layer))
        size = classifier.canvas.size

        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            features, weights = gradients(frame, target)
            cam = np.maximum(0, np.tensordot(weights, features, 1))
            if np.ptp(cam) <= ROUNDING * cam.max():
                return np.full(size, cam.max())
            return ndimage.zoom(cam, np.divide(size, cam.shape), order=1, mode="nearest", grid_mode=True)

        return explain
