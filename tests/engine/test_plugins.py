"""Plug-ins that are broken, or that change."""

import importlib
import sys

import numpy as np
import pytest

import semcont
from semcont.cli import main
from semcont.engine.catalogue import known_explainers

from helpers import forget_plugins

EXPLAINER = """
class Mine(semcont.Explainer):
    name = "mine"
    def explain(self, predict, frame, target, seed):
        return frame[..., 0] * {}
"""
VARIATION = """
class Mine(semcont.Variation):
    name = "mine"
    def vary(self, image, theta):
        return {}
"""
JOB = {"model": "shapes", "image": "circle", "variation": "blur", "steps": 2, "explainers": "gradcam"}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def remove():
        sys.modules.pop("mine", None)
        forget_plugins()

    def install(group, source, name="mine"):
        remove()
        (tmp_path / "mine-1.0.dist-info").mkdir(exist_ok=True)
        (tmp_path / "mine-1.0.dist-info/METADATA").write_text("Name: mine\nVersion: 1.0\n")
        (tmp_path / "mine-1.0.dist-info/entry_points.txt").write_text(f"[semcont.{group}]\n{name} = mine:Mine\n")
        (tmp_path / "mine.py").write_text(f"import semcont\n{source}")
        importlib.invalidate_caches()

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield install
    remove()


@pytest.mark.parametrize(
    ("source", "name", "reason"),
    [
        ("import nowhere", "mine", "No module named 'nowhere'"),
        ("def Mine(): pass", "mine", "no subclass of semcont.Explainer"),
        (EXPLAINER.format(1), "other", "must have one name"),
        (EXPLAINER.format(1).replace("mine", "rise"), "rise", "name is taken"),
        (EXPLAINER.format(1) + "    size: int", "mine", "Field required"),
    ],
)
def test_a_broken_plug_in_gives_its_reason_and_stops_nothing(install, source, name, reason, capsys):
    before = known_explainers()
    install("explainers", source, name)
    assert before == known_explainers() and main(["list"]) == 0
    assert reason in capsys.readouterr().out
    if name != "rise":
        with pytest.raises(semcont.InputError, match=reason):
            semcont.Experiment(**JOB | {"explainers": name})


def test_an_edited_explainer_is_not_answered_from_the_cache(install):
    for factor in (1, 2):
        install("explainers", EXPLAINER.format(factor))
        trace = semcont.run(semcont.Experiment(**JOB | {"explainers": "mine"}))
        np.testing.assert_allclose(trace.maps["mine"], factor * trace.frames[..., 0])


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("image * 255", "values in 0..1"),
        ("image[1:]", "of shape"),
        ("image * float('nan')", "values in 0..1"),
        ("1 - image", "at theta 0"),
        ("1 / 0", "division by zero"),
    ],
)
def test_a_variation_that_breaks_its_contract_is_refused(install, result, message):
    install("variations", VARIATION.format(result))
    with pytest.raises(semcont.InputError, match=message):
        semcont.run(semcont.Experiment(**JOB | {"variation": "mine"}))
