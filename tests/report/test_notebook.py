"""Results in a notebook, and as tables."""

import sys

import numpy as np
import pytest

import semcont
from semcont.cli import main

from helpers import quick_run, text_of

LABELS = ["<img src=x onerror=alert(1)>", "<b>triangle</b>"]


@pytest.fixture
def trace():
    return quick_run("shapes", settings={"evidence.deletion": True}, image="triangle", steps=6, labels=LABELS)


def test_each_result_draws_itself_and_has_a_short_repr(trace):
    scores = semcont.score(trace)
    answer = semcont.choose(model="glasses", images="faces", explainers="gradcam", settings={"choose.pictures": 6})
    bare = semcont.score_arrays({"mine": np.linspace(np.arange(9), np.arange(9)[::-1], 8)})
    for result, words in (
        (trace, "&lt;b&gt;triangle"),
        (scores, scores.verdicts["gradcam"].label),
        (scores.controls, "Edges"),
        (bare, "mine"),
        (answer, answer.sentence),
    ):
        html = result._repr_html_()
        assert words in text_of(html) and "<script" not in html and "<img src=x" not in html
        assert len(repr(result)) < 300
    assert 'alt="Grad-CAM, frame 6"' in trace._repr_html_()


def test_scores_give_tables_and_their_controls_read_like_verdicts(trace):
    scores = semcont.score(trace)
    assert scores.to_dataframe().loc["gradcam", "tau"] == scores.verdicts["gradcam"].tau
    row = scores.to_dataframe("correlations").set_index(["driver", "distance", "correlation"]).sort_index()
    assert row.loc[("theta", "msd", "pearson"), "value"] == scores.correlation("gradcam", "pearson").value
    assert dict(scores.controls) == scores.controls.verdicts and scores.controls["control_edges"].trusted is False
    assert scores.controls.correlation("control_edges").n == 6


def test_a_wrong_argument_is_told_what_is_taken(trace, tmp_path):
    with pytest.raises(semcont.InputError, match="save takes a trace"):
        semcont.save(semcont.score(trace), tmp_path)
    with pytest.raises(semcont.InputError, match="score takes a trace"):
        semcont.score(trace.maps)


def test_in_a_kernel_progress_is_no_error_output(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    job = semcont.Experiment(model="shapes", image="circle", variation="blur", steps=1, explainers="gradcam")
    semcont.run(job, progress=True)
    printed = capsys.readouterr()
    assert "100%" in printed.out and not printed.err


def test_finished_maps_are_scored_beside_a_variation(trace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("mine.npy", trace.maps["gradcam"])
    line = "run --model shapes --image triangle --variation blur --set series.maps=mine.npy --explainers none --out a"
    assert main(line.split()) == 2  # they are not those of 20 steps
    assert main([*line.split(), "--steps", "6"]) == main(["run", "a/run.json", "--out", "b"]) == 0
    again = semcont.load("b")
    assert list(again.maps) == ["mine"] and not again.noted("unused_setting")
    assert semcont.score(again).correlation("mine").value == semcont.score(trace).correlation("gradcam").value
