"""An export is the view, with its caveats, and with a user's words as she wrote them."""

import io
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.image import AxesImage
from matplotlib.table import Table
from matplotlib.text import Text
from PIL import Image

import semcont
from semcont.report import figures, page
from semcont.report.exported import exported
from semcont.report.view import View

from helpers import text_of

WORDS = "猫 ねこ 고양이 قطة बिल्ली แมว $a_$"


@pytest.fixture
def trace():
    job = semcont.Experiment(model="shapes", image="circle", variation="blur", steps=2, explainers=["gradcam"])
    return semcont.run(job)


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")], ids=["png", "pdf"])
def test_a_slide_has_a_glyph_for_every_script(kind, start, trace):
    named = replace(trace, labels=[WORDS, "b"], maps={WORDS: trace.maps["gradcam"]})
    with warnings.catch_warnings(action="error", category=UserWarning):  # matplotlib warns of each box it draws
        made = figures.slide(named, semcont.score(named), kind, View(opacity=1, shared=True))
    assert made.startswith(start)


def test_an_animation_tells_two_characters_apart(trace):
    def first_frame(label):
        made = figures.animation(replace(trace, labels=[label, label]), View(opacity=1, shared=True))
        return Image.open(io.BytesIO(made)).convert("RGB").tobytes()

    assert first_frame("猫") != first_frame("犬")


@pytest.fixture(scope="module")
def turning():
    job = semcont.Experiment(model="shapes", image="triangle", variation="rotation", steps=6, explainers=["gradcam"])
    return replace(semcont.run(job, cache=False), warnings=["Mind the 5% gap."])


def test_each_export_has_the_distance_the_controls_and_the_cautions(turning):
    view = View(distance="ssim", normalisation="raw", shared=True)
    scores = semcont.score(turning, normalisation="raw")
    slide = figures.drawn_slide(turning, scores, view)
    texts = [*slide.findobj(Text), *(cell.get_text() for cell in slide.findobj(Table)[0].get_celld().values())]
    latex = exported(turning, scores, view)["table.tex"]().decode().rpartition("% semcont:")[0]
    assert not re.search(r"(?<!\\)%", latex)  # which would hide the rest of its line
    html = text_of(page.report(turning, scores, view=view))
    for export in (" ".join(text.get_text() for text in texts), latex.replace("\\%", "%"), html):
        for words in ("SSIM", "Edges", "are controls", "compared raw", "Mind the 5% gap", "not scored"):
            assert words in " ".join(export.split())
    assert "Colours span the whole series" in html and "Each map has its own" not in html


def test_the_slide_is_aligned_if_the_view_is(turning):
    def third_input(view):
        images = figures.drawn_slide(turning, semcont.score(turning), view).findobj(AxesImage)
        return np.abs(images[2].get_array().astype(float) - images[0].get_array())[16:-16, 16:-16].mean()

    assert third_input(View(align=True)) < third_input(View()) / 4
