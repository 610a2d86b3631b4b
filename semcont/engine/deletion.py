"""Hiding what a map marks, and watching the scores."""

from collections.abc import Sequence

import numpy as np

from semcont.core.features import Cut
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.runtime import Native
from semcont.core.task import Target
from semcont.verdict import faithfulness, trust
from semcont.verdict.distances import is_flat


def _hidden(
    model: Model,
    modality: Modality,
    frame: np.ndarray,
    orders: np.ndarray,
    shares: np.ndarray,
    targets: Sequence[Target],
) -> np.ndarray:
    """(orders, shares, targets): the log-odds with each share of the frame hidden, in each order."""
    points = modality.features(model, frame, Cut("points", "mean"))
    order, step = np.indices((len(orders), len(shares))).reshape(2, -1)
    ranks, which, limits = map(model.put, (orders.reshape(len(orders), -1), order, shares[step].astype(np.float32)))
    one = model.put(np.ones(1, np.float32))

    def inputs(rows: slice) -> Native:
        shown = ranks[which[rows]] >= limits[rows][:, None]
        return points.showing(shown * one)  # as float32, in NumPy and in torch alike

    return model.stream(inputs, len(order), targets).reshape(len(orders), len(shares), -1)


def deletion_curves(
    model: Model, modality: Modality, frame: np.ndarray, values: np.ndarray, targets: Sequence[Target]
) -> np.ndarray:
    """The first class's curves, as faithfulness.py describes them."""
    orders = np.array(list(faithfulness.orders(values)))
    # Every curve starts on the whole frame and ends on the baseline, so those are run once.
    whole, baseline = _hidden(model, modality, frame, orders[:1], faithfulness.SHARES[[0, -1]], targets[:1]).ravel()
    inner = _hidden(model, modality, frame, orders, faithfulness.SHARES[1:-1], targets[:1])[..., 0]
    return np.pad(inner, ((0, 0), (1, 1)), constant_values=((0, 0), (whole, baseline)))


def two_sided_curves(
    model: Model, modality: Modality, frame: np.ndarray, values: np.ndarray, targets: Sequence[Target]
) -> np.ndarray:
    """(2, shares, targets), as trust.py describes them. A flat map ranks nothing, so it hides nothing."""
    if is_flat(values):
        scores = model.scores(frame[None], altered=True)
        return np.tile([target.of(scores)[0] for target in targets], (2, len(trust.SHARES), 1))
    orders = np.array([next(faithfulness.orders(side)) for side in (values, -values)])
    return _hidden(model, modality, frame, orders, trust.SHARES, targets)
