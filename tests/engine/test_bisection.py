"""Jumps and fast changes, planted where the right answer is known. The picture's brightness tells theta."""

import json

import numpy as np
import pytest

import semcont
from semcont.engine.settings import Evidence
from semcont.report.page import report
from semcont.report.plot import relational_plot, steps_plot
from semcont.report.view import View

from helpers import patch_model

PLACES = np.linspace(-1, 2, 32)
AT = 0.537


def along(progress):
    """An explainer whose blob lies at `progress(theta)`."""

    def planted(predict, frame, target):
        theta = (frame.mean(dtype=float) - 0.25) / 0.5
        return np.tile(np.exp(-((PLACES - 0.5 * progress(theta)) ** 2)), (32, 1))

    return planted


def run(progress, steps, **settings):
    job = {"model": patch_model(1, 2), "image": np.full((32, 32, 3), 0.25), "variation": "brightness", "steps": steps}
    settings = {"model.size": 32, "evidence.deletion": False} | settings
    return semcont.run(semcont.Experiment(**job, explainers=[along(progress)], settings=settings))


def jumping(theta):
    return (theta + (theta > AT)) / 2


def fast(theta):
    return (theta + np.clip((theta - AT) / 0.03, 0, 1)) / 2


@pytest.mark.parametrize("steps", [6, 12, 24])
def test_a_jump_has_a_witness_and_the_series_keeps_its_arrays(steps):
    trace = run(jumping, steps)
    verdict = semcont.score(trace).verdicts["planted"]
    (jump,) = verdict.jumps
    before, after = np.array(jump["thetas"]) / 0.5
    assert verdict.label == "not continuous" and jump["size"] == pytest.approx(0.5, abs=0.03)
    assert before <= AT <= after and after - before <= 1 / 150
    assert len(trace.thetas) == len(trace.frames) == len(trace.maps["planted"]) == steps + 1


@pytest.mark.parametrize("steps", [6, 12, 24])
def test_a_fast_smooth_change_is_no_jump_and_the_verdict_says_why(steps):
    verdict = semcont.score(run(fast, steps)).verdicts["planted"]
    assert (verdict.label, verdict.jumps, verdict.borderline) == ("continuous", [], False)
    assert verdict.excused[0]["size"] > 0.4 and "with frames added in between, no step is over" in verdict.sentence


def test_without_bisection_the_neighbours_decide():
    trace = run(fast, 12, **{"evidence.bisection": False})
    verdict = semcont.score(trace).verdicts["planted"]
    assert verdict.jumps and "neighbours" in verdict.sentence and trace.findings["planted"].thetas is None


def added(trace):
    return len(trace.findings["planted"].thetas)


def test_an_even_change_needs_no_frames_and_a_jump_only_its_own():
    assert added(run(lambda theta: theta, 6)) == 0
    assert added(run(jumping, 6)) == 5  # from 1/6 of the range to 1/192


def test_a_jump_that_a_smooth_change_cancels_is_found():
    trace = run(lambda theta: theta + 0.5 * ((theta > AT) - np.clip(6 * theta - 3, 0, 1)) + 0.08 * (theta > AT), 6)
    assert [jump["frame"] for jump in semcont.score(trace).verdicts["planted"].jumps] == [4]


def test_a_larger_jump_does_not_hide_another():
    trace = run(lambda theta: 0.55 * (theta > 0.2) + 0.45 * (theta > AT), 12)
    assert [jump["frame"] for jump in semcont.score(trace).verdicts["planted"].jumps] == [3, 7]


def test_no_frames_go_to_a_step_that_cannot_change_the_label():
    def slipping(back):
        return lambda theta: np.interp(theta, [0, 0.75, 1], [0, 0.7, 0.7 - back]) + 0.3 * (theta > 0.3)

    steady, returning = run(slipping(0), 12), run(slipping(0.3), 12)
    assert (added(steady), added(returning)) == (4, 0)
    assert {semcont.score(one).verdicts["planted"].label for one in (steady, returning)} == {"partly continuous"}


def test_a_grave_step_that_the_frames_did_not_reach_is_left_open(monkeypatch):
    monkeypatch.setattr(Evidence, "added_frames", lambda *_: (2, 2))
    verdict = semcont.score(run(jumping, 12)).verdicts["planted"]
    assert (verdict.label, verdict.jumps) == ("cannot tell", []) and "may hold a jump" in verdict.sentence


def test_fall_back_counts_the_frames_that_tau_does():
    def overshooting(theta):
        return fast(theta) + 0.4 * np.interp(theta, [0.52, 0.55, 0.58], [0, 1, 0])

    trace = run(overshooting, 12)
    verdict = semcont.score(trace).verdicts["planted"]
    assert added(trace) and (verdict.tau, verdict.fall_back) == (pytest.approx(1), 0)
    assert "comes back" not in verdict.sentence


def test_a_step_is_not_said_to_shrink_to_more_than_it_was(monkeypatch):
    def swerving(theta):
        return theta + np.interp(theta, [0.5, 7 / 12, 2 / 3], [0, 0.9, 0.3])

    monkeypatch.setattr(Evidence, "added_frames", lambda *_: (1, 1))
    (step,) = semcont.score(run(swerving, 6)).verdicts["planted"].excused
    assert step["bisected"] and "no step is over" not in step["excuse"] and "was not bisected further" in step["excuse"]


def test_the_sentence_the_plots_and_the_files_name_one_jump(tmp_path):
    semcont.save(run(jumping, 12), tmp_path)
    trace = semcont.load(tmp_path)
    scores = semcont.score(trace)
    (jump,) = json.loads((tmp_path / "run.json").read_text())["verdicts"]["planted"]["jumps"]
    theta = jump["thetas"][1]
    assert scores.verdicts["planted"].jumps == [jump] and f"{theta:.4g}" in scores.verdicts["planted"].sentence
    for figure in (steps_plot(trace, scores), relational_plot(trace, scores, View())):
        assert [list(part.x) for one in figure.layers for part in one.strokes if part.symbol == "cross"] == [[theta]]
    page = report(trace, scores)
    assert f'data-frame="{jump["frame"]}">\u03b8 = {theta:.4g}' in page
    assert page.count("witness map") == 2 * 2  # its two sides, under Evidence and at the slider


def test_an_explainer_that_fails_between_frames_keeps_its_maps():
    def fussy(theta):
        assert abs(6 * theta - round(6 * theta)) < 1e-4, "no such frame"
        return jumping(theta)

    trace = run(fussy, 6)
    assert trace.noted("evidence_failed") and "neighbours" in semcont.score(trace).verdicts["planted"].sentence


def test_following_the_advice_on_range_settles_it():
    def trembling(theta):
        return theta + 0.004 * np.sin(1500 * theta)

    before = semcont.score(run(trembling, 6, **{"brightness.end": 0.005})).verdicts["planted"]
    key, value = before.remedy.removeprefix("Set ").removesuffix(".").split("=")
    after = semcont.score(run(trembling, 6, **{key: value})).verdicts["planted"]
    assert (before.label, key, after.label) == ("cannot tell", "brightness.end", "continuous")
