"""`semcont.study`, and what a study shows and exports besides its ranking."""

import json
from html import unescape

import numpy as np
import pytest
from PIL import Image

import semcont
from semcont.core.drawing import unpacked
from semcont.questions.study import exhibits
from semcont.store.output import EXPORTED

from helpers import ROOT, text_of
from studies import draw_images, rows

QUICK = {"model": "shapes", "variation": "contrast", "steps": 5, "device": "cpu"}
UNJUDGED = {"evidence.deletion": False, "evidence.bisection": False}


def darkness(predict, frame, target):
    return 1 - frame[..., 0]


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    files = sorted(draw_images(tmp_path_factory.mktemp("images"), 3).iterdir())
    return {f"=<u>{file.stem}": np.array(Image.open(file)) for file in files}


def test_a_function_enters_a_study_of_arrays_which_is_saved_and_opened(arrays, tmp_path):
    settings = {"rise.masks": 40, "evidence.bisection": False}
    study = semcont.study(images=arrays, explainers=["rise", darkness], settings=settings, **QUICK)
    table = study.to_dataframe()
    assert table.loc["rise", ["marks", "series", "samples"]].tolist() == [3, 3, [40]]
    assert not table.trusted["darkness"] and "does not change for another class" in table.reason["darkness"]
    assert study.use != "darkness"

    semcont.save(study, tmp_path, export=True)
    opened = semcont.load(tmp_path)
    assert opened.to_dataframe().equals(table) and opened.exhibits == study.exhibits
    assert len(rows(tmp_path / "series.csv", series="'=<u>shape1")) == 2 * 32
    (row,) = rows(tmp_path / "table.csv", Explainer="RISE")
    assert (row["Merit"], row["Samples"]) == (f"{table.merit['rise']:.2f}", "40")

    methods = (tmp_path / "methods.txt").read_text("utf-8")
    assert "RISE (40 samples a map)" in methods and "3 pictures by contrast, which gave 3 series of 6 frames" in methods
    assert "bisected" not in methods
    html = (tmp_path / "report.html").read_text("utf-8")
    assert len(html) < 200_000 and methods.partition("\n")[0] in unescape(html)
    for shown in (html, opened._repr_html_()):
        assert shown.count('alt="darkness, frame') == 8 and "<u>" not in shown
        assert table.reason["darkness"] in unescape(shown) and "3 series, 3 marks and 40 samples a map" in shown

    worst = opened.exhibits.ends["worst"]
    first = unpacked(vars(worst.maps["darkness"][0])).values
    np.testing.assert_allclose(first, 1 - arrays[worst.series] / 255, atol=0.01)
    (tmp_path / "exhibits.json").write_text((tmp_path / "exhibits.json").read_text().replace("iVBOR", "AAAAA"))
    with pytest.raises(semcont.InputError, match="a picture is garbled"):
        semcont.load(tmp_path)


def test_an_edited_function_is_run_again(arrays, tmp_path):
    def flat(predict, frame, target):
        return 0 * frame[..., 0]

    flat.__name__ = darkness.__name__
    asked = {"images": list(arrays.values())[:1], "out": tmp_path, "settings": UNJUDGED, **QUICK, "variation": "blur"}
    assert not np.isnan(semcont.study(explainers=[darkness], **asked).values).all()
    assert np.isnan(semcont.study(explainers=[flat], **asked).values).all()


def test_only_the_best_and_the_worst_so_far_keep_their_maps(tmp_path, monkeypatch):
    monkeypatch.setattr(exhibits, "_ALL_KEPT", 0)
    images = draw_images(tmp_path / "images", 8)
    study = semcont.study(images=images, explainers="gradcam", settings=UNJUDGED, out=tmp_path / "out", **QUICK)
    kept = [json.loads(path.read_text()) for path in (tmp_path / "out/finished").iterdir()]
    kept.sort(key=lambda outcome: outcome["standing"])
    assert sum(outcome["exhibit"] is None for outcome in kept) >= 2
    for end, outcome in {"worst": kept[0], "best": kept[-1]}.items():
        assert study.exhibits.ends[end].scores == outcome["exhibit"]["scores"]


def test_a_study_of_the_first_format_is_saved_again_and_claims_no_merit(tmp_path):
    before = semcont.load(ROOT / "tests/saved/study-format-1/study.json")
    semcont.save(before, tmp_path)
    after = semcont.load(tmp_path)
    assert after.series == before.series and np.array_equal(after.values, before.values, equal_nan=True)
    methods = text_of((tmp_path / "report.html").read_text("utf-8")).partition("We compared")[2]
    assert "1 more series could not be run" in methods and "merit" not in methods
    assert not any((tmp_path / name).exists() for name in EXPORTED)
