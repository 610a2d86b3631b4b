"""Occlusion (Zeiler and Fergus, 2014): how far does the score fall when a patch is covered?"""

from typing import Literal

import numpy as np
from pydantic import Field

from semcont.core.explainer import Explain, Perturbing, fill_colour
from semcont.models.classifier import Classifier, Native


class Occlusion(Perturbing):
    """Slides a patch over the picture, and credits each pixel with the mean fall in the score while it is covered."""

    name = "occlusion"
    title = "Occlusion"
    random = False
    signed = True
    size: float = Field(0.25, ge=0.02, le=0.9, description="The patch's side, as a share of the picture's.")
    places: int = Field(13, ge=2, le=100, description="The patch's places along each side; more if gaps would remain.")
    fill: Literal["mean", "border", "black"] = Field("mean", description="The patch's colour.")

    @classmethod
    def prefix(cls) -> str:
        return "occluder"  # the variation has the keys under `occlusion`

    @property
    def cost(self) -> int:
        return self.places**2

    def _bands(self, length: int) -> np.ndarray:
        """(places, length): the rows, or the columns, that the patch covers at each place."""
        side = max(1, round(self.size * length))
        starts = np.unique(np.linspace(0, length - side, max(self.places, -(-length // side))).round())[:, None]
        return ((starts <= np.arange(length)) & (np.arange(length) < starts + side)).astype(np.float32)

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        down, across = map(self._bands, classifier.canvas.size)
        put = classifier.runtime.put
        # The last sample covers nothing.
        ys = put(np.vstack([np.repeat(down, len(across), axis=0), 0 * down[:1]]))
        xs = put(np.vstack([np.tile(across, (len(down), 1)), across[:1]]))

        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            shown, change = classifier.put_frames(frame), classifier.put_frames(fill_colour(frame, self.fill) - frame)

            def covered(rows: slice) -> Native:
                return shown + ys[rows][:, None, :, None] * xs[rows][:, None, None, :] * change

            scores = self.scores(classifier, covered, len(ys), target)
            falls = (scores[-1] - scores[:-1]).reshape(len(down), len(across))
            return down.T @ falls @ across / np.outer(down.sum(axis=0), across.sum(axis=0))

        return explain
