"""Remove all my data: nothing of hers stays, wherever a link has taken it, and nothing else of his goes."""

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

import semcont
from semcont import InputError
from semcont.core.cache import OWNER, Cache, exports
from semcont.core.limits import VARIABLE
from semcont.core.paths import MODELS
from semcont.core.request import Request
from semcont.engine.progress import Progress
from semcont.engine.requests import request_of
from semcont.questions.study.plan import StudyRequest
from semcont.store import places, quotas, removing, uploads, visitors
from semcont.store.computing import JOBS, RUNS

from dashboard import wait_until
from helpers import ROOT
from studies import draw_images

QUICK = {"evidence.deletion": False, "evidence.bisection": False}
SMALL = request_of(
    Request, model="shapes", image="circle", variation="blur", steps=1, explainers=["gradcam"], settings=QUICK
)


@pytest.fixture
def photos(tmp_path):
    """Hers and his, uploaded."""
    files = sorted(draw_images(tmp_path / "photos", 2).iterdir())
    return [
        uploads.keep(who, {file.name: file.read_bytes()})[0] for who, file in zip(("her", "him"), files, strict=True)
    ]


def computed(visitor, **changes):
    run = visitors.create(visitor, replace(SMALL, **changes))
    RUNS.start(run)
    JOBS.wait_for([run])
    assert visitors.is_saved(run)
    return run


def holding(folder, content):
    return [path for path in folder.rglob("*") if path.is_file() and content in path.read_bytes()]


def heatmap(run):
    """As much as lies on one page of the cache's index."""
    return semcont.load(places.folder(run)).maps["gradcam"][0, 30].tobytes()


def page(name, visitor, **address):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.session_state.visitor = visitor
    app.query_params.update(address)
    return app.switch_page(name).run()


def test_her_heatmaps_and_weights_leave_the_disk_and_his_stay_cached(photos, home):
    hers, his = computed("her", input=photos[0]), computed("him", input=photos[1])
    her_map, his_map = heatmap(hers), heatmap(his)
    exports().put("model", [np.frombuffer(b"her weights" * 9999, np.uint8)])
    assert holding(home / "cache", her_map) and holding(home, b"her weights")
    visitors.delete("her", hers)  # some days before
    removing.remove_all("her")
    assert holding(home, her_map) == holding(home, b"her weights") == []
    assert holding(home / "cache", his_map) and Path(photos[1]).exists()


def test_her_pictures_go_from_all_that_others_made_of_them(photos, home):
    hers, his = map(Path, photos)
    content = hers.read_bytes()
    run = computed("him", input=str(hers), seed=1)
    its_map = heatmap(run)
    mixed = uploads.keep("him", {hers.name: hers, his.name: his})
    study = visitors.create("him", request_of(StudyRequest, model="shapes", images=mixed, variations=["blur"]), "study")
    (third_hand,) = uploads.keep("another", {hers.name: Path(mixed[0])})
    uploads.keep("her", {his.name: his})  # taking his over does not make it hers to remove
    own = visitors.create("him", replace(SMALL, input=str(his)))
    visitors.keep_draft("another", "run", replace(SMALL, input=third_hand))

    removing.remove_all("her")
    assert holding(home, content) == holding(home, its_map) == [] and quotas.used_by("her") == 0
    assert not (places.folder(run) / "trace.npz").exists() and Path(visitors.request(own).input).exists()
    with pytest.raises(InputError, match="someone who has since removed all their data"):
        visitors.request(run)
    assert "someone who has since removed" in page("pages/study.py", "him", study=study).error[0].value
    assert any(one.value.startswith("**A removed run**") for one in page("pages/runs.py", "him").markdown)
    visitors.delete("him", study, "study")
    assert visitors.runs("him", "study") == {}


def test_his_results_stay_if_only_the_model_was_hers(photos, monkeypatch, home):
    monkeypatch.setenv(VARIABLE, "on")  # so it runs in a process of its own
    (model,) = uploads.keep("her", {"net.onnx": (MODELS / "shapes.onnx").read_bytes()})
    run = computed("him", model=model, input=photos[1], settings=QUICK | {"model.scale": "unit"})
    removing.remove_all("her")
    assert not Path(model).exists() and holding(home / "cache", heatmap(run))


def test_what_a_job_writes_in_its_last_turn_goes_too(home):
    run, began, go_on = visitors.create("her", SMALL), threading.Event(), threading.Event()

    def steps():
        began.set()
        go_on.wait()
        assert OWNER.get() == run
        Cache().put("late", [np.ones(1)])
        yield Progress(0.5, "", None)

    JOBS.submit(run, steps(), lambda *_: None)
    began.wait()
    app = page("pages/runs.py", "her")
    next(button for button in app.button if button.label.startswith("Remove my runs")).click().run()
    assert visitors.runs("her") == {}
    go_on.set()
    JOBS.wait_for([run])
    assert JOBS.get(run) is None
    wait_until(lambda: Cache().get("late") is None)
