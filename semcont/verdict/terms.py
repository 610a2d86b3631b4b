"""How a task's scores are shown and spoken of."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True)
class Terms:
    subject: str  # what a map explains
    output: str  # what the model gives for it
    score: str  # what hiding parts of an input moves
    rival: str  # what else a map is made for, to see that it is about its subject
    are_log_odds: bool = False  # the scores are shown as probabilities, and else in their own units

    @property
    def drivers(self) -> dict[str, str]:
        """By their keys in saved files, which are the same for every task."""
        return {"theta": "the variation", "confidence": f"the {self.output} change"}

    @property
    def axis(self) -> str:
        return "Log-odds" if self.are_log_odds else self.output.capitalize()

    def shown(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores) if self.are_log_odds else scores

    def text(self, shown: float) -> str:
        return percent(shown) if self.are_log_odds else value_text(shown)


OF_CLASSES = Terms("class", "confidence", "score", "another class", are_log_odds=True)


def value_text(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:z.4g}"


def percent(probability: float) -> str:
    """Never 0% or 100%, which a probability only seems to be."""
    if probability > 0.999:
        return ">99.9%"
    return "<0.1%" if probability < 0.001 else f"{probability:.1%}"
