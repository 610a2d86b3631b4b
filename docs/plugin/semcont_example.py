import numpy as np
from pydantic import Field

import semcont


class Bands(semcont.Explainer):
    """Greys out one horizontal band at a time."""

    name, title, random, signed = "bands", "Bands", False, True
    count: int = Field(8, ge=2, le=32, description="How many bands.")

    def explain(self, predict, frame, target, seed):
        band = np.arange(len(frame)) * self.count // len(frame)
        hidden = [np.where((band == n)[:, None, None], 0.5, frame) for n in range(self.count)]
        drops = predict([frame])[0, target] - predict(hidden)[:, target]
        return np.broadcast_to(drops[band, None], frame.shape[:2])


class Gamma(semcont.Variation):
    """Darken the mid-tones."""

    name, axis = "gamma", "Gamma less one"
    end: float = Field(2, gt=0, le=5, description="The last frame's gamma, less one.")

    def vary(self, image, theta):
        return image ** (1 + theta)
