"""Saved work is replaced whole or not at all, and nothing else is replaced."""

import errno
import json
import os
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch
from PIL import Image

import semcont
from semcont import InputError
from semcont.cli import main
from semcont.core.errors import Note
from semcont.core.files import read_file
from semcont.core.replacing import replacing
from semcont.paper.training import shapes
from semcont.paper.training.export import export
from semcont.store import packing, saved, visitors

from helpers import ROOT
from studies import CHEAP, arguments, draw_images

RUN = ["run", "--model", "shapes", "--image", "triangle", "--variation", "contrast", "--steps", "3", *CHEAP]


def command(*words):
    return main([str(word) for word in words])


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def traces():
    """Two runs on the same frames, with other maps."""
    options = {"model": "shapes", "image": "triangle", "variation": "contrast", "steps": 3, "explainers": "rise"}
    options["settings"] = {"rise.masks": 20, "evidence.deletion": False}
    return [semcont.run(semcont.Experiment(**options, seed=seed), cache=False) for seed in (0, 1)]


def which(folder, traces):
    found = semcont.load(folder)
    seed = found.request.seed
    np.testing.assert_array_equal(found.maps["rise"], traces[seed].maps["rise"])
    assert (folder / "correlations.csv").exists()
    return seed


def before_each_change(monkeypatch, action):
    busy = []

    def watched(call):
        def instead(*args, **options):
            if not busy:
                busy.append(True)
                try:
                    action()
                finally:
                    busy.clear()
            return call(*args, **options)

        return instead

    for name in ("replace", "rename", "rmdir", "unlink", "fsync"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))


def moments_of(work, folder, monkeypatch):
    """Copies of the folder as a kill would leave it, at each step of the work."""
    copies = []
    with monkeypatch.context() as patch:
        before_each_change(patch, lambda: copies.append(shutil.copytree(folder, f"{folder}-{len(copies)}")))
        work()
    return [folder.with_name(os.path.basename(copy)) for copy in copies]


def test_a_kill_at_any_moment_leaves_the_old_run_or_the_new(traces, tmp_path, monkeypatch):
    out = tmp_path / "out"
    saved.save(traces[0], out, None)
    old = contents(out)
    moments = moments_of(lambda: saved.save(traces[1], out, None), out, monkeypatch)
    new = contents(out)
    for moment in moments:
        visible = {name: data for name, data in contents(moment).items() if not name.startswith(".")}
        assert visible.items() <= old.items() or visible.items() <= new.items()
    seeds = [which(moment, traces) for moment in moments]
    assert seeds == sorted(seeds) and set(seeds) == {0, 1}
    littered = next(moment for moment in moments if (moment / ".semcont-new").exists())
    saved.save(traces[1], littered, None)
    assert sorted(os.listdir(littered)) == ["correlations.csv", "run.json", "trace.npz"]


def test_reading_any_file_of_a_killed_save_settles_it_even_if_killed_again(tmp_path, monkeypatch):
    out, names = tmp_path / "out", ["model.onnx", "runs/one/run.json"]

    def save(text):
        with replacing(out) as staged:
            (staged / "runs/one").mkdir(parents=True)
            for name in names:
                (staged / name).write_text(text)

    def read(folder):
        return {read_file(folder / name, "file", 9) for name in reversed(names)}

    save("old")
    for moment in moments_of(lambda: save("new"), out, monkeypatch):
        for again in moments_of(lambda: read(moment), moment, monkeypatch):  # noqa: B023
            assert read(again) == read(moment)
        assert read(moment) in ({b"old"}, {b"new"})


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failure_at_any_moment_leaves_the_old_run_or_the_new(traces, tmp_path, monkeypatch, error):
    texts, seeds = [saved.texts(trace, None) for trace in traces], []
    monkeypatch.setattr(saved, "texts", lambda trace, *_: texts[trace.request.seed])
    for moment in range(18):
        out, steps = tmp_path / str(moment), count()
        saved.save(traces[0], out, None)

        def fail(steps=steps, moment=moment):
            if next(steps) == moment:
                raise error

        with monkeypatch.context() as patch:
            before_each_change(patch, fail)
            try:
                saved.save(traces[1], out, None)
            except (KeyboardInterrupt, InputError):
                seeds.append(which(out, traces))
    assert set(seeds) == {0, 1}


def test_writers_and_readers_at_once_never_meet_a_mix(traces, tmp_path):
    def work(number):
        saved.save(traces[number % 2], tmp_path / "out", None)
        found = semcont.load(tmp_path / "out")
        return np.array_equal(found.maps["rise"], traces[found.request.seed].maps["rise"])

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(12)))


@pytest.mark.parametrize("first_release", [False, True])
def test_the_trace_of_another_run_is_refused(traces, tmp_path, first_release):
    others = {"maps": traces[1], "frames": replace(traces[0], frames=traces[0].frames / 2)}
    saved.save(traces[0], tmp_path / "out", None)
    if first_release:
        record = json.loads((tmp_path / "out/run.json").read_text())
        del record["trace_digest"], record["codes"]
        (tmp_path / "out/run.json").write_text(json.dumps(record))
    assert which(tmp_path / "out", traces) == 0
    for name, other in others.items():
        saved.save(other, tmp_path / name, None)
        shutil.copy(tmp_path / name / "trace.npz", tmp_path / "out")
        with pytest.raises(InputError, match="does not belong"):
            semcont.load(tmp_path / "out")


def test_notes_keep_their_codes(traces, tmp_path):
    saved.save(replace(traces[0], warnings=[Note("Cropped.", "cropped", "image.fit")]), tmp_path, None)
    (note,) = semcont.load(tmp_path).warnings
    assert (note, note.code, note.settings) == ("Cropped.", "cropped", ("image.fit",))


def test_saving_makes_no_copy_of_the_arrays(traces, tmp_path, monkeypatch):
    scores = semcont.score(traces[0])
    monkeypatch.setattr(saved, "subjects", lambda trace: None)
    monkeypatch.setattr(saved, "scored", lambda *_: (scores, {}))
    large = replace(traces[0], frames=np.zeros((100, 300, 300, 3), np.float32))
    tracemalloc.start()
    saved.save(large, tmp_path, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.frames.nbytes / 2


def test_a_run_replaces_its_own_files_and_those_of_the_first_release(tmp_path):
    out = shutil.copytree(ROOT / "tests/saved/format-1", tmp_path / "out")
    (out / "notes.txt").write_text("mine")
    assert command(*RUN, "--out", out) == 0
    os.truncate(out / "trace.npz", 500)
    assert command("run", out / "run.json", "--out", out) == 0
    trace = semcont.load(out)
    assert list(trace.maps) == ["rise", "gradcam"] and (out / "notes.txt").read_text() == "mine"
    saved.save(trace, out, None)
    assert not (out / "report.html").exists()  # it would be another run's


@pytest.fixture
def refused(tmp_path, monkeypatch, capsys):
    """The command exits with 2 before any progress is shown, and changes nothing."""
    monkeypatch.chdir(draw_images(tmp_path / "here", 2))

    def refused(words, message):
        before = contents(tmp_path / "here")
        capsys.readouterr()
        assert command(*words) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line and contents(tmp_path / "here") == before

    return refused


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ([*RUN, "--out", "."], "run.json trace.npz correlations.csv report.html"),
        (arguments(".", "."), "study.json series.csv ranking.csv pairs.csv report.html finished"),
        (["reproduce", "shapes", "--out", "."], "figures.npz comparison.csv report.html runs/rotation-paper/run.json"),
        (["reproduce", "faces", "--out", "."], "paper.html series.csv"),
        (["train", "shapes", "--out", "."], "shapes.onnx shapes.json"),
        (["train", "glasses", "--out", "."], "glasses.onnx"),
        (["train", "generator", "--out", "."], "generators/faces.json"),
        (["generate", "latent", "--out", "walk.npz"], "walk.npz"),
        (["check", "--model", "shapes", "--image", "circle", "--out", "seen.png"], "seen.png"),
    ],
)
def test_a_users_file_is_never_overwritten(refused, tmp_path, words, names):
    for path in (tmp_path / "here" / name for name in names.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npz":
            np.savez(path, frames=np.zeros((2, 8, 8)), thetas=[0, 1], destination=1)
        elif path.suffix == ".png":
            Image.new("L", (64, 64)).save(path)
        else:
            path.write_text('{"format_version": 1, "experiment": "mine"}')
        refused(words, path.name)
        path.unlink()


def test_an_input_is_never_overwritten_under_any_name(refused):
    check = ["check", "--model", "shapes", "--out", "seen.png"]
    generate = ["generate", "latent", "--steps", "2", "--set", "latent.samples=40", "--out", "walk.npz"]
    for seed, image in enumerate(("circle", "triangle")):  # each replaces its own file
        assert command(*check, "--image", image) == 0 and command(*generate, "--seed", seed) == 0
    assert command(*RUN, "--out", "out") == 0
    os.symlink("out", "link")
    refused([*check, "--image", "seen.png"], "is an input")
    refused([*check, "--series", "."], "is an input")
    refused([*generate, "--set", "latent.boundary=walk.npz"], "is an input")
    refused(["run", "--model", "shapes", "--series", "out/trace.npz", "--out", "link"], "is an input")
    with open("series.csv", "w") as truth:
        truth.write("shape0.png,0\n")
    refused(arguments(".", ".", "--truth", "series.csv"), "is an input")


def test_a_run_and_a_study_keep_off_each_others_report(refused):
    assert command(*RUN, "--out", "run") == 0 and command(*arguments(".", "study")) == 0
    refused(arguments(".", "run"), "report.html")
    refused([*RUN, "--out", "study"], "report.html")


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(InputError, match="would be overwritten"), saved.output(tmp_path).replacing() as staged:
        (staged / "report.html").write_text("new")
        (tmp_path / "report.html").write_text("mine")
    assert contents(tmp_path) == {"report.html": b"mine"}


def test_training_replaces_its_own_model_but_not_one_put_in_its_place(tmp_path):
    for name in ("shapes.onnx", "shapes.json"):
        shutil.copy(ROOT / "models" / name, tmp_path)
    card = json.loads((tmp_path / "shapes.json").read_text())
    export(torch.nn.Linear(2, 2), torch.zeros(2, 2), tmp_path / "shapes.onnx", card)
    shapes.output(tmp_path / "shapes.onnx").check()
    shutil.copy(ROOT / "models/glasses.onnx", tmp_path / "shapes.onnx")
    with pytest.raises(InputError, match="would be overwritten"):
        shapes.train(tmp_path)


def test_a_downloaded_run_uploads_again_but_not_with_another_trace(traces, tmp_path):
    zipped = packing.pack(visitors.create("a", traces[1].request), traces[1], lambda *_: "page")
    kept = visitors.folder(packing.unpack("a", {"run.zip": zipped}))
    np.testing.assert_array_equal(semcont.load(kept).maps["rise"], traces[1].maps["rise"])
    saved.save(traces[0], tmp_path / "other", None)
    with pytest.raises(InputError, match="does not belong"):
        packing.unpack("a", contents(tmp_path / "other") | {"run.json": (kept / "run.json").read_bytes()})
