"""A verdict says no more than its series shows."""

from dataclasses import replace

import numpy as np
import pytest

import semcont
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.scoring import answer_of
from semcont.questions.study.running import score_series

from texts import SENTENCE, sum_of_words

LOGITS = {"model.returns": "logits"}


def run(**asked):
    return semcont.run(semcont.Experiment(**{"explainers": ["occlusion"]} | asked), cache=False)


def verdict(trace, **scoring):
    (found,) = semcont.score(trace, **scoring).verdicts.values()
    return found


def of_words(texts):
    return np.column_stack([np.zeros(len(texts)), sum_of_words(texts)])


@pytest.mark.parametrize("at", range(1, 9))
def test_a_jump_planted_in_text_is_found_at_its_edit(at):
    trace = run(model=of_words, text=SENTENCE, variation="typos", settings=LOGITS | {"occluder.score": "log_odds"})
    assert verdict(trace).label == "continuous" and verdict(trace).excused
    maps = trace.maps["occlusion"].copy()
    maps[at:] += maps[0].std() * np.random.default_rng(at).normal(size=maps.shape[1])
    found = verdict(replace(trace, maps={"occlusion": maps}))
    assert found.label in ("partly continuous", "not continuous") and at in [jump["frame"] for jump in found.jumps]


def test_a_step_as_large_as_the_models_but_in_another_direction_is_not_continuous():
    trace = run(model=of_words, text=SENTENCE, variation="typos", settings=LOGITS)
    assert verdict(trace).label == "continuous"
    mirrored = verdict(replace(trace, maps={"occlusion": trace.maps["occlusion"][:, ::-1]}))
    assert mirrored.label in ("partly continuous", "not continuous")


def test_probes_of_blocks_leave_a_grave_step_open():
    lines = [" ".join(["the"] * 70 + ["good"] * count + ["the"] * (6 - count)) for count in range(1, 7)]
    trace = run(model=of_words, series=lines, settings=LOGITS)
    assert trace.probes.shape[1] <= 64 and not verdict(trace).jumps
    maps = trace.maps["occlusion"].copy()
    maps[3:, :20] += maps.max()
    assert verdict(replace(trace, maps={"occlusion": maps})).label in ("cannot tell", "not continuous")


def test_a_grave_step_among_ready_made_maps_is_left_open():
    def judged(count):
        turned = np.linspace(0, np.pi, count)
        maps = np.column_stack([np.cos(turned), np.sin(turned), 0 * turned])
        maps[count // 2 :, 2] = 0.7
        return semcont.score_arrays({"mine": maps}, normalisation="raw").verdicts["mine"]

    coarse = judged(6)
    assert coarse.label == "cannot tell" and "was not halved" in coarse.sentence and not coarse.jumps
    assert judged(40).jumps  # finer steps, as its remedy says, do tell


def test_repeated_sentences_count_once():
    lines = ["the plot was good", "the plot was truly good", "the plot was truly good but slow"]
    trace = run(model=of_words, series=[line for line in lines for _ in range(3)], settings=LOGITS)
    scores = semcont.score(trace)
    assert np.flatnonzero(scores.used).tolist() == [3, 6]
    assert (scores.correlation("occlusion").n, scores.correlation("occlusion").value) == (2, None)
    assert (verdict(trace).label, verdict(trace).trusted) == ("cannot tell", None)
    assert "only 3 distinct inputs" in verdict(trace).sentence

    tokens = [text.split() for text in trace.texts]
    given = semcont.score_arrays({"mine": [np.arange(len(one)) for one in tokens]}, tokens=tokens)
    assert given.correlation("mine").n == 2


def test_frames_that_bisection_adds_are_no_steps_of_the_series():
    asked = {"model": "shapes", "image": "triangle", "variation": "rotation", "explainers": ["gradcam"]}
    trace = run(**asked, settings={"scoring.window": 20})
    assert len(trace.findings["gradcam"].thetas) >= 2
    assert (verdict(trace).label, verdict(trace).trusted) == ("cannot tell", None)
    assert "only 4 distinct inputs" in verdict(trace).sentence
    assert verdict(trace, window=60).label != "cannot tell"


def test_an_unfinished_run_rules_nothing_out():
    settings = {"evidence.deletion": False, "rise.masks": 50}
    trace = run(
        model="shapes",
        image="triangle",
        variation="rotation",
        steps=2,
        explainers=["gradcam", "rise"],
        settings=settings,
    )
    cancelled = replace(trace, maps={"gradcam": trace.maps["gradcam"]})
    assert semcont.score(cancelled).answer == answer_of(cancelled)
    assert answer_of(cancelled).sentence == "No answer yet: RISE has not finished."


def hears(waves):
    """Whether the first half is the louder, and how shrill it all is."""
    first, second = (half.std(axis=1) for half in np.array_split(waves, 2, axis=1))
    return np.column_stack([3 * (first - second), np.diff(waves).std(axis=1)])


def normalises(waves):
    return hears(waves / np.sqrt(waves.var(axis=1, keepdims=True) + 1e-9))


SOUND = {"model.rate": 8000, "model.returns": "value"}


def test_gain_gets_no_verdict_on_a_model_that_normalises(tmp_path):
    asked = {"audio": "yes", "variation": "gain", "steps": 5, "settings": SOUND | {"evidence.deletion": False}}
    semcont.save(run(model=normalises, **asked), tmp_path)
    scores = semcont.score(semcont.load(tmp_path))
    assert scores.answer.sentence == (
        "The model cannot see this variation, so there is no verdict. Use the variation noise, which it does see."
    )
    assert (scores.verdicts["occlusion"].label, scores.correlation("occlusion").value) == ("cannot tell", None)
    assert run(model=hears, **asked).unseen is None
    slight = asked | {"settings": asked["settings"] | {"gain.end": -0.01}}
    assert run(model=hears, **slight).unseen is None and run(model=normalises, **slight).unseen


def test_choose_passes_over_a_variation_that_the_model_cannot_see():
    asked = {"model": normalises, "sounds": ["yes", "no"], "explainers": ["occlusion"], "cache": False}
    asked["settings"] = SOUND | {"evidence.deletion": False}
    with pytest.raises(semcont.InputError, match=r"cannot see the variation gain\. Use the variation noise"):
        semcont.choose(**asked, variation="gain")
    assert {case.variation for case in semcont.choose(**asked, variation="gain,noise").series} == {"noise"}


def test_a_model_that_is_invariant_is_not_blind():
    def contrast(pictures):
        return pictures.std(axis=(1, 2, 3))[:, None]

    def of_standardised(pictures):
        flat = pictures.reshape(len(pictures), -1).astype(np.float64)
        return (flat[:, :100].mean(axis=1) - flat.mean(axis=1))[:, None] / (flat.std(axis=1)[:, None] + 1e-6)

    picture = np.random.default_rng(0).uniform(0.1, 0.3, (24, 24, 3)).astype(np.float32)
    picture[:8, :8] += 0.1
    asked = {"settings": {"model.returns": "value", "model.size": "24", "evidence.deletion": False}}
    turned = run(model=contrast, series=np.array([np.rot90(picture, turns) for turns in range(4)]), **asked)
    assert np.ptp(turned.values) < 1e-6 and turned.unseen is None
    brightened = run(model=of_standardised, image=picture, variation="brightness", steps=2, **asked)
    assert brightened.unseen == "Use the variation rotation, which it does see."


def test_a_study_gives_no_verdict_on_words_that_the_model_does_not_know():
    asked = request_of(
        Request, model=of_words, text=SENTENCE, variation="filler", explainers=["occlusion"], settings=LOGITS
    )
    with pytest.raises(StopIteration) as end:
        steps = score_series(asked, plan(asked).load_model(), None)
        while True:
            next(steps)
    outcome = end.value.value
    assert outcome["verdicts"] == {"occlusion": "cannot tell"}
    assert "Use the variation typos, which it does see." in outcome["warnings"][0]
