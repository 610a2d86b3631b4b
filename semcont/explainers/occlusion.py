"""Occlusion (Zeiler and Fergus, 2014): how far does the score fall when a patch is covered?"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field

from semcont.core.estimate import Estimate
from semcont.core.explainer import Explain, Perturbing
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.runtime import Native
from semcont.core.task import Target


class Occlusion(Perturbing):
    """Covers one part of the input after another, and credits each with the fall in the score meanwhile."""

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

    def on_a_budget(self) -> dict[str, Any]:
        return super().on_a_budget() | {"places": 7}

    def _windows(self, model: Model, modality: Modality, frame: np.ndarray) -> Features:
        return modality.features(model, frame, Cut("windows", self.fill, self.places, size=self.size))

    def passes(self, model: Model, modality: Modality, frame: np.ndarray) -> int:
        return self._windows(model, modality, frame).count + 1

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, targets: Sequence[Target]) -> list[Estimate]:
            windows = self._windows(model, modality, frame)

            def covered(rows: slice) -> Native:
                """Sample n covers window n, and the last sample covers nothing."""
                hidden = np.eye(rows.stop - rows.start, windows.count, rows.start, np.float32)
                return windows.showing(model.put(1 - hidden))

            by_class = map(self.from_odds, model.stream(covered, windows.count + 1, targets).T)
            return [Estimate(windows.to_map(scores[-1] - scores[:-1])) for scores in by_class]

        return explain
