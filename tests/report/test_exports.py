"""A user's words in the slide and the animation."""

import io
import warnings
from dataclasses import replace

import pytest
from PIL import Image

import semcont
from semcont.report import figures

WORDS = "猫 ねこ 고양이 قطة बिल्ली แมว $a_$"


@pytest.fixture
def trace():
    job = semcont.Experiment(model="shapes", image="circle", variation="blur", steps=2, explainers=["gradcam"])
    return semcont.run(job)


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")], ids=["png", "pdf"])
def test_a_slide_has_a_glyph_for_every_script(kind, start, trace):
    named = replace(trace, labels=[WORDS, "b"], maps={WORDS: trace.maps["gradcam"]})
    with warnings.catch_warnings(action="error", category=UserWarning):  # matplotlib warns of each box it draws
        made = figures.slide(named, semcont.score(named), kind, distance="msd", driver="theta", opacity=1, shared=True)
    assert made.startswith(start)


def test_an_animation_tells_two_characters_apart(trace):
    def first_frame(label):
        made = figures.animation(replace(trace, labels=[label, label]), opacity=1, shared=True)
        return Image.open(io.BytesIO(made)).convert("RGB").tobytes()

    assert first_frame("猫") != first_frame("犬")
