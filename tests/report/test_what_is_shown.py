"""Captions and exports say what the page shows."""

import io

import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image, ImageSequence

import semcont
from semcont.report import figures, page, plot
from semcont.report.charts import on_page
from semcont.report.view import View
from semcont.ui import examples


@pytest.fixture(scope="module")
def trace():
    return semcont.load(examples.folder("Rotate"))


def test_the_caption_follows_the_chosen_driver(trace):
    scores, view = semcont.score(trace), View(driver="confidence")
    assert View().on_the_model(scores).endswith("correlates with the variation.")
    slide = " ".join(text.get_text() for text in figures.drawn_slide(trace, scores, view).findobj(Text))
    for words in (page.report(trace, scores, view=view), " ".join(slide.split())):
        assert "As you chose, the table correlates with" in words and "correlates with the variation" not in words


def test_a_gif_keeps_each_maps_colours():
    trace = semcont.load(examples.folder("A real photo"))
    rows = figures._rows(trace, list(range(len(trace.frames))), View())
    for number, frame in enumerate(ImageSequence.Iterator(Image.open(io.BytesIO(figures.animation(trace, View()))))):
        for column, images in enumerate(rows.values()):
            shown = np.asarray(frame.convert("RGB"))[30:230, 8 + 208 * column :][:, :200]
            assert np.abs(shown - np.asarray(images[number].resize((200, 200)), int)).max() <= 32


def test_a_plot_runs_the_way_that_the_strips_do():
    job = semcont.Experiment(model="keywords", audio="yes", variation="gain", steps=2, explainers="occlusion")
    trace = semcont.run(job)
    chart = plot.relational_plot(trace, semcont.score(trace), View())
    assert list(trace.thetas) == [0, -10, -20] and chart.x.share(0) < 0.05 and chart.x.share(-20) > 0.95
    html = on_page.html(chart)
    assert html.index("\u03b8 = 0") < html.index("\u03b8 = -20") and "width:-" not in html
