"""Hiding what a map marks, and watching the score."""

import numpy as np

from semcont.core.features import Cut
from semcont.core.modality import Modality
from semcont.core.model import Model, Native
from semcont.metrics import faithfulness


def deletion_curves(model: Model, modality: Modality, frame: np.ndarray, values: np.ndarray, target: int) -> np.ndarray:
    """The curves that faithfulness.py describes."""
    points = modality.features(model, frame, Cut("points", "mean"))
    orders = np.array([order.ravel() for order in faithfulness.orders(values)])
    # Every curve starts on the whole frame and ends on a blank one, so only the first has those run.
    wanted = np.ones((len(orders), len(faithfulness.SHARES)), bool)
    wanted[1:, [0, -1]] = False
    curve, step = np.nonzero(wanted)
    ranks, curves, shares = map(model.put, (orders, curve, faithfulness.SHARES[step].astype(np.float32)))
    one = model.put(np.ones(1, np.float32))

    def inputs(rows: slice) -> Native:
        shown = ranks[curves[rows]] >= shares[rows][:, None]
        return points.showing(shown * one)  # as float32, in NumPy and in torch alike

    odds = np.empty(wanted.shape)
    odds[wanted] = model.stream(inputs, len(curve), [target])[:, 0]
    return np.where(wanted, odds, odds[0])
