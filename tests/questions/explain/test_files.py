"""The folder that `explain` writes: going on after a stop, and leaving her own files alone."""

import gc
import json
import shutil

import numpy as np
import pytest
from PIL import Image

import semcont
from semcont.cli import main
from semcont.engine.holding import Mapper
from semcont.report.gallery import page
from semcont.verdict.holding import Check

from helpers import ROOT, text_of
from scans import DETAILS, slices
from studies import draw_images, rows


@pytest.fixture
def explain(tmp_path, monkeypatch):
    """The command on four shapes. Its `made` lists the explainer of each map that was made."""
    draw_images(tmp_path / "in", 4)
    monkeypatch.setattr(page, "gallery_exports", lambda gallery: {})  # a figure takes a second
    real = Mapper.checked

    def checked(self, explainer):
        if len(command.made) == command.stop_at:
            raise KeyboardInterrupt
        command.made.append(explainer.name)
        values, check = real(self, explainer)
        return values, Check(len(command.made) != command.fail_at, check.reason, check.mark)

    def command(*more, stop_at=None, fail_at=None, out="out"):
        command.made, command.stop_at, command.fail_at = [], stop_at, fail_at
        words = ["--model", "shapes", "--explainers", "gradcam", "--images", tmp_path / "in", "--out", tmp_path / out]
        return main(["explain", *map(str, (*words, *more))])

    monkeypatch.setattr(Mapper, "checked", checked)
    return command


def test_all_its_files_with_mistakes_by_folder_and_names_as_text(tmp_path, capsys):
    for folder, name, source in (("Circle", "a", 0), ("Circle", "<b>&$x$", 1), ("triangle", "a", 1), (".", "=1+1", 0)):
        (tmp_path / "in" / folder).mkdir(parents=True, exist_ok=True)
        Image.open(draw_images(tmp_path, 2) / f"shape{source}.png").resize((90, 70)).save(
            tmp_path / "in" / folder / f"{name}.png"
        )
    (tmp_path / "in/bad.png").write_text("no picture")
    out = tmp_path / "out"
    assert main(f"explain --model shapes --explainers gradcam --images {tmp_path}/in --out {out}".split()) == 0
    said = capsys.readouterr()
    assert "Left out bad.png" in said.err and "wrong on 1 of 3" in said.out
    table = rows(out / "explanations.csv")
    assert list(table[0])[:8] == ["input", "label", "score", "explainer", "fidelity", "trusted", "reason", "map"]
    assert [(row["input"], row["label"], row["true_class"]) for row in table] == [
        ("'=1+1.png", "circle", ""),
        ("Circle/<b>&$x$.png", "triangle", "circle"),
        ("Circle/a.png", "circle", "circle"),
        ("triangle/a.png", "triangle", "triangle"),
    ]
    assert {np.load(out / row["map"]).shape for row in table} == {(70, 90)}
    assert {Image.open(out / row["overlay"]).size for row in table} == {(90, 70)}
    report = (out / "report.html").read_text()
    assert "Circle/&lt;b&gt;&amp;$x$.png" in report and len(report) < 100_000 and "http" not in report
    assert Image.open(out / "figure.png").width > 2000 and (out / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert (
        "All & 4 &" in (out / "table.tex").read_text()
        and "4 pictures with Grad-CAM" in (out / "methods.txt").read_text()
    )
    assert not any(str(tmp_path).encode() in path.read_bytes() for path in out.rglob("*.*"))


def test_ctrl_c_keeps_what_is_done_and_the_same_command_goes_on(explain, tmp_path):
    assert explain(stop_at=3) == 130
    assert len(rows(tmp_path / "out/explanations.csv")) == 3 and semcont.load(tmp_path / "out").about.pending == 1
    assert explain() == 0 and len(explain.made) == 1
    assert explain(out="whole") == 0
    assert (tmp_path / "out/explanations.csv").read_bytes() == (tmp_path / "whole/explanations.csv").read_bytes()


def test_a_further_explainer_runs_only_where_a_map_failed(explain, tmp_path):
    assert explain(fail_at=2) == 0
    assert explain("--explainers", "gradcam,layercam", fail_at=1) == 0 and explain.made == ["gradcam", "layercam"]
    assert [one.explainer for one in semcont.load(tmp_path / "out")] == ["gradcam", "layercam", "gradcam", "gradcam"]
    assert len(list(tmp_path.glob("out/overlays/*"))) == 4, "the one that failed is gone"


def test_a_changed_input_or_a_lost_map_is_made_again_and_her_own_files_stay(explain, tmp_path):
    assert explain() == 0
    drawn_on, lost, *_ = semcont.load(tmp_path / "out")
    drawn_on.overlay.write_text("her arrows")
    (tmp_path / "out" / lost.map_file).unlink()
    (tmp_path / "out/raw/mine.npy").write_text("hers")
    shutil.copy(tmp_path / "in/shape0.png", tmp_path / "in/shape3.png")
    assert explain() == 0 and len(explain.made) == 3
    assert [one.label for one in semcont.load(tmp_path / "out")] == ["circle", "triangle", "circle", "circle"]
    assert explain("--target", "triangle") == 0
    assert drawn_on.overlay.read_text() == "her arrows" and (tmp_path / "out/raw/mine.npy").read_text() == "hers"
    assert len(list(tmp_path.glob("out/overlays/*"))) == len(list(tmp_path.glob("out/raw/*"))) == 5


@pytest.mark.parametrize("name", ["explanations.csv", "report.html", "figure.png"])
def test_her_file_of_one_of_its_names_stops_it_before_any_work(name, explain, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("hers")
    assert explain() == 2 and not explain.made and [path.name for path in (tmp_path / "out").iterdir()] == [name]


def test_its_results_are_never_taken_for_inputs(explain, tmp_path):
    for folder in ("in/circle", "project/raw"):
        draw_images(tmp_path / folder, 1)
    assert explain(out="in") == explain(out="in/circle") == 2
    assert explain("--images", tmp_path / "project/raw", out="project") == 2
    assert explain(out="in/maps") == explain(out="in/maps") == 0 and len(semcont.load(tmp_path / "in/maps")) == 5


def test_no_patient_is_named(explain, tmp_path):
    (slices(tmp_path / "in" / DETAILS[0], 2) / "IM0000").rename(tmp_path / "in" / f"{DETAILS[1]}.dcm")
    (tmp_path / "in" / f"{DETAILS[2]}.dcm").write_text("cut short")
    assert explain() == 0
    assert len(gallery := semcont.load(tmp_path / "out")) == 6 and len(gallery.left_out) == 1
    written = b"".join(path.name.encode() + path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))
    assert not any(detail.encode() in written for detail in (*DETAILS, "shape0"))


def test_a_gallery_from_python_is_saved_whole(explain, tmp_path):
    gallery = semcont.explain(model="shapes", images=tmp_path / "in", explainers="gradcam", check=False)
    semcont.save(gallery, tmp_path / "saved")
    first, scratch = gallery[0].map, gallery.home.path
    del gallery
    gc.collect()
    again = semcont.load(tmp_path / "saved/explanations.json")
    np.testing.assert_array_equal(again[0].map, first)
    assert not scratch.exists() and "not checked" in text_of(page.report(again))


def test_a_gallery_of_the_first_format_opens():
    gallery = semcont.load(ROOT / "tests/saved/gallery-format-1")
    assert [(one.name, one.label, one.map.shape) for one in gallery] == [
        ("circle/a.png", "circle", (16, 24)),
        ("circle/b.png", "circle", (16, 24)),
    ]
    assert gallery.averages[0].maps == 2 and "Grad-CAM on 2 pictures" in text_of(page.report(gallery))


def test_a_record_cannot_lead_out_of_its_folder(tmp_path):
    record = json.loads((ROOT / "tests/saved/gallery-format-1/explanations.json").read_text())
    record["explanations"][0]["map_file"] = "raw/../../secret.npy"
    (tmp_path / "explanations.json").write_text(json.dumps(record))
    with pytest.raises(semcont.InputError, match="damaged"):
        semcont.load(tmp_path)


def test_the_report_sorts_and_filters(browser, explain, tmp_path):
    (tmp_path / "in/circle").mkdir()
    for name in ("shape0.png", "shape1.png"):
        (tmp_path / "in" / name).rename(tmp_path / "in/circle" / name)
    assert explain(fail_at=3) == 0
    tab = browser.new_page()
    tab.goto((tmp_path / "out/report.html").as_uri())

    def shown(**choices):
        for name in ("label", "kind", "order"):
            tab.select_option(f"[name={name}]", choices.get(name, ""))
        return [name[-5] for name in tab.locator("#cards small").all_inner_texts()]

    assert shown() == list("0123") and shown(label="=triangle") == list("13")
    assert shown(kind="mistake") == ["1"] and shown(kind="failed") == ["2"] and shown(order="fidelity")[0] == "2"
    by_score = sorted(semcont.load(tmp_path / "out"), key=lambda one: -one.score)
    assert shown(order="-score") == [one.name[-5] for one in by_score]
    tab.fill("[name=most]", "10")
    assert shown() == []
