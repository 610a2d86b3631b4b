"""A chart puts each point where its axes say, and a page's photos are small and still themselves."""

import base64
import io
import re

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from semcont.core.paths import ASSETS
from semcont.report.charts import in_figure, on_page
from semcont.report.charts.chart import Axis, Chart, Layer, Stroke
from semcont.report.compressing import with_small_pictures
from semcont.report.pictures import data_url


def test_a_page_and_a_figure_draw_the_same_points():
    line = Stroke([10, 15, 30], [0, 2, 1], "solid", symbol="circle", says=["none", "<b>two", "one"])
    chart = Chart(
        Axis("<u>x", 10, 30, [(15, "15")]), Axis("y", 0, 2), [Layer("Mine", "#123456", [line])], is_along=True
    )
    html = on_page.html(chart)
    svg = base64.b64decode(re.search(r'class="layer" alt="" src="[^,]+,([^"]+)', html)[1]).decode()
    assert 'points="0,100 25,0 100,50"' in svg and 'x="25%" y="0%"' in svg
    assert 'style="left:25.00%"><span>15' in html and "&lt;u&gt;x" in html
    assert 'style="left:12.50%;width:50.00%" data-says="\u03b8 = 15\nMine: &lt;b&gt;two"' in html

    in_figure.draw(axes := Figure().subplots(), chart, 8)
    assert axes.lines[0].get_xydata().tolist() == [[10, 0], [15, 2], [30, 1]] and axes.get_xlim() == (10, 30)


def test_a_photo_shrinks_and_a_drawing_stays_exact():
    photo = Image.open(ASSETS / "cat.jpg").resize((224, 224))
    page, plain = (f'<img src="{data_url(one)}">' for one in (photo, Image.new("RGB", (64, 64), "red")))
    small = with_small_pictures(page)
    shown = Image.open(io.BytesIO(base64.b64decode(small.split(",")[1][:-2])))
    assert len(small) < len(page) / 8 and np.abs(np.array(shown, float) - np.array(photo)).mean() < 4
    assert with_small_pictures(plain) == plain
