"""What a visitor has given to a form is not lost."""

import io
from pathlib import Path

import numpy as np
import soundfile
from streamlit.testing.v1 import AppTest

from semcont.core.paths import ASSETS, MODELS
from semcont.modalities.text.form import SENTENCES
from semcont.ui.examples import examples


def opened(page):
    return AppTest.from_function(page, default_timeout=300).run()


def labelled(elements, label):
    return next(one for one in elements if one.label == label)


def upload(app, label, *files):
    labelled(app.file_uploader, label).set_value([(*file, "application/octet-stream") for file in files]).run()
    assert not app.exception


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception


def captions(app):
    return " ".join(one.value for one in app.caption).replace("\\", "")


def tray_page():
    import streamlit as st

    from semcont.ui.uploading import Tray

    st.session_state.setdefault("tray", Tray("photos", None, None)).show("Photos", many=True)


def choose_page():
    from semcont.ui import choose

    choose.show()


def explore_page():
    from semcont.ui import explore

    explore.show()


def test_files_of_one_name_are_all_kept_and_the_same_file_only_once():
    app = opened(tray_page)
    upload(app, "Photos", ("IMG_1.jpg", b"cat"), ("scan.nii.gz", b"knee"), ("scan.nii.gz", b"hip"))
    upload(app, "Photos", ("IMG_1.jpg", b"dog"), ("img_1.JPG", b"hen"), ("scan.nii.gz", b"hip"), ("IMG_1.jpg", b"cat"))
    assert {Path(path).name: Path(path).read_bytes() for path in app.session_state.tray.paths} == {
        "IMG_1.jpg": b"cat",
        "IMG_1 (2).jpg": b"dog",
        "img_1 (3).JPG": b"hen",
        "scan.nii.gz": b"knee",
        "scan (2).nii.gz": b"hip",
    }
    assert "got a number: IMG_1 (2).jpg, img_1 (3).JPG" in captions(app)


def test_a_look_at_the_finished_example_leaves_her_question():
    choose = opened(choose_page)
    upload(choose, "Model file", ("mine.onnx", (MODELS / "shapes.onnx").read_bytes()))
    upload(choose, "Picture files", ("cat.jpg", (ASSETS / "cat.jpg").read_bytes()))
    press(choose, "See a finished example")
    press(choose, "New question")
    assert "Using mine.onnx" in captions(choose) and "Using cat.jpg" in captions(choose)


def test_a_second_config_takes_the_place_of_the_first(home):
    choose = opened(choose_page)
    upload(choose, "Model file", ("mine.onnx", b"model"), ("config.json", b"{}"))
    upload(choose, "Model file", ("config.json", b"{ }"))
    assert "Using mine.onnx and 1 more" in captions(choose)
    assert b"{ }" in [path.read_bytes() for path in home.rglob("config.json")]


def test_a_sound_that_the_model_cannot_take_leaves_the_others():
    soundfile.write(long := io.BytesIO(), np.sin(np.arange(24000)), 8000, format="WAV")
    choose = opened(choose_page)
    labelled(choose.segmented_control, "Input").set_value("audio").run()
    labelled(choose.selectbox, "Sounds").set_value("Upload sounds").run()
    upload(choose, "Sound files", ("a.wav", long.getvalue()), ("yes.flac", (ASSETS / "sounds/yes.flac").read_bytes()))
    labelled(choose.number_input, "Seconds to use").set_value(3.0).run()
    assert "will be left out" in choose.warning[0].value and "a.wav" in choose.warning[0].value.replace("\\", "")
    assert not labelled(choose.button, "Choose an explainer").disabled


def test_a_typed_sentence_outlasts_an_example(monkeypatch):
    monkeypatch.setattr("semcont.ui.form.load", lambda draft, first_series: None)  # it would download the model
    app = AppTest.from_function(explore_page, default_timeout=300)
    app.session_state.wanted = examples()["Typos"]
    labelled(app.run().text_area, "Sentence").set_value("My own words.")
    press(app, "Typos")  # in one rerun, as when this click is what ends her typing
    assert labelled(app.text_area, "Sentence").value == SENTENCES[0]
    press(app, "Bring back what I typed")
    assert labelled(app.text_area, "Sentence").value == "My own words."
