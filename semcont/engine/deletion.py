"""What a verdict needs from the model, beyond the maps."""

import numpy as np
from pydantic import Field

from semcont.core.canvas import mean_colour
from semcont.core.settings import Settings
from semcont.explainers import Explainer
from semcont.metrics import faithfulness
from semcont.models.classifier import Classifier, Native

DELETION_COST = len(faithfulness.SHARES) * (1 + faithfulness.RIVALS)


class Evidence(Settings):
    name = "evidence"
    seeds: int = Field(
        3, ge=0, le=50, title="Seeds for the noise floor", description="How often the reference is explained again."
    )
    deletion: bool = Field(
        True, title="Deletion check", description="Test whether hiding what a map marks lowers the model's score."
    )

    def repeats(self, explainer: Explainer) -> int:
        return self.seeds if explainer.random else 0

    @property
    def deletion_cost(self) -> int:
        return DELETION_COST if self.deletion else 0

    def cost(self, explainer: Explainer, frames: int) -> int:
        """The model evaluations that an explainer takes for a series, with its evidence."""
        return max(1, explainer.cost) * (frames + self.repeats(explainer)) + self.deletion_cost


def deletion_curves(classifier: Classifier, frame: np.ndarray, values: np.ndarray, target: int) -> np.ndarray:
    """The curves that faithfulness.py describes. Hidden pixels take the frame's mean colour."""
    put = classifier.runtime.put
    orders = np.array(list(faithfulness.orders(values)))
    # Every curve starts on the whole frame and ends on a blank one, so only the first has those run.
    wanted = np.ones((len(orders), len(faithfulness.SHARES)), bool)
    wanted[1:, [0, -1]] = False
    curve, step = np.nonzero(wanted)
    ranks, curves, shares = put(orders), put(curve), put(faithfulness.SHARES[step].astype(np.float32))
    shown, change = classifier.put_frames(frame), classifier.put_frames(mean_colour(frame) - frame)

    def pictures(rows: slice) -> Native:
        return shown + (ranks[curves[rows]] < shares[rows][:, None, None])[:, None] * change

    odds = np.empty(wanted.shape)
    odds[wanted] = classifier.stream(pictures, len(curve), target)
    return np.where(wanted, odds, odds[0])
