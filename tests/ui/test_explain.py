"""The Explain page, and the step to it from an answer."""

import json
import re
import shutil
import zipfile

import numpy as np
import pytest

import semcont
from semcont.core.limits import VARIABLE
from semcont.core.paths import ASSETS, MODELS
from semcont.questions.choose import saved
from semcont.questions.choose.question import ChoiceRequest
from semcont.store import bundles, computing, places, visitors
from semcont.verdict import holding as rule

from held_server import holding
from scans import slices
from studies import draw_images, rows
from visitor import Visitor, file

PAGE = "pages/explain.py"


@pytest.fixture
def folder(tmp_path):
    """Two circles and two triangles under the same names, of which one lies in the wrong folder."""
    drawn = sorted(draw_images(tmp_path / "drawn", 4).iterdir())
    circle, triangle, other_circle, other_triangle = (path.read_bytes() for path in drawn)
    named = {"circle/1.png": circle, "circle/2.png": other_circle, "triangle/1.png": triangle}
    named |= {"circle/*3* <b>.png": other_triangle, "notes.txt": b"no picture", ".DS_Store": b"litter"}
    contents = json.dumps([[f"mine/{name}", len(content)] for name, content in named.items()]).encode()
    return file(f"Part 1 of 1{bundles.SUFFIX}", b"".join([contents, b"\n", *named.values()]))


def filled(folder):
    return Visitor(PAGE).set("Model", "shapes").upload("Or a folder", folder)


def cards(visitor):
    return [label.removeprefix("Open ") for label in visitor.labels if label.startswith("Open ")]


def test_a_folder_gives_a_gallery_to_search_ask_about_and_take_away(home, folder, tmp_path):
    visitor = filled(folder).set("Explainer", "occlusion")
    assert "The upload is damaged" in visitor.upload("Or a folder", file(folder[0], folder[1][:-1])).text
    with holding("2 of 4 pictures done"):
        visitor.press("Explain").reach("2 of 4 pictures done")
        assert "It was stopped, with 2 still to do" in visitor.press("Cancel").finish().text
    assert "the model is wrong on 1 of 4" in visitor.press("Go on").finish().reload().text
    assert "Left out, as of another kind: 1 file." in visitor.text and "average for circle" in visitor.html
    gallery = {one.name: one for one in semcont.load(visitor.folder("gallery"))}
    assert cards(visitor.set("Sort by", "lowest")) == sorted(gallery, key=lambda name: gallery[name].score)
    assert sorted(cards(visitor.set("Class", "=circle"))) == ["mine/circle/1.png", "mine/circle/2.png"]
    assert not cards(visitor.set("Confidence", (0.0, 40.0)))
    visitor.set("Confidence", (40.0, 100.0)).set("Class", "all").set("Show", "mistakes")
    assert cards(visitor.reload()) == ["mine/circle/_3_ <b>.png"] and "<b>.png" not in visitor.html

    with zipfile.ZipFile(visitor.download("Everything (zip)", tmp_path)) as archive:
        archive.extractall(out := tmp_path / "out")
    assert [row["true_class"] for row in rows(out / "explanations.csv", input="mine/triangle/1.png")] == ["triangle"]
    assert "uploads" not in (out / "explanations.json").read_text() and (out / "figure.pdf").exists()
    np.testing.assert_array_equal(semcont.load(out)[0].map, next(iter(gallery.values())).map)

    stranger = Visitor(PAGE, **visitor.address).press("Open mine/circle/_3_ <b>.png")
    assert "A mistake: it is circle" in stranger.text
    assert "Occlusion for circle" in stranger.press("What speaks for \u201ccircle\u201d?").finish().reload().text
    (other,) = semcont.load(stranger.folder("question"))
    first = np.load(stranger.download("Raw map", tmp_path))
    assert other.target == 0 and np.corrcoef(first.ravel(), other.map.ravel())[0, 1] < -0.9
    stranger.press("Why \u201ctriangle\u201d and not \u201ccircle\u201d?").finish()
    assert (
        "Occlusion for triangle, not circle" in stranger.text and "Nothing yet" in stranger.go_to("pages/runs.py").text
    )

    assert "Occlusion on 5 pictures, with shapes" in visitor.go_to("pages/runs.py").text
    visitor.press("Delete for good")
    assert not [path for kind in ("galleries", "questions", "uploads/*") for path in home.glob(f"{kind}/*")]


def test_the_example_explains_at_once_and_its_runner_up_stands_in(home, tmp_path, monkeypatch):
    photos = [ASSETS / "portrait.jpg", ASSETS / "astronaut.jpg"]
    visitor = Visitor("pages/choose.py", answer="example")
    assert "Explain the pictures of this example" in visitor.labels
    with monkeypatch.context() as patch:
        patch.setattr("semcont.engine.holding.check", lambda *_: rule.Check(False, "It fails."))
        visitor.upload("Picture files", *photos).finish()
    visitor.open(PAGE, **visitor.address)
    assert "Grad-CAM on 2 pictures, with glasses" in visitor.text and "2 failed" in visitor.text
    (offer,) = (label for label in visitor.labels if label.endswith("on the 2 that failed"))
    assert offer not in Visitor(PAGE, **visitor.address).labels

    with monkeypatch.context() as patch:
        verdicts = iter([False, True, False, False])
        patch.setattr("semcont.engine.holding.check", lambda *_: rule.Check(next(verdicts), "So."))
        assert "stands in for Grad-CAM on 1" in visitor.press(offer).finish().text
    _, (second, method) = semcont.load(visitor.folder("gallery")).about.explainers.items()
    assert saved.load(ASSETS / "answer").explainers[second].settings.items() <= method.settings.items()
    visitor.press("Open astronaut.jpg").press("Show Grad-CAM, which failed").finish()
    assert re.search(f"{method.title} for .*Grad-CAM for ", visitor.text)

    computing.delete_all(visitor.name)
    assert not [path for kind in ("galleries", "questions", "uploads") for path in home.glob(f"{kind}/*")]


def test_an_answer_offers_its_inputs_to_its_owner_and_refuses_another_model():
    owner = Visitor(PAGE)
    name = visitors.create(owner.name, ChoiceRequest(model="glasses", modality="image", input=["face"]), "answer")
    home = shutil.copytree(ASSETS / "answer", places.folder(name, "answer"), dirs_exist_ok=True)
    record = json.loads((home / "answer.json").read_text())
    (home / "answer.json").write_text(json.dumps(record | {"request": record["request"] | {"model": "shapes"}}))
    assert not any("Explain the" in label for label in Visitor("pages/choose.py", answer=name).labels)
    owner.open("pages/choose.py", answer=name).press("Explain the pictures you chose with").finish()
    assert "no longer the model that the answer judged" in owner.open(PAGE, **owner.address).text

    (home / "answer.json").write_text(json.dumps(record | {"use": None, "leader": "occlusion"}))
    owner.open("pages/choose.py", answer=name).press("Explain all the same").open(PAGE)
    assert [owner.field(label).value for label in ("Model", "Explainer")] == ["glasses", "occlusion"]


def test_an_uploaded_model_is_held_to_the_limits(folder, monkeypatch):
    visitor = filled(folder).set("Model", "Upload an ONNX model")
    visitor.upload("Model file", MODELS / "shapes.onnx").press("0 to 1").set("Explainer", "occlusion")
    monkeypatch.setenv(VARIABLE, "passes=10")
    assert "this server allows 10" in visitor.rerun().text and not visitor.can("Explain")
    monkeypatch.setenv(VARIABLE, "on")
    monkeypatch.setattr("semcont.store.quotas.room_for", lambda folder: 1)
    assert "It was stopped, with 4 still to do" in visitor.rerun().press("Explain").finish().text


def test_scans_go_by_their_codes(tmp_path):
    scans = [file(f"Doe Jane/{path.name}", path.read_bytes()) for path in slices(tmp_path / "scans", 2).iterdir()]
    visitor = Visitor(PAGE).set("Model", "shapes").upload("Picture files", *scans).press("Explain").finish()
    assert "Which scan is which" in visitor.labels and all(name.startswith("scan:") for name in cards(visitor))
    visitor.press(f"Open {cards(visitor)[1]}").press("Occlusion").finish()
    assert "Occlusion for" in visitor.text and "Doe" not in visitor.text
    with zipfile.ZipFile(visitor.download("Everything (zip)", tmp_path)) as archive:
        assert not [name for name in archive.namelist() if re.search(b"Doe.Jane|IM000", archive.read(name))]
