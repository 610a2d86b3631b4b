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
from semcont.report.aligning import aligned, following

from helpers import frames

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
    assert "0.65" in verdict.sentence and "judged by their neighbours" in verdict.sentence
    assert [(jump["frame"], jump["bisected"]) for jump in verdict.jumps] == [(13, False)]
    assert verdict.trusted is None


def test_a_map_may_leap_where_the_model_or_the_variation_does():
    places = 0.4 * THETAS + 0.6 * (THETAS > 0.62)
    with_the_model = judged(drifting(places), probabilities=0.01 + 0.98 * places, changes_class=True)
    assert "confidence leaps by 61%" in with_the_model.excused[0]["excuse"]
    with_the_variation = semcont.score_arrays({"x": drifting(places)}, places).verdicts["x"]
    for verdict in (with_the_model, with_the_variation):  # yet nobody has looked inside that step
        assert (verdict.jumps, verdict.label) == ([], "cannot tell")


@pytest.mark.parametrize("steps", [6, 12, 24])
@pytest.mark.parametrize(
    ("back", "label", "between"),
    [
        (0.1, "continuous", []),
        (0.19, "continuous", ["continuous", "partly continuous"]),
        (0.3, "partly continuous", []),
        (0.41, "not continuous", ["partly continuous", "not continuous"]),
        (0.6, "not continuous", []),
    ],
)
def test_fall_back_gives_one_label_at_any_step_count(back, label, between, steps):
    away = np.interp(np.linspace(0, 1, steps + 1), [0, 0.5, 1], [0, 1, 1 - back])
    start, direction = np.random.default_rng(0).normal(size=(2, 50))
    verdict = semcont.score_arrays({"x": start + away[:, None] * direction}, normalisation="raw").verdicts["x"]
    assert (verdict.label, verdict.between, verdict.borderline) == (label, between, bool(between))
    assert verdict.fall_back == pytest.approx(back)


def test_a_flip_of_class_does_not_change_what_orders_the_series():
    flipping = expit(2 - 5 * np.sin(2.8 * THETAS))
    assert judged(drifting(), probabilities=flipping).label == "continuous"
    assert judged(drifting(np.sin(2.8 * THETAS)), probabilities=flipping).label == "not continuous"


def test_a_change_within_the_noise_floor_cannot_be_told():
    quiet, loud = (judged(drifting(), repeats={"x": drifting([0.01, far])}) for far in (0.1, 0.9))
    assert (quiet.label, loud.label) == ("continuous", "cannot tell")
    assert "times the samples" in loud.remedy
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
        (4 * np.sin(4 * THETAS) - 2, True, 4, "itself loses confidence"),
        (3 * THETAS - 9, True, 4, "hardly moves"),
        (0 * THETAS - 2, True, 1, "hardly moves"),
    ],
)
def test_the_model_decides_which_definition_applies(odds, changes_class, definition, words):
    model = semcont.score_arrays(
        {"x": drifting()}, THETAS, probabilities=expit(odds), changes_class=changes_class
    ).model
    assert model.definition == definition and words in model.sentence


def test_a_series_into_another_class_may_follow_theta_or_a_wayward_model():
    places = np.sin(2.8 * THETAS)
    scores = semcont.score_arrays(
        {"follows": drifting(places), "ignores": drifting()}, probabilities=0.05 + 0.9 * places, changes_class=True
    )
    assert [verdict.label for verdict in scores.verdicts.values()] == ["continuous", "continuous"]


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
    job = "run --model shapes --image triangle --variation rotation --explainers hirescam,rise --set rise.masks=16"
    assert main([*job.split(), "--set", "explain.samples=fresh", "--out", str(tmp_path)]) == 0
    record = json.loads((tmp_path / "run.json").read_text())
    labels = {name: verdict["label"] for name, verdict in (record["verdicts"] | record["controls"]).items()}
    assert labels == {
        "hirescam": "continuous",
        "rise": "cannot tell",
        "control_edges": "cannot tell",
        "control_random": "not continuous",
    }
    printed = capsys.readouterr().out
    assert "HiResCAM: continuous." in printed and printed.split()[:2] == ["Use", "HiResCAM"]
    assert record["answer"]["use"] == "hirescam" and record["controls"]["control_edges"]["trusted"] is False
    assert record["verdicts"]["rise"]["sentence"] in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "control_edges,theta,ssim,dcor,0." in (tmp_path / "correlations.csv").read_text()
    reopened = semcont.score(semcont.load(tmp_path))
    assert json.loads(json.dumps({name: vars(one) for name, one in reopened.items()})) == record["verdicts"]
    edges = reopened.controls.distances["control_edges"]["msd"][1:11]
    assert record["controls"]["control_edges"]["tau"] == pytest.approx(stats.kendalltau(range(10), edges).statistic)
