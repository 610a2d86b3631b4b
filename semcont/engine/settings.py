"""The settings of a run that belong to no model, input or explainer."""

from typing import Any, Literal

from pydantic import Field

from semcont.core.explainer import Explainer
from semcont.core.settings import Settings


class Explaining(Settings):
    name = "explain"
    target: Literal["fixed", "predicted"] = Field(
        "fixed",
        title="Class along the series",
        description="One class for the series, or each frame's own. Then a class flip looks like a jump.",
    )
    samples: Literal["shared", "fresh"] = Field(
        "shared", description="One draw of samples for all frames, or a new one for each. New ones add noise."
    )


class Evidence(Settings):
    name = "evidence"
    seeds: int | None = Field(
        None,
        ge=0,
        le=50,
        title="Seeds for the noise floor",
        description="How often the reference is explained again. If unset, once, and only by an explainer that gives "
        "no error of its own.",
    )
    bisection: bool = Field(True, description="Add frames inside large steps, to tell a jump from a fast change.")
    deletion: bool = Field(
        True, title="Tests of trust", description="Hide parts of the input, and see whether a map foretells the effect."
    )

    def repeats(self, explainer: Explainer) -> int:
        return (self.seeds or 0) if explainer.random else 0

    def added_frames(self, explainer: Explainer) -> tuple[int, int]:
        """At most: as a rule, and while the label is open. At 1,000 samples, ten keep a run within a third more."""
        if not self.bisection:
            return 0, 0
        return (24, 24) if explainer.cost <= 100 else (10, max(10, min(24, 10_000 // explainer.cost)))


class Scoring(Settings):
    name = "scoring"
    normalisation: Literal["minmax", "raw"] = Field(
        "minmax", description="Scale each map to 0..1 before measuring distances, or leave it raw."
    )
    window: float | None = Field(
        None, gt=0, description="Correlate only frames up to this theta. If unset, as far as the variation is monotone."
    )


class Choosing(Settings):
    name = "choose"
    pictures: int = Field(
        40, ge=1, le=500, title="Most pictures", description="Of a larger folder, so many are drawn at random."
    )
    check: bool = Field(
        True,
        title="Stop if wrongly fed",
        description="Stop if the model is unsure of every picture, or sees one class in anything.",
    )


PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "model.precision": "float32",
        "model.compile": False,
        "lime.estimator": "plain",
        "kernelshap.estimator": "plain",
        "explain.target": "predicted",
        "explain.samples": "fresh",
        "rise.estimator": "plain",
        "rise.score": "log_probability",
        "rise.masks": 10_000,
        "rise.cells": 8,
        "rise.keep": 0.8,
        "lime.segmentation": "quickshift",
        "lime.fill": "segment_mean",
        "lime.samples": 5000,
        "lime.top": 10,
    }
}
