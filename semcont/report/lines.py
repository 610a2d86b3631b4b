"""What the relational plot draws, for the live plot and the slide alike."""

from dataclasses import dataclass

import numpy as np

from semcont.core.trace import Trace
from semcont.metrics import drivers
from semcont.metrics.continuity import Continuity
from semcont.report import style


@dataclass(frozen=True)
class Line:
    name: str
    values: np.ndarray
    top: float  # the value that is drawn at 1
    dash: str = "solid"
    explainer: str | None = None
    noise: float = 0  # the noise floor, on the scale of `values`
    jumps: tuple[float, ...] = ()  # their thetas

    @property
    def scaled(self) -> np.ndarray:
        return self.values / self.top if self.top > 0 else self.values

    def heights(self, thetas: np.ndarray) -> np.ndarray:
        """Where the line passes its jumps."""
        order = np.argsort(thetas)
        return np.interp(self.jumps, thetas[order], self.scaled[order])

    @property
    def colour(self) -> str:
        return style.colour(self.explainer) if self.explainer else style.NEUTRAL


def lines(trace: Trace, scores: Continuity, distance: str) -> list[Line]:
    variation = drivers.theta(trace.thetas).values
    change = drivers.confidence(trace.log_odds[:, trace.target]).values
    largest = f"up to {style.percent(change.max())}" if change.any() else "none"
    found = [
        Line("Variation", variation, variation.max(), "dot"),
        # A probability is in 0..1 already. Stretching it would turn 99.8% to 99.9% into a landslide.
        Line("Confidence", trace.probabilities[:, trace.target], 1),
        Line(f"Confidence change ({largest})", change, change.max(), "dash"),
    ]
    for name, distances in scores.distances.items():
        values, noise = distances[distance], scores.noise[name].get(distance, 0)
        title = style.title(name) + ("" if values.any() else " (no change)")
        jumps = tuple(jump["thetas"][1] for jump in scores.verdicts[name].jumps)
        found.append(Line(title, values, max(values.max(), noise), explainer=name, noise=noise, jumps=jumps))
    return found
