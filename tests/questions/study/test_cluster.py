"""Studies on a real Dask scheduler and worker processes, all on loopback."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import distributed
import numpy as np
import onnx
import pytest
import torchvision
from PIL import Image
from safetensors.torch import save_file

from semcont.cli import main
from semcont.core.paths import ASSETS
from semcont.questions.study import cluster, saved
from semcont.questions.study.plan import Member

from dashboard import wait_until
from helpers import ROOT, small_cnn, to_onnx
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
            command = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            self.processes.append(subprocess.Popen(command, cwd=own, env=env, stdout=log, stderr=log))
        return self.processes[-1]

    def grow_to(self, count):
        for _ in range(count - len(self.client.nthreads())):
            self._start("worker", self.address, "--no-nanny", "--nthreads", "2", "--preload", self.home / "watch.py")
        self.client.wait_for_workers(count, timeout=90)

    def arrivals(self):
        return [path.read_text().count("MODEL ARRIVED") for path in sorted(self.home.glob("process*/log"))[1:]]


def running(home):
    made = Cluster(home)
    yield made
    made.client.close()
    for process in made.processes:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    yield from running(tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def doomed(tmp_path_factory):
    yield from running(tmp_path_factory.mktemp("doomed"))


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
    images = draw_images(files / "images", 6)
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
    assert len(saved.load(files / "dask").finished) == 12
    assert sorted(dask.arrivals() - before)[-2:] == [1, 1], "each worker gets the model once"
    left = dask.client.run(lambda dask_worker: [name for name in dask_worker.plugins if "semcont" in name])
    assert list(left.values()) == [[], []]


def test_a_torch_model_and_ready_made_series_travel_too(dask, files):
    save_file(torchvision.models.squeezenet1_1(num_classes=3).state_dict(), files / "weights.safetensors")
    frames = draw_images(files / "series" / "folder", 5)
    np.savez(files / "series" / "stack.npz", frames=[Image.open(path) for path in sorted(frames.iterdir())][::-1])
    command = f"study --model torchvision:squeezenet1_1 --series {files}/series --set model.size=48".split()
    command += [*CHEAP, "--set", f"model.weights={files}/weights.safetensors", "--set", "model.scale=imagenet"]
    dask.grow_to(2)
    assert main([*command, "--out", f"{files}/local"]) == 0
    assert main([*command, "--out", f"{files}/dask", "--scheduler", dask.address]) == 0
    assert_same(files / "local", files / "dask")
    assert len(saved.load(files / "dask").finished) == 2


def test_sentences_and_sounds_travel_too(dask, files):
    (files / "texts.txt").write_text("The plot was slow.\nA truly good film.\n")
    dask.grow_to(2)
    for number, given in enumerate(
        (
            f"--model {as_onnx(tiny_bert(files / 'bert'))} --texts {files}/texts.txt --variation typos",
            f"--model keywords --sounds {ASSETS}/sounds/yes.flac --variation gain",
        )
    ):
        command = f"study {given} --steps 5 --explainers occlusion --set occluder.places=4".split()
        assert main([*command, "--out", f"{files}/local{number}"]) == 0
        assert main([*command, "--out", f"{files}/dask{number}", "--scheduler", dask.address]) == 0
        assert_same(files / f"local{number}", files / f"dask{number}")
        assert not saved.load(files / f"dask{number}").failed


def test_the_results_survive_a_worker_killed_midway(dask, files):
    images, out = draw_images(files / "images", 20), files / "dask"
    dask.grow_to(2)
    pids = dask.client.run(os.getpid)
    with ThreadPoolExecutor() as pool:
        status = pool.submit(study, images, out, "--scheduler", dask.address)
        wait_until(lambda: finished_files(out))
        busy = next(worker for worker, tasks in dask.client.processing().items() if tasks)
        next(process for process in dask.processes if process.pid == pids[busy]).kill()
        assert len(finished_files(out)) < 20
        assert status.result() == 0
    assert study(images, files / "local") == 0
    assert_same(files / "local", out)


def test_only_the_series_that_kills_its_worker_is_blamed(tmp_path):
    """Dask's rule, without the wait for eight workers to start: a death counts against every task that one holds."""
    held = []

    class Client:
        status, register_plugin, unregister_worker_plugin = "running", Mock(), Mock()

        def nthreads(self):
            held.clear()
            return {"worker": 1}

        def submit(self, function, kit, member, parcel, key):
            held.append((member, future := Mock()))
            future.add_done_callback = lambda callback: callback(future)
            future.result.return_value = {"target": 0}
            if any(one.name == "killer" for one, _ in held):
                for _, other in held:
                    other.exception.return_value = distributed.KilledWorker(key, None, 3)
            return future

    members = [Member(name, name, "circle") for name in ("killer", "queued", "later")]
    events = [event for event in cluster.outcomes(Client(), None, members, tmp_path) if isinstance(event, tuple)]
    assert sorted((member.name, "error" in outcome) for member, outcome in events) == [
        ("killer", True),
        ("later", False),
        ("queued", False),
    ]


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


def test_a_lost_scheduler_ends_the_study_and_it_resumes_locally(tmp_path, doomed, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    images, out = draw_images(tmp_path / "images", 20), tmp_path / "out"
    doomed.grow_to(1)
    doomed.client.close()
    with ThreadPoolExecutor() as pool:
        status = pool.submit(study, images, out, "--scheduler", doomed.address)
        wait_until(lambda: finished_files(out))
        doomed.scheduler.kill()
        assert status.result() == 2
    assert "The scheduler was lost" in capsys.readouterr().err
    before = finished_files(out)
    assert study(images, out) == 0 and before.items() < finished_files(out).items()
