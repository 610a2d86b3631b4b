"""The five files of --export: what they hold, and which files of those names are ours to replace."""

import csv
import io

import pytest
from matplotlib.figure import Figure
from PIL import Image

import semcont
from semcont.report.exports import as_file, exports
from semcont.report.tabular import DASH, Cell, Table, headings
from semcont.store.output import EXPORTED, Output


@pytest.fixture(scope="module")
def made():
    def figure():
        drawn = Figure(figsize=(2, 1), dpi=50)
        drawn.suptitle("$a_$")
        return drawn

    rows = [[Cell("=1+1"), Cell("-0.50"), Cell(DASH)], [Cell("50% & more"), Cell("007"), Cell("-2+3")]]
    table = Table("", ["Name"], headings("@merit", "Other"), rows)
    return {name: make() for name, make in exports(figure, lambda: table, lambda: "We did.").items()}


def test_what_they_hold(made):
    picture = Image.open(io.BytesIO(made["figure.png"]))
    assert picture.size == (100, 50)
    picture.verify()
    assert b"/FontFile2" in made["figure.pdf"] and b"/Type3" not in made["figure.pdf"]
    assert [row[:-1] for row in csv.reader(io.StringIO(made["table.csv"].decode()))] == [
        ["Name", "'@merit", "Other"],
        ["'=1+1", "-0.50", ""],
        ["50% & more", "007", "'-2+3"],
    ]
    assert rb"50\% \& more & 007" in made["table.tex"] and made["methods.txt"].startswith(b"We did.\n")


def test_a_font_that_is_not_truetype_is_not_embedded_as_one():
    (figure := Figure(figsize=(1, 1))).suptitle("\u732b")
    assert b"/FontFile2" not in as_file(figure, "pdf")


@pytest.mark.parametrize("name", EXPORTED)
def test_only_an_unedited_one_is_replaced_or_removed(name, made, tmp_path):
    def save(export):
        with Output(tmp_path, "run", {}).exporting(export).replacing():
            return

    for export in (True, False):
        (tmp_path / name).write_bytes(made[name])
        save(export)
        assert not (tmp_path / name).exists()
    for hers in (b"Mine", b" " + made[name], made[name] + b"More."):
        (tmp_path / name).write_bytes(hers)
        save(export=False)
        with pytest.raises(semcont.InputError, match="would be overwritten"):
            save(export=True)
        assert (tmp_path / name).read_bytes() == hers
