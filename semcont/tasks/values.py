"""A regression: the outputs are quantities, such as an age, and stay as they are."""

import numpy as np

from semcont.core.task import Target, Task, finite
from semcont.verdict.terms import Terms


class Values(Task):
    name = "value"
    terms = Terms("value", "value", "value", "what lowers the value")

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return finite(raw)

    def logit(self, target: Target) -> Target:
        return target
