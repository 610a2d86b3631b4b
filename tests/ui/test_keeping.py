"""What a visitor has given to a form is not lost."""

import io
from pathlib import Path

import numpy as np
import soundfile

from semcont.core.paths import ASSETS, MODELS
from semcont.modalities.text.form import SENTENCES
from semcont.questions.choose.question import ChoiceRequest
from semcont.store import visitors

from visitor import Visitor, file


def test_files_of_one_name_are_all_kept_and_the_same_file_only_once():
    visitor = Visitor("pages/choose.py")
    first = [("IMG_1.jpg", b"cat"), ("scan.nii.gz", b"knee"), ("scan.nii.gz", b"hip")]
    second = [("IMG_1.jpg", b"dog"), ("img_1.JPG", b"hen"), ("scan.nii.gz", b"hip"), ("IMG_1.jpg", b"cat")]
    for batch in (first, second):
        visitor.upload("Picture files", *(file(*one) for one in batch))
    paths = visitors.draft(visitor.name, "answer", ChoiceRequest).input
    assert {Path(path).name: Path(path).read_bytes() for path in paths} == {
        "IMG_1.jpg": b"cat",
        "IMG_1 (2).jpg": b"dog",
        "img_1 (3).JPG": b"hen",
        "scan.nii.gz": b"knee",
        "scan (2).nii.gz": b"hip",
    }
    assert "got a number: IMG_1 (2).jpg, img_1 (3).JPG" in visitor.text


def test_a_look_at_the_finished_example_leaves_her_question():
    visitor = Visitor("pages/choose.py").upload("Model file", MODELS / "shapes.onnx")
    visitor.upload("Picture files", ASSETS / "cat.jpg").press("See a finished example").press("New question")
    assert "Using shapes.onnx" in visitor.text and "Using cat.jpg" in visitor.text


def test_a_second_config_takes_the_place_of_the_first(home):
    visitor = Visitor("pages/choose.py").upload("Model file", file("mine.onnx", b"model"), file("config.json", b"{}"))
    assert "Using mine.onnx and 1 more" in visitor.upload("Model file", file("config.json", b"{ }")).text
    assert b"{ }" in [path.read_bytes() for path in home.rglob("config.json")]


def test_a_sound_that_the_model_cannot_take_leaves_the_others():
    soundfile.write(long := io.BytesIO(), np.sin(np.arange(24000)), 8000, format="WAV")
    visitor = Visitor("pages/choose.py").set("Input", "audio").set("Sounds", "Upload sounds")
    visitor.upload("Sound files", file("a.wav", long.getvalue()), ASSETS / "sounds/yes.flac").set("Seconds to use", 3.0)
    assert "'a.wav' will be left out" in visitor.text and visitor.can("Choose an explainer")


def test_a_typed_sentence_outlasts_an_example(visitor, monkeypatch):
    monkeypatch.setattr("semcont.ui.form.load", lambda draft, first_series: None)  # it would download the model
    visitor.press("Typos").field("Sentence").set_value("My own words.")
    visitor.press("Typos")  # in one rerun, as when this click is what ends her typing
    assert visitor.field("Sentence").value == SENTENCES[0]
    assert visitor.press("Bring back what I typed").field("Sentence").value == "My own words."
