"""A shared server's limits: quotas, expiry, and models that run away."""

import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from streamlit import net_util
from streamlit.web.server import server_util

import semcont
from benchmarks import runaways
from semcont import InputError
from semcont.core.files import MB
from semcont.core.limits import VARIABLE, Limits, limits
from semcont.core.paths import MODELS
from semcont.core.request import Request
from semcont.engine.requests import request_of
from semcont.engine.sandbox import Sandboxed
from semcont.questions.choose.question import ChoiceRequest
from semcont.questions.study.plan import StudyRequest
from semcont.store import expiry, places, uploads, visitors
from semcont.store.computing import JOBS, RUNS
from semcont.ui import hosting
from semcont.ui.jobs import ANSWERS, STUDIES

from dashboard import wait_until
from helpers import UNIT

SMALL = request_of(Request, model="shapes", image="circle", variation="blur", steps=2, explainers=["gradcam"])


@pytest.fixture
def limit(monkeypatch):
    return lambda text: monkeypatch.setenv(VARIABLE, text)


@pytest.fixture
def unsettled(monkeypatch):
    """Undoes what `hosting.settle` does to this process."""
    monkeypatch.setattr(os, "environ", {name: value for name, value in os.environ.items() if name != VARIABLE})
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, getattr(net_util, name))


@pytest.mark.parametrize(
    ("address", "is_on"), [("127.0.0.1", False), ("::1", False), ("localhost", False), ("0.0.0.0", True), (None, True)]
)
def test_they_hold_unless_it_listens_on_loopback(address, is_on, unsettled):
    hosting.settle(address)
    assert (limits() is not None) == is_on


def test_they_are_read_as_people_type_them(limit):
    limit("Days=7, jobs=1; models=timm:*,microsoft/resnet-50")
    assert (limits().days, limits().jobs, limits().models) == (7, 1, "timm:*,microsoft/resnet-50")
    limit("weeks=1")
    with pytest.raises(InputError, match=r"Choose from: limits\.visitor_mb"):
        limits()


def test_a_page_of_another_origin_makes_the_server_contact_nothing(unsettled, monkeypatch):
    asked = []
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: asked.append(1))
    assert not server_util.is_url_from_allowed_origins("https://elsewhere.example") and len(asked) == 2
    hosting.settle("127.0.0.1")
    assert not server_util.is_url_from_allowed_origins("https://elsewhere.example") and len(asked) == 2


def test_a_quota_holds_for_each_and_for_all_and_deleting_makes_room(limit):
    limit("visitor_mb=3 total_mb=5")
    run = visitors.create("a", replace(SMALL, input=uploads.keep("a", {"one": bytes(2 * MB)})[0]))
    with pytest.raises(InputError, match=r"you keep 2.0 MB: 2.0 MB of uploads .* Delete 1.0 MB"):
        uploads.keep("a", {"two": bytes(2 * MB)})
    (kept,) = uploads.keep("b", {"one": bytes(2 * MB)})
    uploads.keep("b", {"one": Path(kept), "small": b"x"})  # a frame more does not count the others twice
    with pytest.raises(InputError, match="server is full"):
        uploads.keep("c", {"one": bytes(2 * MB)})
    visitors.delete("a", run)
    assert uploads.keep("c", {"one": bytes(2 * MB)})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": "timm:resnet50"}, "does not download timm:resnet50. Choose from timm:resnet18"),
        (
            {"modality": "text", "input": "a", "variation": "synonyms", "settings": {"synonyms.model": "a/b"}},
            "download hf:a/b",
        ),
        (
            {"explainers": ["rise"], "steps": 100, "settings": {"rise.masks": 100_000}},
            "allows 1,000,000. Choose a smaller",
        ),
    ],
)
def test_a_greedy_run_is_refused_before_it_starts(changes, words, limit):
    limit("on")
    with pytest.raises(InputError, match=words):
        RUNS.start(visitors.create("a", replace(SMALL, **changes)))


MANY = {"model": "shapes", "images": ["circle", "triangle"], "explainers": ["gradcam"], "steps": 5}
KINDS = [
    (RUNS, SMALL),
    (STUDIES, request_of(StudyRequest, **MANY | {"steps": 1}, variations=["blur"])),
    (ANSWERS, request_of(ChoiceRequest, **MANY, seconds=0.001)),
]
every_kind = pytest.mark.parametrize(("kind", "asked"), KINDS, ids=[kind.name for kind, _ in KINDS])


@every_kind
def test_every_limit_holds_for_every_kind_and_nothing_refused_is_stored(kind, asked, limit, monkeypatch):
    other = visitors.create("a", replace(SMALL, input=uploads.keep("a", {"big": bytes(2 * MB)})[0]))
    monkeypatch.setattr(JOBS, "is_under_way", other.__eq__)
    for text, request, words in (
        ("jobs=1", asked, "1 under way already"),
        ("visitor_mb=1", asked, "Each visitor may keep"),
        ("total_mb=1", asked, "server is full"),
        ("passes=10", asked, "this server allows 10"),
        ("on", replace(asked, model="timm:resnet50"), "does not download"),
    ):
        limit(text)
        with pytest.raises(InputError, match=words):
            kind.submit("a", request)
        assert set(visitors.runs("a", kind.name)) <= {other}
        name = visitors.create("a", request, kind.name)  # as if from before the limit
        for start in (kind.resume, kind.running):
            with pytest.raises(InputError, match=words):
                start("a", name)
        kind.delete("a", name)


@every_kind
def test_every_kind_goes_on_after_a_restart_even_beside_an_earlier_result(kind, asked, monkeypatch):
    name = kind.submit("a", asked)
    JOBS.wait_for([name])
    assert kind.running("a", name) is None and kind.load(kind.folder(name))
    with monkeypatch.context() as dying:
        dying.setattr(JOBS, "submit", lambda *_: None)
        kind.resume("a", name)
    assert not kind.is_over(name)
    kind.running("someone with the link", name)
    JOBS.wait_for([name])
    assert kind.is_over(name)
    kind.delete("someone with the link", name)
    assert kind.folder(name).exists()
    kind.delete("a", name)
    assert not kind.folder(name).exists()


def test_a_choice_stops_at_the_limit_on_passes_and_more_time_goes_on_from_there(limit):
    asked = request_of(ChoiceRequest, **MANY, seconds=3600)
    limit(f"passes={sum(ANSWERS.passes(asked)) + 1}")
    name = ANSWERS.submit("a", asked)
    JOBS.wait_for([name])
    first = ANSWERS.load(ANSWERS.folder(name))
    assert first.trials and not first.firm and "stopped early" in " ".join(first.notes)
    ANSWERS.resume("a", name)
    JOBS.wait_for([name])
    assert ANSWERS.load(ANSWERS.folder(name)).trials > first.trials


def test_a_ready_made_series_counts_with_all_its_frames(limit, tmp_path):
    limit("passes=100000")
    np.savez(tmp_path / "long.npz", frames=np.zeros((200, 8, 8)))
    for series, more in ((["a b"] * 200, {}), (tmp_path / "long.npz", {"series.start": 1})):
        asked = request_of(Request, model=len, series=series, explainers=["rise"], settings={"rise.masks": 1000} | more)
        with pytest.raises(InputError, match=r"about 2\d\d,\d\d\d times"):
            RUNS.admit("a", asked)


def test_a_removed_upload_makes_room_and_one_in_her_form_stays(limit):
    limit("visitor_mb=3")
    (removed,), (held,) = (uploads.keep("a", {name: name.encode() * MB}) for name in "xy")
    uploads.remember("a", "model", [held])
    uploads.keep("a", {"z": bytes(3 * MB // 2)})
    assert os.path.exists(held) and not os.path.exists(removed)


def test_only_what_nobody_opens_expires_and_never_at_an_upgrade(limit, home):
    limit("days=30")
    files = [uploads.keep("a", {name: b"x"})[0] for name in ("old", "opened", "busy", "unused")]
    old, opened, busy = (visitors.create("a", replace(SMALL, input=path)) for path in files[:3])

    def age(paths):
        for path in paths:
            os.utime(path, (time.time() - 31 * expiry.DAY,) * 2)

    age(home.rglob("*"))
    expiry.sweep(lambda name: False)
    assert len(visitors.runs("a")) == 3
    age([home / "limited-since"])
    expiry.opened(opened, "run")
    expiry.sweep(lambda name: name == busy)
    assert set(visitors.runs("a")) == {opened, busy} and not visitors.owns("a", old)
    assert [Path(path).exists() for path in files] == [False, True, True, False]


def test_an_uploaded_model_runs_apart_and_is_stopped_if_it_runs_away(limit):
    limit("job_mb=600 step_seconds=5")
    models = [runaways.endless(), runaways.hungry(2000), (MODELS / "shapes.onnx").read_bytes()]
    endless, hungry, honest = runs = [
        visitors.create("a", replace(SMALL, model=uploads.keep("a", {"m.onnx": one})[0]).adjusted(UNIT))
        for one in models
    ]
    for run in runs:
        RUNS.start(run)
    wait_until(lambda: JOBS.get(endless).error and JOBS.get(hungry).error and not JOBS.get(honest))
    assert "over the 5 s" in JOBS.get(endless).error and "600 MB of memory" in JOBS.get(hungry).error
    np.testing.assert_equal(semcont.load(places.folder(honest)).maps, semcont.run(SMALL).maps)


@pytest.mark.skipif(os.name == "nt", reason="there the launcher is real, and the test above has it")
@pytest.mark.parametrize(
    ("work", "words"), [("b'x' * 2**29, sum(range(10**12))", "300 MB of memory"), ("sum(range(10**12))", "the 3 s")]
)
def test_the_worker_behind_a_launcher_is_measured_and_stopped(work, words, tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    apart = Sandboxed(dict, Limits(job_mb=300, step_seconds=3))
    worker = psutil.Process(apart.ask(partial(eval, "__import__('os').getpid()", {})))
    with pytest.raises(InputError, match=words):
        apart.ask(partial(eval, work, {}))
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_worker_that_crashes_is_named_and_not_started_again():
    sandbox = Sandboxed(int, Limits())
    with pytest.raises(RuntimeError, match="division"):
        sandbox.ask(divmod, 0)
    for function in (os._exit, abs):
        with pytest.raises(InputError, match="it crashed"):
            sandbox.ask(function)


def test_a_busy_worker_ends_with_a_killed_server_whose_script_it_never_runs(tmp_path):
    (tmp_path / "server.py").write_text(
        "from functools import partial\n"
        "from semcont.core.limits import Limits\n"
        "from semcont.engine.sandbox import Sandboxed\n"
        "print('started', flush=True)\n"
        "work = 'print(__import__(\"os\").getpid(), flush=True)\\nwhile True: pass'\n"
        "Sandboxed(dict, Limits()).ask(partial(exec, work))\n"
    )
    with subprocess.Popen([sys.executable, tmp_path / "server.py"], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout.readline() == "started\n"
            worker = psutil.Process(int(server.stdout.readline()))
        finally:
            server.kill()
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
