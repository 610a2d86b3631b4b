"""A map's own check, on models whose evidence is known."""

import numpy as np
import pytest

import semcont
from semcont.core.cache import Cache
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls
from semcont.engine.holding import Mapper
from semcont.engine.planning import plan
from semcont.explainers import Occlusion
from semcont.explainers.function import from_function
from semcont.modalities.image.modality import PICTURES

from helpers import classifier, patch_model
from texts import sum_of_words
from tiny_runs import sound, speech

RIGHT = np.pad(np.ones((8, 8)), ((0, 24), (24, 0)))
FRAME = np.repeat(0.2 + 0.7 * RIGHT[..., None], 3, axis=2).astype(np.float32)


def mapper(model, frame=FRAME, target=None, modality=PICTURES, seed=0, cache=None):
    calls = CachedCalls(model, modality, False, cache)
    scores = calls.scores(frame)
    return Mapper(calls, frame, scores, target or Target(int(model.task.predicted(scores[None])[0])), seed)


def giving(values):
    """It never calls predict, so it would decline a rival."""
    return from_function(lambda predict, frame, target: values, [], [])


def checked(**given):
    planned = plan(semcont.Experiment(**given, steps=2, explainers=["occlusion"]))
    model = planned.load_model()
    frame = planned.source.series(model.form).frames[0]
    model = model.about(frame)
    return mapper(model, frame, modality=planned.modality).checked(Occlusion(places=4).resolved(model))[1]


@pytest.mark.parametrize("returns", ["logits", "multilabel", "value"])
def test_only_the_right_map_holds(returns):
    asked = mapper(classifier(patch_model(0, 3), returns=returns), target=Target(0))
    found = [asked.checked(giving(one))[1] for one in (RIGHT, RIGHT[:, ::-1], -RIGHT, 0 * RIGHT)]
    assert [one.trusted for one in found] == [True, False, False, False]
    assert found[0].mark.fidelity > 0.9 and all(one.mark.fidelity is not None for one in found)


def test_this_and_not_that():
    model = classifier(patch_model(0, 3))
    assert mapper(model, target=Target(0, against=1)).checked(Occlusion(places=4))[1].trusted


def test_a_model_that_does_not_react_cannot_tell():
    _, found = mapper(classifier(patch_model(0, 3)), 0 * FRAME).checked(giving(RIGHT))
    assert found.trusted is None and found.mark.fidelity is None


def test_it_takes_33_passes_once_and_depends_on_the_seed_alone(tmp_path, monkeypatch):
    model, passes = classifier(patch_model(0, 3)), []
    stream = model.stream
    monkeypatch.setattr(model, "stream", lambda make, count, *more: passes.append(count) or stream(make, count, *more))
    first, again = (mapper(model, cache=Cache(tmp_path)).checked(giving(RIGHT))[1] for _ in range(2))
    assert sum(passes) == 33
    assert first == again == mapper(model).checked(giving(RIGHT))[1] != mapper(model, seed=1).checked(giving(RIGHT))[1]


@pytest.mark.parametrize(("text", "trusted"), [("the plot was truly good", True), ("truly good", True), ("good", None)])
def test_short_sentences(text, trusted):
    found = checked(model=sum_of_words, text=text, variation="typos", settings={"model.returns": "logits"})
    assert found.trusted is trusted


@pytest.mark.parametrize("make", [sound, speech])
def test_sound_and_transcripts_are_checked(make, tmp_path):
    found = checked(**make(tmp_path))
    assert found.trusted is not None and found.mark.fidelity is not None
