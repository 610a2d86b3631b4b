"""--export, and what becomes of its files on the next save."""

import pytest
from PIL import Image

import semcont
from semcont.cli import main
from semcont.core.paths import ASSETS
from semcont.report.answer import exported
from semcont.store.output import EXPORTED

from studies import draw_images, rows, study

RUN = ["run", "--model=shapes", "--image=circle", "--variation=blur", "--steps=5", "--explainers=gradcam"]


def test_a_run_exports_and_the_next_removes_only_what_is_stale(tmp_path, capsys):
    command = [*RUN, "--set", "evidence.deletion=false", "--out", str(tmp_path)]
    assert main([*command, "--export"]) == 0
    tau = semcont.score(semcont.load(tmp_path)).correlation("gradcam").value
    assert float(rows(tmp_path / "table.csv", Correlation="Kendall", Distance="MSD")[0]["Grad-CAM"]) == round(tau, 3)
    assert Image.open(tmp_path / "figure.png").width == 7 * 300
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert "varied by blur over 6 frames" in methods and "large steps were bisected" in methods
    assert not any(word in methods for word in ("merit", "on the seed"))

    assert main([*command, "--image", str(tmp_path / "figure.png")]) == 2 and "is an input" in capsys.readouterr().err
    (tmp_path / "methods.txt").write_text(f"In our own words. {methods}", "utf-8")
    assert main([*command, "--export"]) == 2 and "methods.txt' would be overwritten" in capsys.readouterr().err
    assert main(command) == 0
    assert [name for name in EXPORTED if (tmp_path / name).exists()] == ["methods.txt"]


@pytest.mark.parametrize("name", ["study", "choose"])
def test_her_own_figure_is_refused_before_the_work(name, tmp_path, capsys):
    images = draw_images(tmp_path / "images", 1)
    Image.new("L", (4, 4)).save(tmp_path / "figure.png")
    choose = ["choose", "--model", "shapes", "--images", str(images), "--out", str(tmp_path), "--export"]
    assert (study(images, tmp_path, "--export") if name == "study" else main(choose)) == 2
    assert "figure.png' would be overwritten" in capsys.readouterr().err and not (tmp_path / "finished").exists()


def test_an_answers_figure_and_table_hold_its_merits():
    answer = semcont.load(ASSETS / "answer")
    winner = answer.explainers[answer.use]
    first = [cell.text for cell in exported.table(answer).rows[0]]
    assert first[:3] == [winner.title, "chosen", f"{winner.merit:.2f}"]
    maps, chart = exported.figure(answer).axes[1:3]
    assert list(chart.lines[0].get_xdata()) == list(winner.merit_interval)
    assert len(maps.child_axes) == 12  # a colour bar for each explainer
