"""Studies and choices on a real Dask scheduler and worker processes, all on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import distributed
import numpy as np
import onnx
import pytest
import torchvision
from PIL import Image
from safetensors.torch import save_file
from sklearn.datasets import load_wine

import semcont
from semcont.cli import main
from semcont.core.paths import ASSETS
from semcont.engine import cluster
from semcont.engine.planning import plan
from semcont.engine.progress import to_the_end
from semcont.engine.scheduler import open_scheduler
from semcont.engine.trial import Trial
from semcont.modalities.signal.heartbeats import drawn
from semcont.questions.choose import saved as answers
from semcont.questions.choose.choosing import Choice
from semcont.questions.choose.question import question
from semcont.questions.study import saved

from dashboard import wait_until
from helpers import ROOT, frames, small_cnn, to_onnx
from studies import CHEAP, draw_images, finished_files, study
from texts import as_onnx, tiny_bert

# Stands in for a separate file system, and tells each time that a model arrives.
PRELOAD = """
import os, sys

def watch(event, args):
    if event == "open" and str(args[0]).startswith(os.environ["CLIENT_FILES"]):
        raise PermissionError("a worker has none of the client's files")

def dask_setup(worker):
    from semcont.models.choice import ModelChoice as ours

    def load(*args, real=ours.load, **more):
        print("MODEL ARRIVED", flush=True)
        return real(*args, **more)

    ours.load = load
    sys.addaudithook(watch)
"""
CIRCLE = semcont.Experiment(model="shapes", image="circle", variation="blur", explainers="gradcam")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, home):
        self.home, self.files, self.processes = home, home / "client", []
        (home / "watch.py").write_text(PRELOAD)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = distributed.Client(self.address, timeout=90, set_as_default=False)

    def _start(self, *words):
        own = self.home / f"process{len(self.processes)}"
        own.mkdir()
        with (own / "log").open("w") as log:
            env = os.environ | {"SEMCONT_HOME": str(own), "CLIENT_FILES": str(self.files), "PYTHONPATH": str(ROOT)}
            env["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"  # as docs/hosting.md advises
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=own, env=env, stdout=log, stderr=log))
        return self.processes[-1]

    def grow_to(self, count):
        for _ in range(count - len(self.client.nthreads())):
            self._start("worker", self.address, "--no-nanny", "--nthreads", "2", "--preload", self.home / "watch.py")
        self.client.wait_for_workers(count, timeout=90)

    def arrivals(self):
        return [path.read_text().count("MODEL ARRIVED") for path in sorted(self.home.glob("process*/log"))[1:]]

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def clusters():
    started = []
    yield started
    for one in started:
        one.close()


@pytest.fixture
def dask(clusters, tmp_path_factory):
    """All tests share one, until one kills its scheduler."""
    if not clusters or clusters[-1].scheduler.poll() is not None:
        clusters.append(Cluster(tmp_path_factory.mktemp("cluster")))
    return clusters[-1]


@pytest.fixture
def files(dask, request):
    (dask.files / request.node.name).mkdir(parents=True)
    return dask.files / request.node.name


def assert_same(first, second):
    for name in saved.TABLES:
        assert (first / name).read_bytes() == (second / name).read_bytes()
    assert saved.load(first).finished == saved.load(second).finished
    assert saved.load(first).failed == saved.load(second).failed


def test_two_workers_give_the_local_results(dask, files):
    images = draw_images(files / "images", 3)
    (images / "broken.png").write_bytes(b"no picture")
    model = to_onnx(small_cnn(), files / "net.onnx")
    onnx.save(onnx.load(model), model, save_as_external_data=True, location="net.data", size_threshold=0)
    (files / "labels.txt").write_text("a\nb\nc\nd")
    more = ["--labels", files / "labels.txt", "--target", "c", "--set", f"blend.image={images}/shape0.png"]
    more += ["--set", "model.scale=imagenet"]
    options = {"model": model, "variation": "blend,rotation"}
    dask.grow_to(2)
    before = np.array(dask.arrivals())
    assert study(images, files / "local", *more, **options) == 0
    assert study(images, files / "dask", *more, "--scheduler", dask.address, **options) == 0
    assert_same(files / "local", files / "dask")
    assert len(saved.load(files / "dask").finished) == 6
    assert sorted(dask.arrivals() - before)[-2:] == [1, 1], "each worker gets the model once"
    left = dask.client.run(lambda dask_worker: [name for name in dask_worker.plugins if "semcont" in name])
    assert list(left.values()) == [[], []]


def test_workers_give_the_local_maps_and_overlays(dask, files):
    images = draw_images(files / "images", 4)
    (images / "broken.png").write_bytes(b"no picture")
    command = f"explain --model shapes --explainers gradcam --images {images} --out".split()
    dask.grow_to(2)
    assert main([*command, f"{files}/local"]) == main([*command, f"{files}/dask", "--scheduler", dask.address]) == 0
    local, remote = (semcont.load(files / name) for name in ("local", "dask"))
    assert len(remote) == 4 and remote.left_out == local.left_out and list(remote.left_out) == ["broken.png"]
    assert [one.model_dump() for one in remote] == [one.model_dump() for one in local]
    assert remote[0].overlay.read_bytes() == local[0].overlay.read_bytes()


def without_times(answer):
    """All of an answer, with its witnesses, that does not speak of seconds."""
    text = json.dumps([answer.model_dump(), answer.exhibits.model_dump()])
    return re.sub(r'"(seconds\w*|passes)": [\w.+-]+|[\d.e-]+ s\b', "", text)


def test_a_choice_is_the_local_one_after_as_many_trials(dask, files):
    images = draw_images(files / "images", 6)
    Image.new("L", (64, 64), "white").save(images / "blank.png")  # it cannot be varied, which shows only in its turn
    command = f"choose --model shapes --images {images} --explainers gradcam,lime --seconds 3600".split()
    command += ["--variation", "rotation,zoom", "--steps", "5", "--set", "lime.samples=80"]
    command += ["--set", "evidence.bisection=false"]
    dask.grow_to(2)
    before = np.array(dask.arrivals())
    assert main([*command, "--out", f"{files}/local"]) == 0
    assert main([*command, "--out", f"{files}/dask", "--scheduler", dask.address]) == 0
    local = answers.load(files / "local")
    assert without_times(answers.load(files / "dask")) == without_times(local)
    assert local.series and any(one.attempts[1:] for one in local.explainers.values())
    assert sorted(dask.arrivals() - before)[-2:] == [1, 1], "both workers had trials"
    assert finished_files(files / "dask").keys() >= finished_files(files / "local").keys()

    asked, early = question(answers.to_repeat(local, files / "local")), local.model_copy(update={"trials": 2})
    here, there = (to_the_end(Choice(asked, scheduler=one, repeat=early).steps()) for one in (None, dask.address))
    assert there.trials == 2 and without_times(there) == without_times(here)


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_scheduler_runs_any_work_on_the_model_and_an_error_fails_one_trial(is_remote, dask):
    def classes_over(divisor):
        def evaluate(request, model, cache):
            yield 0.5
            return {"input": request.input, "value": model.classes / divisor}

        return evaluate

    dask.grow_to(2)
    outcomes = {}
    with open_scheduler(plan(CIRCLE), dask.address if is_remote else None, "cpu", cache=False) as scheduler:
        for divisor in (0, 4):
            scheduler.submit(str(divisor), Trial(CIRCLE, classes_over(divisor)))
        while scheduler.pending:
            outcomes |= scheduler.poll()
    assert outcomes["4"] == {"input": "circle", "value": 0.5} and "division by zero" in outcomes["0"]["error"]


def test_the_results_survive_a_worker_killed_midway(dask, files):
    images, out = draw_images(files / "images", 7), files / "dask"
    dask.grow_to(2)
    pids = dask.client.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        status = pool.submit(study, images, out, "--scheduler", dask.address)
        wait_until(lambda: finished_files(out))
        busy = next(worker for worker, tasks in dask.client.processing().items() if tasks)
        next(process for process in dask.processes if process.pid == pids[busy]).kill()
        assert len(finished_files(out)) < 7
        assert status.result() == 0
    assert study(images, files / "local") == 0
    assert_same(files / "local", out)


# One worker is left, and is enough from here on: each would have to import torch.


def test_a_torch_model_and_ready_made_series_travel_too(dask, files):
    save_file(torchvision.models.squeezenet1_1(num_classes=3).state_dict(), files / "weights.safetensors")
    folder = draw_images(files / "series" / "folder", 5)
    np.savez(files / "series" / "stack.npz", frames=[Image.open(path) for path in sorted(folder.iterdir())][::-1])
    command = f"study --model torchvision:squeezenet1_1 --series {files}/series --set model.size=48".split()
    command += [*CHEAP, "--set", f"model.weights={files}/weights.safetensors", "--set", "model.scale=imagenet"]
    dask.grow_to(1)
    assert main([*command, "--out", f"{files}/local"]) == 0
    assert main([*command, "--out", f"{files}/dask", "--scheduler", dask.address]) == 0
    assert_same(files / "local", files / "dask")
    assert len(saved.load(files / "dask").finished) == 2


def test_the_other_modalities_travel_too(dask, files):
    (files / "texts.txt").write_text("The plot was slow.\nA truly good film.\n")
    load_wine(as_frame=True).data[::70].to_csv(files / "wines.csv")
    np.save(files / "beats.npy", drawn(2, 0)[0])
    dask.grow_to(1)
    for number, (given, end) in enumerate(
        (
            (f"--model {as_onnx(tiny_bert(files / 'bert'))} --texts {files}/texts.txt --variation typos", 5),
            (f"--model keywords --sounds {ASSETS}/sounds/yes.flac --variation gain", -12),
            (f"--model wine --table {files}/wines.csv --set blend.row=1 --variation blend", 0.9),
            (f"--model heart --signals {files}/beats.npy --variation blend", 0.9),
        )
    ):
        command = f"study {given} --steps 5 --explainers occlusion --set occluder.places=4".split()
        assert main([*command, "--out", f"{files}/local{number}"]) == 0
        assert main([*command, "--out", f"{files}/dask{number}", "--scheduler", dask.address]) == 0
        assert_same(files / f"local{number}", files / f"dask{number}")
        assert not saved.load(files / f"dask{number}").failed
        # With its end set, a variation gives one series for each input.
        command = ["choose", *command[1:], "--set", f"{given.split()[-1]}.end={end}", "--seconds", "3600"]
        assert main([*command, "--out", f"{files}/answer{number}", "--scheduler", dask.address]) == 0
        found = answers.load(files / f"answer{number}").explainers["occlusion"]
        assert found.tests["repeatable"][1] + found.tests["faithful"][1] > 0, found.reason


def test_a_choice_among_python_objects_and_its_time_limit(dask):
    def brightness(predict, frame, target):
        return frame.mean(axis=-1)

    asked = {
        "model": small_cnn(),
        "images": frames(3),
        "settings": {"choose.check": False, "evidence.bisection": False},
    }
    asked |= {"explainers": [brightness], "seconds": 3600}
    dask.grow_to(1)
    there, here = semcont.choose(**asked, scheduler=dask.address), semcont.choose(**asked)
    assert without_times(there) == without_times(here) and there.explainers["brightness"].trusted is False

    def slow(predict, frame, target):
        if distributed.Worker._instances:
            time.sleep(0.5)
        return frame.mean(axis=-1)

    late = semcont.choose(**asked | {"explainers": [slow], "seconds": 1}, scheduler=dask.address)
    assert (late.trials, late.firm) == (0, False) and late.seconds < 5


def test_only_the_trial_that_kills_its_worker_is_blamed():
    """Dask's rule, without the wait for eight workers to start: a death counts against every task that one holds."""
    held = []

    class Client:
        status, register_plugin = "running", Mock()

        def nthreads(self):
            held.clear()
            return {"worker": 1}

        def submit(self, function, plugin, trial, source, key):
            held.append((trial.evaluate, future := Mock()))
            future.add_done_callback = lambda callback: callback(future)
            future.result.return_value = {"target": 0}
            if any(one == "killer" for one, _ in held):
                for _, other in held:
                    other.exception.return_value = distributed.KilledWorker(key, None, 3)
            return future

    scheduler, outcomes = cluster.DaskScheduler(Client(), plan(CIRCLE), "cpu", False, "plugin"), {}
    for name in ("killer", "queued", "later"):
        scheduler.submit(name, Trial(CIRCLE, name))
    while scheduler.pending:
        outcomes |= scheduler.poll()
    assert "workers died" in outcomes.pop("killer")["error"]
    assert outcomes == {"queued": {"target": 0}, "later": {"target": 0}}


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, capsys, monkeypatch, listens):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert study(draw_images(tmp_path / "images", 1), tmp_path / "out", "--scheduler", address) == 2
    said = capsys.readouterr().err
    assert f"No Dask scheduler answers at {address}" in said and "Traceback" not in said


def test_a_lost_scheduler_ends_the_study_and_it_resumes_locally(tmp_path, dask, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    images, out = draw_images(tmp_path / "images", 6), tmp_path / "out"
    dask.grow_to(1)
    dask.client.close()
    with ThreadPoolExecutor() as pool:
        status = pool.submit(study, images, out, "--scheduler", dask.address)
        wait_until(lambda: finished_files(out))
        dask.scheduler.kill()
        dask.scheduler.wait()
        assert status.result() == 2
    assert "The scheduler was lost" in capsys.readouterr().err
    before = finished_files(out)
    assert study(images, out) == 0 and before.items() < finished_files(out).items()
