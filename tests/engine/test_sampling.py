"""How many samples a run draws, and that it asks the model for none of them twice."""

import json
from collections import Counter
from itertools import groupby

import numpy as np
import pytest

import semcont
from semcont.cli import main
from semcont.core.request import Request
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.engine.running import Run, provisional
from semcont.explainers import Rise
from semcont.explainers.sampling import COUNTS
from semcont.store.record import to_repeat

ONLY_MAPS = {"evidence.bisection": False, "evidence.deletion": False}


def watched(explainers, settings=(), first_look=False, cache=False):
    """Every step of a run, and how often the model saw each sample."""
    job = {"model": "glasses", "image": "face", "variation": "rotation", "steps": 2, "explainers": explainers}
    planned = plan(request_of(Request, **job, settings=ONLY_MAPS | dict(settings)))
    model, seen = planned.load_model(), []
    forward = model.runtime.forward_quickly
    model.runtime.forward_quickly = lambda batch: seen.extend(hash(row.tobytes()) for row in batch) or forward(batch)
    return list(Run(planned, model, cache).steps(first_look)), Counter(seen)


def test_a_count_that_is_set_is_obeyed_and_lime_and_kernelshap_share_it():
    counts = {"rise.masks": 200, "lime.samples": 200, "kernelshap.samples": 200}
    assert watched(["rise"], counts)[1].total() == 3 * 200
    (alone, seen_alone), (both, seen_both) = watched(["lime"], counts), watched(["lime", "kernelshap"], counts)
    assert seen_both == seen_alone and 3 * 190 < seen_both.total() <= 3 * 200
    np.testing.assert_array_equal(alone[-1].result.maps["lime"], both[-1].result.maps["lime"])


def test_a_first_look_comes_early_costs_no_pass_and_changes_no_map():
    names = ["rise", "lime", "kernelshap", "gradcam"]
    (steps, seen), (direct, seen_directly) = watched(names, first_look=True), watched(names)
    assert seen == seen_directly and max(seen.values()) == 1
    for name in names:
        np.testing.assert_allclose(steps[-1].result.maps[name], direct[-1].result.maps[name], atol=1e-6)
    first = next(step for step in steps if len(step.preview.maps) == 4)
    assert provisional(first) == names[:3] and list(first.result.maps) == ["gradcam"] and first.share < 0.2
    assert first.preview.request.settings["rise.masks"] == Rise.preview_count
    assert list(semcont.score(first.preview).verdicts) == names
    shares = [step.share for step in steps]
    assert shares == sorted(shares) and shares[-2] < shares[-1] == 1 and not provisional(steps[-1])


def test_more_samples_in_a_later_run_begin_with_the_cached_ones():
    watched(["rise"], {"rise.masks": 100}, cache=True)
    assert watched(["rise"], {"rise.masks": 150}, cache=True)[1].total() == 3 * 50


@pytest.mark.parametrize(("enough", "counts"), [(0, COUNTS[:1]), (1, COUNTS)])
def test_sampling_goes_on_until_the_map_is_repeatable_and_no_further_than_before(monkeypatch, enough, counts):
    monkeypatch.setattr(Rise, "min_agreement", enough)
    steps, seen = watched(["rise"])
    shown = [step.preview.request.settings["rise.masks"] for step in steps if step.preview.maps]
    assert tuple(count for count, _ in groupby(shown)) == counts and seen.total() == 3 * counts[-1]


def test_sampling_goes_on_where_noise_leaves_the_label_open(monkeypatch):
    monkeypatch.setattr(Rise, "min_agreement", 0)

    def run(**settings):
        job = {"model": "shapes", "image": "triangle", "variation": "rotation", "steps": 6, "explainers": "rise"}
        trace = semcont.run(semcont.Experiment(**job, settings=ONLY_MAPS | {"explain.samples": "fresh"} | settings))
        return trace.request.settings["rise.masks"], semcont.score(trace).verdicts["rise"].sentence

    narrow = {"rotation.end": 12}
    assert "does not clear its own sampling noise" in run(**narrow, **{"rise.masks": COUNTS[0]})[1]
    count, sentence = run(**narrow)
    assert count > COUNTS[0] and "sampling noise" not in sentence


def test_too_many_segments_for_the_first_counts_are_no_failure():
    steps, _ = watched(["lime"], {"lime.segments": 400, "lime.segmentation": "grid"}, first_look=True)
    assert not steps[-1].result.failures and steps[-1].result.request.settings["lime.samples"] > 400


def test_the_chosen_counts_are_saved_and_repeat_the_run(tmp_path, capsys):
    words = "run --model glasses --image face --variation blur --steps 2 --set evidence.deletion=false --out"
    assert main([*words.split(), str(tmp_path)]) == 0
    assert "Provisional, from a few samples. RISE: cannot tell; LIME" in capsys.readouterr().err
    settings = json.loads((tmp_path / "run.json").read_text())["experiment"]["settings"]
    assert {settings[key] for key in ("rise.masks", "lime.samples", "kernelshap.samples")} <= set(COUNTS)
    again = semcont.run(to_repeat(tmp_path), cache=False)
    for name, maps in semcont.load(tmp_path).maps.items():
        np.testing.assert_allclose(again.maps[name], maps, atol=1e-6)
