"""The Runs page, and two runs compared."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from visitor import Visitor


def test_runs_are_private_told_apart_named_and_compared(tmp_path):
    visitor = Visitor(context={"timezone": "Pacific/Kiritimati"})
    visitor.only_gradcam(20).run()
    first = visitor.download("Table (LaTeX)", tmp_path)
    visitor.set("Variation", "Blur").set("Class to explain", 0).run()
    assert visitor.download("Table (LaTeX)", tmp_path).name.startswith("blurring-the-triangle") and first.exists()

    other = Visitor(**visitor.address)
    assert "Blurring the triangle" in other.text
    assert "Every run that you start" in other.open("pages/runs.py").text
    assert "no run" in other.open(run="../../log").app.error[0].value

    visitor.open()  # which adds no run
    rows = visitor.open("pages/runs.py").app
    assert "explains circle" in rows.caption[0].value and rows.markdown[1].value.startswith("No explainer")
    assert visitor.html.count("One of its frames") == 2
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
    assert len(visitor.press("All runs").press("Delete for good").app.checkbox) == 1
    assert "Rotating the triangle" in visitor.open("pages/runs.py", **comparison).press("Open the other one").text
