"""Two nearly equal inputs on which the model's top class differs.

A mild variation never leaves the class. So a map that only looks at which class wins would pass for one about the
class, unless it is also asked where the winner changes. An honest map of one class is the same on both sides.
"""

from collections.abc import Sequence

import numpy as np

from semcont.core.modality import Modality
from semcont.core.model import Model

_HALVINGS = 10


def either_side(
    model: Model, modality: Modality, frame: np.ndarray, others: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray] | None:
    """On a blend into the first of `others`, or of some meaningless inputs, that has another class."""

    def top(one: np.ndarray) -> int:
        return int(model.scores(one[None]).argmax())

    own, ends = top(frame), (modality.between(frame, one, 1) for one in (*others, *modality.meaningless(frame)))
    inside, outside = frame, next((one for one in ends if one is not None and top(one) != own), None)
    if outside is None:
        return None
    for _ in range(_HALVINGS):
        middle = modality.between(inside, outside, 0.5)
        assert middle is not None
        inside, outside = (middle, outside) if top(middle) == own else (inside, middle)
    return inside, outside
