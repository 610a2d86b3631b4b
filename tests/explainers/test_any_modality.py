"""The explainers that hide things, and the engine, on an input that is no picture: a row of 24 numbers."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import semcont
from semcont import explainers
from semcont.core.explainer import Perturbing
from semcont.core.features import Features
from semcont.core.modality import Modality, Source
from semcont.core.model import Model
from semcont.core.preprocessing import Preprocessor
from semcont.core.runtime import Wanted
from semcont.core.series import Series
from semcont.core.task import Target
from semcont.engine.planning import plan
from semcont.engine.running import Run
from semcont.models.settings import ModelSettings
from semcont.runtimes.function import FunctionRuntime
from semcont.tasks.classes import Classes

from helpers import EXPLAINERS

HIDING = [kind.name for kind in explainers.EXPLAINERS if issubclass(kind, Perturbing)]
WEIGHTS = np.repeat([0, 0, 3, 0, 1, 0, -2, 0], 3) / 3


def linear():
    preprocessor = Preprocessor(SimpleNamespace(frame_shape=(24,), map_shape=(24,)), np.eye(24))
    runtime = FunctionRuntime(lambda frames: np.outer(frames @ WEIGHTS, [0, 1]), preprocessor.sample, Wanted())
    return Model(preprocessor, runtime, Classes(), ModelSettings(returns="logits"))


class Threes(Features):
    def __init__(self, model, frame):
        super().__init__(model, 8)
        self.frame = frame

    def showing(self, shown):
        return np.repeat(shown, 3, axis=1) * self.frame

    def to_map(self, values):
        return np.repeat(values, 3)


class Rows(Modality):
    name = "image"

    def features(self, model, frame, cut):
        return Threes(model, frame)


class Fading(Source):
    def extent(self):
        return 9, 0

    def series(self, form):
        thetas = np.linspace(0, 1, 9)
        return Series(1 - np.outer(thetas, WEIGHTS > 0.5).astype(np.float32) * 0.9, thetas, "Theta")


@pytest.mark.parametrize("name", HIDING)
def test_each_finds_the_weights_of_a_linear_model(name):
    explain = EXPLAINERS[name](score="log_odds").prepare(linear(), Rows(), 0)
    (estimate,) = explain(np.ones(24), [Target(1)])
    assert estimate.map.shape == (24,)
    assert np.corrcoef(estimate.map, WEIGHTS)[0, 1] > 0.98


def test_a_whole_run_is_explained_and_scored():
    assert {"rise", "lime", "kernelshap", "occlusion"} <= set(HIDING)
    job = semcont.Experiment(
        model="shapes", series=["unused"], explainers=HIDING, settings={"evidence.deletion": False}
    )
    *_, last = Run(replace(plan(job), modality=Rows(), source=Fading()), linear(), cache=False).steps()
    trace = last.trace.checked()
    assert {name: maps.shape for name, maps in trace.maps.items()} == dict.fromkeys(HIDING, (9, 24))
    assert {verdict.label for verdict in semcont.score(trace).verdicts.values()} == {"continuous"}
