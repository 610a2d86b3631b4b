"""The page of her work, her quota, and what she brings from page to page."""

import io
import os
import re
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from semcont.core.errors import InputError
from semcont.core.files import MB
from semcont.core.limits import VARIABLE
from semcont.core.paths import ASSETS, MODELS
from semcont.questions.choose.question import ChoiceRequest
from semcont.store import bundles, quotas, uploads, visitors

from held_server import holding
from helpers import stating_its_scale
from studies import draw_images
from visitor import Visitor, file

WORK, CHOOSE = "pages/runs.py", "pages/choose.py"


def zipped(name, files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return file(name, packed.getvalue())


def test_runs_are_private_told_apart_named_and_compared(tmp_path):
    visitor = Visitor(context={"timezone": "Pacific/Kiritimati"})
    visitor.only_gradcam(20).run()
    first = visitor.download("Table (LaTeX)", tmp_path)
    visitor.set("Variation", "Blur").set("Class to explain", 0).run()
    assert visitor.download("Table (LaTeX)", tmp_path).name.startswith("blurring-the-triangle") and first.exists()

    other = Visitor(**visitor.address)
    assert "Blurring the triangle" in other.text
    assert "Nothing yet" in other.open(WORK).text
    assert "no run" in other.open(run="../../log").app.error[0].value

    visitor.open().press("Fade")  # which adds no run
    rows = visitor.open(WORK).app
    assert re.match(r"Run . finished . 0\.\d MB .* explains circle", visitor.app.caption[0].value.replace("\\", ""))
    assert rows.markdown[0].value.startswith("No explainer") and visitor.html.count("One of its frames") == 2
    shown = re.search(r"\d\d \w+ \d+, \d\d:\d\d", visitor.text)[0]
    there = datetime.now(ZoneInfo("Pacific/Kiritimati")).replace(tzinfo=None)
    assert abs(there - datetime.strptime(shown, "%d %b %Y, %H:%M")).total_seconds() < 900
    assert visitor.set("A name for this run", "*My* blur").app.checkbox[0].label == r"**\*My\* blur**"
    for box in visitor.app.checkbox:
        box.check()

    text = visitor.rerun().press("Compare").text
    assert "class (triangle in the first, circle in the second)" in text and "Second: *My* blur" in text
    assert re.search("(No explainer is|Grad-CAM can be) trusted in both", text)
    assert text.count("Frames more than 60 along") == 1  # each has its own window
    comparison = visitor.address
    assert "Two runs compared" in visitor.open(WORK, **comparison).text
    assert len(visitor.open(WORK).press("Delete for good").app.checkbox) == 1
    assert "The second run cannot be compared. It was deleted" in visitor.open(WORK, **comparison).text


def test_she_sees_what_fills_her_quota_frees_it_and_goes_on(tmp_path, monkeypatch):
    visitor = Visitor("pages/study.py").with_shapes(tmp_path).only_gradcam().without_evidence()
    with holding("1 of 6 series done"):
        visitor.press("Run the study").reach("1 of 6 series done").press("Cancel").finish()
    assert "An unfinished study, at 1 of 6 series" in visitor.text
    study = visitor.address["study"]
    (visitor.folder("study") / "large").write_bytes(os.urandom(3 * MB))
    assert "is not finished, so it cannot be" in visitor.open("pages/compare.py", kind="study", a=study, b=study).text

    monkeypatch.setenv(VARIABLE, "visitor_mb=2")
    visitor.open(CHOOSE).upload("Picture files", ASSETS / "cat.jpg")
    assert re.search(r"you keep 3\.\d MB: 3\.\d MB of studies and 0.1 MB of uploads. Delete 1\.\d MB", visitor.text)
    assert visitor.app.page_link[-1].proto.label == "Open your work"

    visitor.go_to(WORK).set("A name for this upload", "Six shapes").set("A name for this study", "First try")
    assert "over the 2 MB" in visitor.text and not visitor.app.checkbox
    assert re.search("First try.*not finished.*cancelled with 5 series to go.*Six shapes.*Used by 1", visitor.text)
    assert "Nothing yet" in visitor.press("Delete for good").text
    assert "Using cat.jpg" in visitor.go_to(CHOOSE).upload("Picture files", ASSETS / "cat.jpg").text


def test_a_file_that_she_removes_leaves_her_quota_even_when_that_is_full(monkeypatch):
    visitor = Visitor(CHOOSE).upload("Picture files", *(file(f"{name}.png", os.urandom(MB)) for name in "abc"))
    monkeypatch.setenv(VARIABLE, "visitor_mb=1.5")
    assert not visitor.press("Remove it").app.error and quotas.used_by(visitor.name) == 2 * MB
    assert "No result uses it yet" in visitor.go_to(WORK).text
    visitor.press("Delete for good")
    assert quotas.used_by(visitor.name) == 0 and "was deleted from the server" in visitor.go_to(CHOOSE).text


@pytest.mark.parametrize("limits", ["visitor_mb=1", "total_mb=1"])
def test_a_newcomer_is_not_told_to_delete_her_work(limits, monkeypatch):
    monkeypatch.setenv(VARIABLE, limits)
    with pytest.raises(InputError, match="on your own computer") as refusal:
        uploads.keep("new", {"a.png": bytes(2 * MB)})
    assert "Delete" not in str(refusal.value)


def test_a_model_and_a_zip_of_photos_are_brought_once(tmp_path):
    photos = {f"photos/{path.name}": path.read_bytes() for path in draw_images(tmp_path / "images", 6).iterdir()}
    visitor = Visitor(CHOOSE).upload("Model file", MODELS / "shapes.onnx")
    visitor.upload("Picture files", zipped("All.ZIP", photos | {"__MACOSX/._a.png": b"litter"})).press("0 to 1")
    paths = visitors.draft(visitor.name, "answer", ChoiceRequest).input
    assert list(map(uploads.called, paths)) == sorted(photos) and visitor.can("Choose an explainer")

    offer = "Use shapes.onnx and your 6 pictures"
    assert offer not in visitor.labels and offer not in Visitor("pages/study.py").labels
    for page, button in (("pages/explain.py", "Explain"), ("pages/study.py", "Run the study"), ("app.py", "Run")):
        visitor.go_to(page).press(offer)
        assert visitor.can(button) and visitor.field("Scale").value == "unit" and offer not in visitor.labels
    assert "shape0.png" in visitor.text and offer in visitor.press("Fade").set("Steps", 7).labels


def test_a_zip_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(bundles, "_MOST_UNPACKED", MB)
    visitor = Visitor(CHOOSE).upload("Picture files", zipped("a.zip", {"a.png": bytes(2 * MB)}))
    assert "'a.zip' unpacks to over 1 MB" in visitor.text
    assert "'b.zip' cannot be unpacked" in visitor.upload("Picture files", file("b.zip", b"no zip")).text


def test_a_gallery_is_compared_with_a_new_model(tmp_path):
    visitor = Visitor("pages/compare.py")
    assert "You have no finished result yet" in visitor.text
    visitor.go_to("pages/explain.py").set("Model", "glasses").set("Explainer", "gradcam")
    visitor.upload("Picture files", ASSETS / "portrait.jpg", ASSETS / "astronaut.jpg").press("Explain").finish()

    (new := tmp_path / "new.onnx").write_bytes((MODELS / "glasses.onnx").read_bytes())
    visitor.go_to("pages/compare.py").upload("Model file", stating_its_scale(new))
    visitor.press("Explain with both, and compare").finish()
    assert "What changed from glasses to new.onnx" in visitor.text and "alike on 2 pictures" in visitor.text
    assert visitor.download("Every input (CSV)", tmp_path).read_text().count(',"nothing",') == 2
