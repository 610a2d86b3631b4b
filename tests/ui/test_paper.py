"""The Paper page."""

import re

from semcont.core.paths import ASSETS
from semcont.paper import figures

from held_server import holding
from visitor import Visitor


def test_the_shapes_show_the_published_values_beside_ours():
    visitor = Visitor("pages/paper.py")
    assert "Precomputed" in visitor.text and "semcont reproduce shapes --out out" in visitor.text
    assert visitor.set("Figure", "transition").address["figure"] == "transition"
    row = visitor.reload().table("Figure 7")[1]
    ours = [figure.values["gradcam"][1].value for figure in figures.load(ASSETS / "paper/shapes")[0][-2:]]
    marked = [("\u2260 " if abs(value - 0.586) > 0.1 else "") + f"{value:.3f}" for value in ours]
    assert "MSD" in row and row[-3:] == ["0.586", *marked]
    assert visitor.html.count('alt="Grad-CAM, frame 99"') == visitor.html.count('class="chart"') == 2


def test_the_faces_show_each_case_and_open_in_explore():
    visitor = Visitor("pages/paper.py", experiment="Faces")
    assert "The paper ranks Grad-CAM, KernelSHAP, RISE, LIME" in visitor.text
    assert re.search("We find, against the paper: .*RISE above KernelSHAP", visitor.text)
    for figure in figures.load(ASSETS / "paper/faces")[0]:
        heading, table = (
            f"Adding glasses to {figure.request.input.replace(':', ' ')} in",
            f"Figure {figure.published.figure}",
        )
        assert heading in visitor.set("Case", figure.name).text and visitor.table(table)
    with holding("RISE, frame 1 of 21"):
        assert heading in visitor.press("Run it in Explore").reach("RISE, frame 1 of 21").text
        assert 'alt="Grad-CAM, frame 20"' in visitor.html
        visitor.press("Cancel").finish()
    assert f"This run beside the paper's {table}" in visitor.text and visitor.table(table)
