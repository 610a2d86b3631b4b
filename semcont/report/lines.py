"""What the relational plot draws."""

from dataclasses import dataclass

import numpy as np

from semcont.core.trace import Trace
from semcont.report import style
from semcont.report.charts.chart import Dash
from semcont.verdict import drivers
from semcont.verdict.continuity import Continuity


@dataclass(frozen=True)
class Line:
    name: str
    values: np.ndarray
    top: float  # the value that is drawn at 1
    dash: Dash = "solid"
    explainer: str | None = None
    noise: float = 0  # the noise floor, on the scale of `values`
    jumps: tuple[float, ...] = ()  # their thetas
    bottom: float = 0  # the value that is drawn at 0

    @property
    def scaled(self) -> np.ndarray:
        above = self.values - self.bottom
        return above / (self.top - self.bottom) if self.top > self.bottom else above

    def heights(self, thetas: np.ndarray) -> np.ndarray:
        """Where the line passes its jumps."""
        order = np.argsort(thetas)
        return np.interp(self.jumps, thetas[order], self.scaled[order])

    @property
    def colour(self) -> str:
        return style.colour(self.explainer) if self.explainer else style.NEUTRAL


def _of_the_model(trace: Trace) -> list[Line]:
    terms = trace.terms
    change = drivers.confidence(trace.log_odds[:, trace.target], terms).values
    largest = f"up to {terms.text(change.max())}" if change.any() else "none"
    # A probability is in 0..1 already. Stretching it would turn 99.8% to 99.9% into a landslide.
    own = Line("Confidence", trace.outputs, 1)
    if not terms.are_log_odds:
        low, high = trace.outputs.min(), trace.outputs.max()
        own = Line(f"{terms.axis} ({terms.text(low)} to {terms.text(high)})", trace.outputs, high, bottom=low)
    return [own, Line(f"Its change ({largest})", change, change.max(), "dash")]


def lines(trace: Trace, scores: Continuity, distance: str) -> list[Line]:
    variation = drivers.theta(trace.thetas).values
    found = [Line("Variation", variation, variation.max(), "dot"), *_of_the_model(trace)]
    for name, distances in scores.distances.items():
        values, noise = distances[distance], scores.noise[name].get(distance, 0)
        title = style.title(name) + ("" if values.any() else " (no change)")
        jumps = tuple(jump["thetas"][1] for jump in scores.verdicts[name].jumps)
        found.append(Line(title, values, max(values.max(), noise), explainer=name, noise=noise, jumps=jumps))
    return found
