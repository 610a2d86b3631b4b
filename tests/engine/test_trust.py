"""Honest maps and impostors, on a model whose four classes each read one patch."""

import re

import numpy as np
import pytest
import torch
from scipy import ndimage
from torch import nn

import semcont
from semcont.core.task import Target
from semcont.modalities.image.modality import PICTURES
from semcont.verdict import noise

from helpers import EXPLAINERS, ROOT, classifier, frames, of_unit_pixels, small_cnn

CELLS = [(1, 1), (1, 2), (2, 1), (2, 2)]
IMAGE = np.full((32, 32, 3), 0.1)
IMAGE[8:24, 8:24] = 0.6
IMAGE[8:16, 8:16] = 0.9


def network(gain=6.0, cells=CELLS):
    net = nn.Sequential(nn.AvgPool2d(8), nn.Flatten(), nn.Linear(48, len(cells)))
    weights = torch.zeros(len(cells), 3, 4, 4)
    for index, (row, column) in enumerate(cells):
        weights[index, :, row, column] = gain / 3
    net[2].weight.data, net[2].bias.data = weights.flatten(1), torch.zeros(len(cells))
    return of_unit_pixels(net.eval())


def honest(predict, frame, target):
    """It holds its own knowledge of the model, and never calls `predict`."""
    mask = np.zeros((4, 4))
    mask[CELLS[target]] = 1
    return ndimage.gaussian_filter(np.kron(mask, np.ones((8, 8))), 3 * frame.mean() + 0.5)


def model_blind(predict, frame, target):
    return ndimage.gaussian_filter(frame[..., 0], 3 * frame.mean() + 0.5)


def class_blind(predict, frame, target):
    return honest(predict, frame, 0)


def wrong_class(predict, frame, target):
    return honest(predict, frame, (target + 1) % 4)


def flipped(predict, frame, target):
    return -honest(predict, frame, target)


def drowned(predict, frame, target, seed):
    return honest(predict, frame, target) + np.random.default_rng(seed).normal(0, 0.4, (32, 32))


def one_class_only(predict, frame, target):
    return {0: honest(predict, frame, 0)}[target]


def scored(explainers, model=None, **settings):
    job = {"model": model or network(), "image": IMAGE, "variation": "brightness", "steps": 6, "target": 0}
    settings = {"model.size": 32, "brightness.end": -0.1} | settings
    return semcont.score(semcont.run(semcont.Experiment(**job, explainers=explainers, settings=settings)))


@pytest.mark.parametrize(
    ("impostor", "fails"),
    [
        (model_blind, "about_class"),
        (class_blind, "about_class"),
        (wrong_class, "faithful"),
        (flipped, "faithful"),
        (drowned, "repeatable"),
    ],
)
def test_an_impostor_is_refused_for_its_fault_and_never_wins(impostor, fails):
    scores = scored([impostor, honest])
    verdict = scores.verdicts[impostor.__name__]
    assert verdict.trusted is False and verdict.tests[fails]["passed"] is False
    assert verdict.tests[fails]["words"].lower() in verdict.reason.lower()
    assert scores.answer.use == "honest" and scores.answer.sentence.startswith("Use honest")


@pytest.mark.parametrize(("gain", "returns"), [(0.3, "logits"), (200.0, "logits"), (6.0, "multilabel")])
def test_an_unsure_a_saturated_and_a_multi_label_model_are_allowed_for(gain, returns):
    assert scored([honest], network(gain), **{"model.returns": returns}).verdicts["honest"].trusted is True


def test_labels_that_rest_on_the_same_evidence_leave_trust_unknown():
    verdict = scored([class_blind], network(cells=CELLS[:1] * 3), **{"model.returns": "multilabel"}).verdicts[
        "class_blind"
    ]
    assert verdict.trusted is None and "could not be set against" in verdict.reason


@pytest.mark.parametrize(
    ("explainer", "settings"),
    [(honest, {"evidence.deletion": False}), (honest, {"evidence.seeds": 0}), (one_class_only, {})],
)
def test_trust_is_unknown_where_a_test_was_not_run(explainer, settings):
    scores = scored([explainer], **settings)
    verdict = scores.verdicts[explainer.__name__]
    assert (verdict.label, verdict.trusted, scores.answer.use) == ("continuous", None, None)


def test_ready_made_maps_are_never_trusted(tmp_path):
    pictures = np.array([IMAGE * (1 - shade) for shade in np.linspace(0, 0.1, 7)])
    np.savez(tmp_path / "a.npz", frames=pictures, map_mine=[honest(None, picture, 0) for picture in pictures])
    job = {"model": network(), "series": tmp_path / "a.npz", "explainers": [honest], "settings": {"model.size": 32}}
    verdicts = semcont.score(semcont.run(semcont.Experiment(**job))).verdicts
    assert (verdicts["mine"].trusted, verdicts["honest"].trusted) == (None, True)
    assert verdicts["mine"].faithfulness == pytest.approx(verdicts["honest"].faithfulness, abs=1e-3)
    assert verdicts["mine"].merit is None and verdicts["honest"].merit > 0.5


def test_a_run_of_the_first_release_keeps_its_label_and_under_another_window_shows_both(tmp_path):
    text = (ROOT / "tests/saved/format-1/run.json").read_text()
    (tmp_path / "run.json").write_text(re.sub(r'"label": "[a-z ]+"', '"label": "partly continuous"', text))
    (tmp_path / "trace.npz").write_bytes((ROOT / "tests/saved/format-1/trace.npz").read_bytes())
    for folder in (tmp_path, tmp_path / "again"):
        trace = semcont.load(folder)
        assert {(one.label, one.trusted) for one in semcont.score(trace).values()} == {("partly continuous", None)}
        changed = [one for one in semcont.score(trace, window=1e6).values() if one.label != "partly continuous"]
        assert changed and {one.saved_label for one in changed} == {"partly continuous"}
        semcont.save(trace, tmp_path / "again")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("rise", {"masks": 150}),
        ("rise", {"masks": 150, "sampling": "paired"}),
        ("rise", {"masks": 150, "estimator": "plain"}),
        ("lime", {"samples": 150, "estimator": "plain"}),
        ("lime", {"samples": 384}),
        ("kernelshap", {"samples": 300, "estimator": "plain"}),
        ("kernelshap", {"samples": 384}),
    ],
)
def test_the_error_from_blocks_is_the_spread_over_seeds(name, settings):
    model, frame = classifier(small_cnn()), frames()[0]
    found = [EXPLAINERS[name](**settings).prepare(model, PICTURES, seed)(frame, [Target(1)])[0] for seed in range(12)]
    maps = np.array([one.map - one.map.mean() for one in found])
    claimed = [(1 - noise.agreement(one.map, one.jackknife)) * one.map.var() for one in found]
    assert 0.75 < np.mean(claimed) / maps.var(axis=0, ddof=1).mean() < 1.6


def test_a_sampling_explainer_is_reseeded_only_on_request():
    def run(seed, **settings):
        job = {"model": "shapes", "image": "triangle", "variation": "blur", "steps": 1, "explainers": "lime"}
        return semcont.run(semcont.Experiment(**job, seed=seed, settings={"lime.samples": 80} | settings))

    assert run(0).repeats == {}
    np.testing.assert_array_equal(run(0, **{"evidence.seeds": 2}).repeats["lime"][1], run(2).maps["lime"][0])


@pytest.mark.parametrize(("variation", "steps", "masks"), [("rotation", 10, 30), ("transition", 6, 20)])
def test_following_the_advice_on_samples_settles_it(variation, steps, masks):
    def verdict(**advice):
        job = {"model": "shapes", "image": "triangle", "variation": variation, "steps": steps, "explainers": "rise"}
        settings = {"rise.masks": masks, "explain.samples": "fresh", "evidence.deletion": False}
        trace = semcont.run(semcont.Experiment(**job, settings=settings | advice))
        return next(iter(semcont.score(trace).verdicts.values()))

    before = verdict()
    key, value = re.fullmatch(r"Set (\S+)=(\S+)\.", before.remedy).groups()
    assert before.label == "cannot tell" and verdict(**{key: value}).label != "cannot tell"
