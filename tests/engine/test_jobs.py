"""Visitors share one machine and one disk."""

import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import semcont
from semcont.core.request import Request
from semcont.engine import jobs
from semcont.engine.requests import request_of
from semcont.questions.study.plan import StudyRequest
from semcont.store import computing, removing, uploads, visitors
from semcont.store.computing import JOBS, RUNS
from semcont.store.record import CANCELLED

from dashboard import wait_until

REQUEST = request_of(Request, model="shapes", image="circle", variation="blur", steps=2, explainers=["gradcam"])


def gated(gate, *shares):
    """A step, and the others once the gate opens."""
    yield SimpleNamespace(share=0)
    gate.wait(60)
    yield from (SimpleNamespace(share=share) for share in shares)


def test_a_class_that_opens_one_example_computes_it_once(monkeypatch):
    started, gate, stream = [], threading.Event(), computing.stream

    def counted(*arguments):
        started.append(gate.wait(60))
        yield from stream(*arguments)

    monkeypatch.setattr(computing, "stream", counted)
    worker, runs = JOBS, [visitors.create(f"visitor {n}", REQUEST) for n in range(jobs.MAX_JOBS + 6)]
    for run in runs:
        RUNS.start(run)
    gate.set()
    wait_until(lambda: not any(map(worker.get, runs)))
    assert started == [True] and len(set(runs)) == len(runs)
    assert all(list(semcont.load(visitors.folder(run)).maps) == ["gradcam"] for run in runs)


def test_one_visitors_cancel_leaves_the_shared_work_to_the_other():
    worker, gate, saved = jobs.Jobs(), threading.Event(), {}
    for name in ("stays", "leaves"):
        worker.submit(name, gated(gate, 0.5, 1), lambda at, names: saved.update(dict.fromkeys(names, at.share)), "same")
    worker.cancel("leaves")
    gate.set()
    wait_until(lambda: not worker.get("stays"))
    assert saved["stays"] == 1 and saved["leaves"] < 1


def test_a_cancelled_run_can_be_resumed_to_its_end(monkeypatch):
    gate, stream = threading.Event(), computing.stream

    def held(*arguments):
        gate.wait(60)
        yield from stream(*arguments)

    monkeypatch.setattr(computing, "stream", held)
    worker, run = JOBS, visitors.create("visitor", REQUEST)
    RUNS.start(run)
    worker.cancel(run)
    gate.set()
    wait_until(lambda: not worker.get(run))
    assert CANCELLED in semcont.load(visitors.folder(run)).warnings
    RUNS.start(run)
    wait_until(lambda: not worker.get(run))
    trace = semcont.load(visitors.folder(run))
    assert list(trace.maps) == ["gradcam"] and CANCELLED not in trace.warnings


def test_a_frame_that_takes_long_holds_up_no_other_job():
    worker, gate, done = jobs.Jobs(), threading.Event(), []
    worker.submit("heavy", gated(gate, 1), lambda _, names: done.extend(names))
    wait_until(lambda: worker.get("heavy").progress)
    worker.submit("light", (SimpleNamespace(share=n / 20) for n in range(21)), lambda _, names: done.extend(names))
    wait_until(lambda: done)
    gate.set()
    wait_until(lambda: not worker.get("heavy"))
    assert done == ["light", "heavy"]


def test_a_new_job_does_not_stop_one_that_has_run_for_long():
    worker, gate = jobs.Jobs(), threading.Event()
    worker.submit("old", gated(gate, 1), lambda *_: None)
    worker.get("old").served = 3600
    worker.submit("new", gated(gate, 1), lambda *_: None)
    assert worker.get("new").served == pytest.approx(3600 - jobs.HEAD_START, abs=10)
    gate.set()
    wait_until(lambda: not worker.get("old") and not worker.get("new"))


def test_a_failed_job_gives_its_reason_and_can_be_tried_again(tmp_path):
    worker, run = JOBS, visitors.create("visitor", replace(REQUEST, labels=str(tmp_path / "labels.txt")))
    RUNS.start(run)
    wait_until(lambda: worker.get(run).error)
    assert "does not exist" in worker.get(run).error
    (tmp_path / "labels.txt").write_text("round\npointed")
    RUNS.start(run)
    wait_until(lambda: not worker.get(run))
    assert semcont.load(visitors.folder(run)).labels == ["round", "pointed"]


def test_an_upload_goes_with_the_last_run_that_uses_it(home):
    shared, own, unused = (uploads.keep("a", {name: b"x"})[0] for name in ("shared.png", "own.txt", "unused.png"))
    theirs = uploads.keep("b", {"shared.png": b"x"})[0]
    run = visitors.create("a", replace(REQUEST, input=shared, labels=own))
    study = visitors.create("a", request_of(StudyRequest, model="shapes", images=[shared]), "study")
    borrowed = visitors.create("b", replace(REQUEST, input=shared))

    def left():
        return [Path(path).exists() for path in (shared, own, unused, theirs)]

    visitors.delete("b", run)
    assert all(left()) and visitors.request(run)
    visitors.delete("a", run)
    assert left() == [True, False, True, True]
    visitors.delete("a", study, "study")
    assert left() == [True, False, True, True]
    visitors.delete("b", borrowed)
    assert left() == [False, False, True, True]
    visitors.create("a", REQUEST)
    removing.remove_all("a")
    assert [path for path in home.rglob("*") if path.is_file() and "cache" not in path.parts] == [Path(theirs)]


def test_a_run_goes_on_while_another_thread_imports_torch():
    code = """
import sys, types, semcont
from semcont.ui import explore, hosting
hosting.warm_up_scipy()
sys.modules["torch"] = types.ModuleType("torch")  # as it is for the first seconds of its import
settings = dict.fromkeys(("rise.masks", "lime.samples", "kernelshap.samples"), 40)
for given in ({"model": "shapes", "image": "circle"}, {"model": "keywords", "audio": "yes"}):
    trace = semcont.run(semcont.Experiment(**given, variation="noise", steps=3, settings=settings), device="cpu")
    assert semcont.score(trace).verdicts and not trace.failures, trace.failures
"""
    subprocess.run([sys.executable, "-c", code], check=True)
