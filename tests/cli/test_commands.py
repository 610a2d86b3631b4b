import csv
import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import semcont
from semcont.cli import main

from helpers import QUICK, ROOT, scene, shared

SET = [f"--set={key}={value}" for key, value in QUICK.items()]
JOB = ["run", "--model", "shapes", "--image", "triangle", "--variation", "contrast", "--steps", "5", *SET]


def command(*arguments):
    return main([str(argument) for argument in arguments])


def test_run_writes_the_promised_files(tmp_path, capsys):
    assert command(*JOB, "--out", tmp_path) == 0
    printed = capsys.readouterr()
    assert "Kendall" in printed.out and "100%" in printed.err

    trace = np.load(tmp_path / "trace.npz")
    assert (trace["frames"].shape, trace["frames"].dtype) == ((6, 64, 64, 1), np.float32)
    assert trace["thetas"] == pytest.approx(np.linspace(0, 0.9, 6))
    assert trace["probabilities"].sum(axis=1) == pytest.approx(np.ones(6))
    assert [trace[f"map_{name}"].shape for name in ("rise", "lime", "kernelshap", "gradcam")] == [(6, 64, 64)] * 4

    rows = list(csv.DictReader((tmp_path / "correlations.csv").read_text().splitlines()))
    assert list(rows[0]) == ["explainer", "driver", "distance", "correlation", "value", "p_value", "n", "note"]
    found = {tuple(row.values())[:4]: row for row in rows}
    assert float(found["gradcam", "theta", "msd", "kendall"]["value"]) == pytest.approx(1)

    record = json.loads((tmp_path / "run.json").read_text())
    settings = record["experiment"]["settings"]
    assert (record["format_version"], record["experiment"]["target"]) == (1, 1)
    assert (settings["rise.masks"], settings["rise.keep"], settings["model.scale"]) == (60, 0.5, "unit")
    assert settings["gradcam.layer"] and record["versions"]["onnxruntime"]


def test_an_undefined_value_is_empty_with_its_reason(tmp_path):
    command(*JOB, "--image", "circle", "--variation", "rotation", "--out", tmp_path)
    rows = list(csv.DictReader((tmp_path / "correlations.csv").read_text().splitlines()))
    assert {(row["value"], row["p_value"], row["note"]) for row in rows if row["explainer"] != "control_random"} == {
        ("", "", "undefined: fewer than 3 distinct inputs besides the reference are in the window")
    }


def test_a_saved_run_repeats_from_another_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(scene()).save("photo.png")
    command(*JOB, "--image", "photo.png", "--steps", 2, "--seed", "4", "--preset", "paper", "--out", "first")
    monkeypatch.chdir(tmp_path / "first")
    assert command("run", "run.json", "--out", "../second", "--no-cache") == 0
    first, second = semcont.load(tmp_path / "first"), semcont.load(tmp_path / "second")
    assert (first.request, first.warnings) == (second.request, second.warnings)
    np.testing.assert_equal(first.maps, second.maps)

    (tmp_path / "photo.png").unlink()
    Image.fromarray(scene()[::-1]).save("photo.png")
    assert command("run", "run.json", "--out", "../third") == 0
    assert "made with other frames" in capsys.readouterr().err


def test_format_1_opens_whole_and_repeats(tmp_path):
    folder = ROOT / "tests/saved/format-1"
    trace = semcont.load(folder)
    scores = semcont.score(trace)
    assert (trace.label(trace.target), list(trace.maps)) == ("triangle", ["rise", "lime", "kernelshap", "gradcam"])
    for row in csv.DictReader((folder / "correlations.csv").read_text().splitlines()):
        among = scores.controls if row["explainer"].startswith("control_") else scores
        found = among.correlation(row["explainer"], row["correlation"], row["distance"], row["driver"])
        assert found.value == (pytest.approx(float(row["value"])) if row["value"] else None)
    assert command("run", folder / "run.json", "--out", tmp_path) == 0
    again = semcont.load(tmp_path)
    np.testing.assert_allclose(again.maps["gradcam"], trace.maps["gradcam"], atol=1e-4)
    # RISE estimates the same map in another way today, with other noise from its 100 masks, and the repeat says so.
    assert np.corrcoef(again.maps["rise"][0].ravel(), trace.maps["rise"][0].ravel())[0, 1] > 0.6
    assert again.noted("other_estimator")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "nope"], "one of: "),
        (["--model", "nope.onnx"], "does not exist"),
        (["--image", "nope"], "triangle, circle"),
        (["--variation", "spin"], "rotation, contrast"),
        (["--steps", "0"], "from 1 to 1000"),
        (["--steps", "99999999"], "from 1 to 1000"),
        (["--steps", "many"], "--steps"),
        (["--explainers", "rise,magic"], "no explainer 'magic'"),
        (["--target", "square"], "no class 'square'"),
        (["--target", "2"], "from 0 to 1"),
        (["--seed", "-1"], "seed"),
        (["--set", "rise.masks"], "KEY=VALUE"),
        (["--set", "rise.mask=5"], "rise.masks"),
        (["--set", "rise.masks=-5"], "greater than"),
        (["--set", "rise.keep=nan"], "rise.keep"),
        (["--set", "masks=5"], "semcont list"),
        (["--set", "model.scale=huge"], "imagenet"),
        (["--set", "model.scale=custom"], "model.mean"),
        (["--set", "gradcam.layer=nope"], "one such as"),
        (["--series", "frames.npz"], "Leave out the image"),
        (["--preset", "mine"], "paper"),
        (["--out", ROOT / "README.md" / "inside"], "another --out"),
        (["run.json"], "repeated as it was"),
    ],
)
def test_a_mistake_exits_2_with_one_message(arguments, message, tmp_path, capsys):
    assert command(*JOB, "--out", tmp_path / "out", *arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format_version": 99}', "newer"),
     ('{"format_version": 1, "experiment": {"settings": {}, "what": 1}}', "damaged")],
)  # fmt: skip
def test_a_bad_saved_run_is_named(content, message, tmp_path, capsys):
    (tmp_path / "run.json").write_text(content)
    assert command("run", tmp_path / "run.json", "--out", tmp_path / "out") == 2
    assert message in capsys.readouterr().err


def test_labels_and_file_names_stay_text(tmp_path, capsys):
    (tmp_path / "labels.txt").write_text("<img src=x onerror=alert(1)>\n</script><b>\x1b[2Jbold\n")
    shutil.copy(ROOT / "assets/cat.jpg", tmp_path / "<u>cat.jpg")
    files = ["--image", tmp_path / "<u>cat.jpg", "--labels", tmp_path / "labels.txt"]
    command(*JOB, *files, "--explainers", "rise,gradcam", "--target", 1, "--out", tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;u&gt;cat.jpg" in page and "&lt;/script&gt;&lt;b&gt;" in page
    assert "<u>cat" not in page and "<img src=x" not in page and "</script><b>" not in page
    assert "\x1b" not in capsys.readouterr().out


def test_list_shows_every_setting(capsys):
    assert command("list") == 0
    printed = capsys.readouterr().out
    for key in ("rise.masks", "lime.samples", "lime.segments", "kernelshap.segments", "gradcam.layer", "model.scale"):
        assert key in printed


def test_the_leaf_is_class_3_at_about_half(tmp_path):
    model, image = shared("leaf/leaf.onnx"), shared("leaf/acer_rubrum.jpg")
    job = [*JOB, "--model", model, "--image", image, "--variation", "rotation", "--steps", 2]
    assert command(*job, "--set", "model.scale=unit", "--set", "evidence.deletion=false", "--out", tmp_path) == 0
    trace = semcont.load(tmp_path)
    assert (trace.target, len(trace.maps), len(trace.frames)) == (3, 4, 3)
    assert trace.probabilities[0, 3] == pytest.approx(0.5, abs=0.01)


def test_check_shows_each_scaling_and_does_not_choose_the_most_confident(tmp_path, capsys):
    files = ["--model", shared("leaf/leaf.onnx"), "--image", shared("leaf/acer_rubrum.jpg")]
    assert command("check", *files, "--labels", shared("leaf/classes.csv"), "--out", tmp_path / "seen.png") == 0
    printed = capsys.readouterr().out
    assert "  unit      acer_rubrum 49.9%" in printed and "  imagenet  aesculus_pavi 95.2%" in printed
    np.testing.assert_array_equal(Image.open(tmp_path / "seen.png"), Image.open(files[-1]))


def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run([sys.executable, "-m", "semcont", "list"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")
