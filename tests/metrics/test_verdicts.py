"""Planted explainers, whose right verdict is known."""

import json

import numpy as np
import pytest
from scipy import ndimage, stats
from scipy.special import expit

import semcont
from benchmarks.verdicts import verdicts
from semcont import InputError
from semcont.cli import main
from semcont.engine.deletion import deletion_curves
from semcont.metrics import faithfulness
from semcont.modalities.image.aligning import aligned, following
from semcont.modalities.image.modality import PICTURES

from helpers import QUICK, classifier, frames, patch_model, small_cnn, softmax_of

THETAS = np.linspace(0, 1, 21)


def drifting(places=THETAS):
    return np.exp(-((np.linspace(-1, 2, 60) - np.asarray(places)[:, None]) ** 2) / 0.5)


def judged(maps, **more):
    return semcont.score_arrays({"x": maps}, THETAS[: len(maps)], **more).verdicts["x"]


def test_a_smooth_explainer_is_continuous():
    assert verdicts("smooth", 20, 40) == {"continuous": 40}


@pytest.mark.parametrize("kind", ["jumps", "returns"])
def test_one_that_jumps_or_returns_is_not(kind):
    assert set(verdicts(kind, 20, 40)) <= {"not continuous", "partly continuous"}


@pytest.mark.parametrize("steps", [5, 20])
def test_pure_noise_is_seldom_continuous(steps):
    assert verdicts("pure noise", steps, 60)["continuous"] < 0.05 * 60


def test_a_constant_or_flat_map_or_a_short_series_cannot_be_told():
    assert verdicts("constant", 20, 10) == {"cannot tell": 10}
    for maps, reason in ((np.ones((21, 5)), "flat"), (drifting()[:5], "too few")):
        assert judged(maps).label == "cannot tell" and reason in judged(maps).sentence


def test_a_jump_is_found_though_the_correlation_is_perfect():
    verdict = judged(drifting(0.4 * THETAS + 0.6 * (THETAS > 0.62)))
    assert (verdict.label, verdict.tau, verdict.jump_frame) == ("not continuous", pytest.approx(1), 13)
    assert "0.65" in verdict.sentence


def test_a_map_may_leap_where_the_model_or_the_variation_does():
    places = 0.4 * THETAS + 0.6 * (THETAS > 0.62)
    assert judged(drifting(places), probabilities=0.01 + 0.98 * places, changes_class=True).label == "continuous"
    assert semcont.score_arrays({"x": drifting(places)}, places).verdicts["x"].label == "continuous"


def test_a_change_within_the_noise_floor_cannot_be_told():
    quiet, loud = (judged(drifting(), repeats={"x": drifting([0.01, far])}) for far in (0.1, 0.9))
    assert (quiet.label, loud.label) == ("continuous", "cannot tell")
    assert "more samples" in loud.sentence
    scaled = [(one - one.min()) / np.ptp(one) for one in drifting([0, 0.1, 1])]
    assert quiet.over_noise == pytest.approx(
        np.mean((scaled[2] - scaled[0]) ** 2) / np.mean((scaled[1] - scaled[0]) ** 2)
    )


@pytest.mark.parametrize(
    ("odds", "changes_class", "definition", "words"),
    [
        (3 - 2.5 * THETAS, False, 1, "keeps its class"),
        (9 - 2 * THETAS, False, 1, "hardly moves"),
        (2 - 5 * THETAS, False, 4, "flips class at \u03b8 = 0.4"),
        (8 * THETAS - 4, True, 4, "steadily more confident"),
        (4 * np.sin(4 * THETAS) - 2, True, 4, "breaks Definition 3"),
        (3 * THETAS - 9, True, 4, "hardly moves"),
        (0 * THETAS - 2, True, 1, "hardly moves"),
    ],
)
def test_the_model_decides_which_definition_applies(odds, changes_class, definition, words):
    model = semcont.score_arrays(
        {"x": drifting()}, THETAS, probabilities=expit(odds), changes_class=changes_class
    ).model
    assert model.definition == definition and words in model.sentence


def test_an_explainer_is_not_blamed_for_following_a_wayward_model():
    places = np.sin(2.8 * THETAS)
    scores = semcont.score_arrays(
        {"follows": drifting(places), "ignores": drifting()}, probabilities=0.05 + 0.9 * places, changes_class=True
    )
    assert [verdict.label for verdict in scores.verdicts.values()] == ["continuous", "partly continuous"]


def test_a_ranking_that_depends_on_the_measure_is_flagged():
    swelling = drifting(0.3 * np.sin(9 * THETAS)) * (1 + 20 * THETAS[:, None])  # steady only while raw
    pulsing = drifting() * (1 + 5 * np.sin(9 * THETAS[:, None]) ** 2)  # steady only once scaled
    found = semcont.score_arrays({"a": swelling, "b": pulsing}).sensitivity
    assert found.swaps == [("a", "b")] and found.ranges["b"][0] < 0.5 < 0.99 < found.ranges["b"][1]
    assert semcont.score_arrays({"a": drifting(), "b": drifting()}).sensitivity.swaps == []


@pytest.mark.parametrize("shape", [(1,), (2,), (7,), (1, 9), (50, 3), (4, 5, 6)])
def test_attributions_of_any_shape_are_scored(shape):
    start, end = np.random.default_rng(0).normal(size=(2, *shape))
    maps = [(start + theta * end).tolist() for theta in THETAS]
    row = semcont.score_arrays({"words": maps}, normalisation="raw").correlation("words")
    assert row.value == (None if shape == (1,) else pytest.approx(1))


@pytest.mark.parametrize(
    "arguments",
    [
        {"maps": drifting()},
        {"maps": {"x": [[1, 2], [1]]}},
        {"maps": {"x": drifting() * np.nan}},
        {"maps": {"x": drifting(), "y": drifting()[:5]}},
        {"maps": {"x": drifting()}, "thetas": [1, 2]},
        {"maps": {"x": drifting()}, "probabilities": 3 * THETAS},
        {"maps": {"x": drifting()}, "repeats": {"x": drifting()[0]}},
    ],
)
def test_arrays_that_do_not_fit_are_refused(arguments):
    with pytest.raises(InputError):
        semcont.score_arrays(**arguments)


def test_deletion_curves_match_a_loop_over_pixels():
    net, frame, values = small_cnn(), frames()[0], np.random.default_rng(0).random((32, 32))
    curves = deletion_curves(classifier(net), PICTURES, frame, values, 1)
    for share, found in zip(faithfulness.SHARES, curves[0], strict=True):
        picture = frame.copy()
        for place in np.argsort(-values, axis=None)[: int(np.ceil(share * 1024))]:
            picture[place // 32, place % 32] = frame.mean(axis=(0, 1))
        assert expit(found) == pytest.approx(softmax_of(net, picture[None])[0, 1], rel=1e-4)


def test_a_smooth_but_meaningless_explainer_is_exposed():
    image = np.full((32, 32, 3), 0.3)
    image[8:16, 16:24] = 1

    def blob(row, column, frame):
        y, x = np.mgrid[:32, :32]
        return np.exp(-((y - row) ** 2 + (x - column - 10 * frame.mean()) ** 2) / 60)

    def right(predict, frame, target):
        return blob(12, 16, frame)

    def wrong(predict, frame, target):
        return blob(27, 2, frame)

    job = {"variation": "brightness", "steps": 8, "settings": {"model.size": 32, "brightness.end": -0.25}}
    trace = semcont.run(semcont.Experiment(model=patch_model(1, 2), image=image, explainers=[right, wrong], **job))
    found = semcont.score(trace).verdicts
    assert [(one.label, one.unfaithful) for one in found.values()] == [("continuous", False), ("continuous", True)]
    assert "may mean little" in found["wrong"].sentence


def test_the_noise_floor_is_the_reference_under_other_seeds():
    def run(seed):
        job = {"model": "shapes", "image": "triangle", "variation": "blur", "steps": 1, "settings": QUICK}
        return semcont.run(semcont.Experiment(**job, seed=seed), cache=False)

    trace = run(0)
    assert {name: len(maps) for name, maps in trace.repeats.items()} == {"rise": 3, "lime": 3, "kernelshap": 3}
    np.testing.assert_array_equal(trace.repeats["lime"][1], run(2).maps["lime"][0])


@pytest.mark.parametrize("variation", ["rotation", "shift", "zoom"])
@pytest.mark.parametrize("image", ["triangle", "photo"])
def test_aligning_undoes_the_motion(variation, image):
    def blurred(predict, frame, target):
        return ndimage.gaussian_filter(frame[..., 0], 1)

    def fixed(predict, frame, target):
        return np.sin(np.mgrid[:64, :64].sum(axis=0) / 3)

    picture = frames(1, 64)[0] if image == "photo" else image
    job = {"model": "shapes", "image": picture, "variation": variation, "steps": 4, "explainers": [blurred, fixed]}
    trace = semcont.run(semcont.Experiment(**job))
    back = aligned(trace)
    assert np.abs(back.frames - trace.frames[0])[:, 18:46, 18:46].mean(axis=(1, 2, 3)).max() < 0.02
    follows, stays = (following(trace, maps, trace.thetas > 0) for maps in trace.maps.values())
    assert follows[0] > 0.97 > follows[1] and stays[0] < 0.5 < stays[1] == pytest.approx(1)


def test_verdicts_and_controls_reach_the_terminal_and_every_file(tmp_path, capsys):
    job = "run --model shapes --image triangle --variation rotation --explainers gradcam,rise --set rise.masks=10"
    assert main([*job.split(), "--set", "explain.samples=fresh", "--out", str(tmp_path)]) == 0
    record = json.loads((tmp_path / "run.json").read_text())
    labels = {name: verdict["label"] for name, verdict in (record["verdicts"] | record["controls"]).items()}
    assert labels == {
        "gradcam": "continuous",
        "rise": "cannot tell",
        "control_edges": "continuous",
        "control_random": "not continuous",
    }
    printed = capsys.readouterr().out
    assert "Grad-CAM: continuous." in printed and "edges alone score" in printed
    assert record["verdicts"]["rise"]["sentence"] in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "control_edges,theta,ssim,dcor,0." in (tmp_path / "correlations.csv").read_text()
    reopened = semcont.score(semcont.load(tmp_path))
    assert {name: vars(verdict) for name, verdict in reopened.verdicts.items()} == record["verdicts"]
    edges = reopened.controls.distances["control_edges"]["msd"][1:11]
    assert record["controls"]["control_edges"]["tau"] == pytest.approx(stats.kendalltau(range(10), edges).statistic)
