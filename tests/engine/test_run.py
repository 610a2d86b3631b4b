"""Running, caching and choosing the class."""

import io

import diskcache
import numpy as np
import pytest

import semcont
from semcont import InputError
from semcont.core.cache import Cache
from semcont.core.request import Request
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls, MapRequest
from semcont.engine.planning import plan
from semcont.engine.requests import request_of
from semcont.explainers import Lime, Rise

from helpers import QUICK, Wrapped, of_unit_pixels, scene, small_cnn, to_onnx


def run(settings=None, **changes):
    fields = {"model": "shapes", "image": "circle", "variation": "transition", "steps": 4} | changes
    return semcont.run(semcont.Experiment(**fields, settings=QUICK | (settings or {})))


def test_the_class_is_the_destination_or_the_references():
    assert run().target == 1
    assert run(variation="contrast").target == 0
    assert run(target=" Circle").target == run(target="0").target == run(target=np.int64(0)).target == 0
    assert run(labels=["a", "b"]).target == 1
    assert run({"blend.image": "triangle"}, variation="blend").target == 1


def test_each_frames_own_prediction_can_be_explained():
    own = run({"explain.target": "predicted"}).maps["gradcam"]
    np.testing.assert_array_equal(own[0], run(target=0).maps["gradcam"][0])
    np.testing.assert_array_equal(own[-1], run(target=1).maps["gradcam"][-1])


def test_a_series_that_does_not_arrive_is_flagged():
    assert "circle at both ends" in " ".join(run({"transition.end": 0.2}).warnings)


def test_one_explainer_failing_leaves_the_others(monkeypatch):
    monkeypatch.setattr(Lime, "kernel", lambda *_: 1 / 0)
    trace = run()
    assert list(trace.maps) == ["rise", "kernelshap", "gradcam"]
    assert trace.failures == {"lime": "LIME failed: division by zero."}
    assert semcont.score(trace).correlation("gradcam").value > 0


def test_a_series_that_changes_nothing_is_undefined():
    assert {row.value for row in semcont.score(run(variation="rotation")).correlations} == {None}


def test_doubling_the_steps_computes_only_the_new_frames(monkeypatch):
    only_maps = {"evidence.bisection": False, "evidence.deletion": False}
    run(only_maps, explainers=["rise"])
    calls = []
    scores = Rise.from_odds
    monkeypatch.setattr(Rise, "from_odds", lambda *args: calls.append(1) or scores(*args))
    run(only_maps, explainers=["rise"], steps=8)
    assert len(calls) == 4


def test_a_repeated_run_takes_the_models_answers_from_the_cache(monkeypatch):
    job = semcont.Experiment(model="shapes", image="circle", variation="blur", steps=1, explainers=["gradcam"])
    first = semcont.run(job)
    monkeypatch.setattr("semcont.engine.judging._under", lambda *_: 1 / 0)
    np.testing.assert_array_equal(semcont.run(job).findings["gradcam"].marks, first.findings["gradcam"].marks)


def test_the_cache_is_keyed_on_content(tmp_path):
    path = tmp_path / "model.onnx"
    net = small_cnn()
    base = {"image": scene(32, 32), "variation": "blur", "steps": 1, "explainers": ["rise"], "target": 0}
    maps = []
    for seed in (0, 1):  # another model under the same name
        maps.append(run(model=to_onnx(small_cnn(seed=seed), path), **base).maps["rise"])
    for factor in (2, 3):  # the same weights in other code
        maps.append(
            run(model=of_unit_pixels(Wrapped(net, after=lambda y, factor=factor: y * factor)), **base).maps["rise"]
        )
    for settings in (
        {"model.scale": "symmetric"},
        {"model.bgr": True},
        {"rise.keep": 0.3},
        {"explain.samples": "fresh"},
    ):
        maps.append(run(settings, model=path, **base).maps["rise"])
    for change in ({"seed": 1}, {"target": 1}, {"image": scene(32, 32)[::-1]}):
        maps.append(run(model=path, **base | change).maps["rise"])
    assert len({one.tobytes() for one in maps}) == len(maps)


def test_a_damaged_or_unwritable_cache_costs_only_time(home, monkeypatch, tmp_path):
    expected = run().maps["lime"]
    for index, entry in enumerate((home / "cache").rglob("*.val")):
        content = entry.read_bytes()
        entry.write_bytes(content[:500] if index % 2 else content[:5000] + b"12345678" + content[5008:])
    np.testing.assert_array_equal(run().maps["lime"], expected)
    assert index > 1
    (tmp_path / "file").touch()
    monkeypatch.setenv("SEMCONT_HOME", str(tmp_path / "file"))
    np.testing.assert_array_equal(run().maps["lime"], expected)


def test_a_cache_with_a_damaged_index_starts_afresh(tmp_path):
    (tmp_path / "cache.db").write_bytes(b"no database" * 100)
    for _ in range(2):
        Cache(tmp_path).put("key", [np.ones(3)])
    assert Cache(tmp_path).get("key")[0].sum() == 3


def test_the_cache_stays_within_its_limit(tmp_path):
    cache = Cache(tmp_path / "maps", limit=1_000_000)
    for index in range(60):
        cache.put(str(index), [np.full(10_000, float(index))])
    assert 100_000 < sum(entry.stat().st_size for entry in cache.folder.rglob("*.val")) <= 1_000_000
    assert cache.get("0") is None and cache.get("59")[0][0] == 59


def test_a_second_class_leaves_the_first_ones_entry_alone(tmp_path):
    planned = plan(request_of(Request, model="shapes", image="circle", variation="contrast"))
    explain = CachedCalls(planned.load_model(), planned.modality, False, Cache(tmp_path)).explaining(Rise(masks=40))
    frame = np.random.default_rng(0).random((64, 64, 1), np.float32)
    (alone,) = explain(MapRequest(frame, (Target(0),), 1))
    before = set(tmp_path.rglob("*.val"))
    first, _ = explain(MapRequest(frame, (Target(0), Target(1)), 1))
    assert before and before < set(tmp_path.rglob("*.val"))
    np.testing.assert_allclose(first.map, alone.map, rtol=1e-6)


def test_the_cache_unpickles_nothing(tmp_path):
    file = io.BytesIO()
    np.savez(file, np.ones(3))
    with diskcache.Cache(tmp_path) as other:
        other["plain"], other["pickled"] = file.getvalue(), bytearray(file.getvalue())
    assert Cache(tmp_path).get("plain")[0].sum() == 3
    assert Cache(tmp_path).get("pickled") is None


def test_the_paper_preset_yields_to_settings():
    saved = run({"lime.samples": 50}, preset="paper", steps=1).request.settings
    assert (saved["rise.estimator"], saved["lime.top"], saved["lime.samples"]) == ("plain", 10, 50)


def test_a_setting_without_effect_is_pointed_out():
    assert "rotation.end has no effect" in " ".join(run({"rotation.end": 10}).warnings)


@pytest.mark.parametrize("change", [{"model": 3}, {"steps": 2.5}, {"image": object()}, {"labels": ["a", "b", "c"]}])
def test_mistakes_in_python_are_input_errors(change):
    with pytest.raises(InputError):
        run(**change)
