"""Runs on the Explore page."""

import csv
import re
import shlex
import zipfile

import numpy as np
import pytest
import tifffile
from PIL import Image

import semcont
from semcont.cli import main

from held_server import hold, holding
from helpers import frames, scene, small_cnn, to_onnx
from scans import clip
from visitor import Visitor, file


def correlations(visitor):
    return visitor.table("Correlations", "td")


def test_an_uploaded_image_gives_the_table_that_python_gives(visitor, tmp_path):
    Image.fromarray(scene()).save(tmp_path / "scene.png")
    visitor.set("Image", "Upload an image").upload("Image file", tmp_path / "scene.png")
    assert "cropped at the centre" in visitor.set("Steps", 7).set("Budget", "Quick").text
    visitor.run()

    budget = dict.fromkeys(["rise.masks", "lime.samples", "kernelshap.samples"], 200)
    job = semcont.Experiment(
        model="shapes", image=tmp_path / "scene.png", variation="rotation", steps=7, settings=budget
    )
    scores = semcont.score(semcont.run(job))
    measures = [(c, d) for d in ("msd", "wasserstein") for c in ("kendall", "pearson", "spearman")]
    found = [[scores.correlation(name, *measure) for measure in measures] for name in job.explainers]
    expected = [[f"{cell.value:.3f}" if cell.p_value < 0.05 else "\u2013" for cell in row] for row in found]
    assert correlations(visitor) == expected
    assert "\u2013" in {cell for row in expected for cell in row}
    best = max(row[1] for row in expected if row[1][0].isdigit())
    assert re.search(rf'<td class="[^"]*best[^>]*>{best}<', visitor.html)

    assert "Using scene.png" in visitor.reload().text and correlations(visitor) == expected


def test_own_model_labels_and_series_after_a_bad_upload(visitor, home, tmp_path):
    names = ["**bold** :smile:", "<img src=x onerror=alert(1)>", "www.example.com", "$x$ :red[y]"]
    for index in (10, 2, 1, 3):
        Image.fromarray(scene() // index).save(tmp_path / f"f{index}.png")
    visitor.set("Image", "Upload a series").upload("Frames", *sorted(tmp_path.glob("f*.png")))
    visitor.set("Explainers", ["rise", "gradcam"]).set("Budget", "Quick").set("Model", "Upload an ONNX model")
    assert "'bad.onnx' is damaged" in visitor.upload("Model file", file("bad.onnx", b"not a model")).text
    assert not visitor.can("Run")

    visitor.upload("Model file", to_onnx(small_cnn(), tmp_path / "good.onnx"))
    assert "Using good.onnx" in visitor.text and "Using good.onnx and" not in visitor.text
    visitor.upload("Class names", file("names.txt", "\n".join(names).encode()))
    assert "f1.png, f2.png, f3.png, f10.png" in visitor.text
    assert visitor.press("ImageNet").button("ImageNet").proto.type == "primary"
    assert "<img src=x" not in visitor.html
    trace = visitor.run()
    settings = trace.request.settings
    assert (trace.labels, settings["model.scale"], settings["rise.masks"]) == (names, "imagenet", 200)
    assert (np.diff(trace.frames.mean(axis=(1, 2, 3))) < 0).all()
    assert f"The model sees {names[trace.target]}" in visitor.text

    # The command on the page repeats the run from the zip alone.
    zipfile.ZipFile(visitor.download("The whole run (zip)", tmp_path)).extractall(tmp_path / "unpacked")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path / "unpacked")
        assert main(shlex.split(visitor.app.code[-1].value)[1:]) == 0
        patch.chdir(tmp_path)
        assert main(["run", "unpacked/run.json", "--out", "again"]) == 0
    for folder in ("unpacked/out", "again"):
        np.testing.assert_equal(semcont.load(tmp_path / folder).maps, trace.maps)
    assert str(home) not in (tmp_path / "unpacked/run.json").read_text()


def test_a_part_of_a_video_takes_the_place_of_earlier_frames(visitor, tmp_path):
    clip(tmp_path / "clip.mp4", 100)
    visitor.set("Image", "Upload a series").upload("Frames", file("a.png", b"a"), file("b.png", b"b"))
    visitor.upload("Frames", tmp_path / "clip.mp4").set("Start", 3.6)
    assert "10 of its 100 frames are used, from 3.6 to 3.96" in visitor.text


def test_a_regression_on_bands(visitor, tmp_path):
    bands = (np.dstack(frames(2))[..., :5] * 255).astype(np.uint8)
    tifffile.imwrite(tmp_path / "tile.tif", bands, photometric="minisblack", planarconfig="contig")
    model = to_onnx(small_cnn(1, channels=5), tmp_path / "yield.onnx", (1, 5, 32, 32))
    visitor.only_gradcam().set("Image", "Upload an image").upload("Image file", tmp_path / "tile.tif")
    visitor.set("Model", "Upload an ONNX model").upload("Model file", model).press("A quantity")
    assert "32x32, 5-band" in visitor.text
    assert [title for title, tile in visitor.field("Variation").shown.items() if tile["obstacle"]] == ["Hue"]
    value = visitor.run().values[0, 0]
    assert f"gives the value as {value:.4g}" in visitor.text
    results = " ".join([*(one.value for one in visitor.app.main.caption), visitor.words_outside("The words used here")])
    assert not re.search("class|confiden", results, re.IGNORECASE)


def test_a_series_is_scored_with_its_own_maps_and_a_further_explainer(visitor, tmp_path):
    np.savez(tmp_path / "series.npz", frames=[np.roll(scene(), step, 1) for step in range(8)])
    np.save(tmp_path / "mine.npy", np.random.default_rng(0).random((8, 48, 64)))
    visitor.set("Image", "Upload a series").upload("Frames", tmp_path / "series.npz")
    assert "or upload your own maps" in visitor.set("Explainers", []).text and not visitor.can("Run")
    assert visitor.upload("Your own maps (optional)", tmp_path / "mine.npy").can("Run")
    assert "segment after the one that earned it" in visitor.text
    visitor.set("Explainers", ["gradcam"]).set("Further explainers", ["occlusion"]).run()
    assert re.search("Grad-CAM .* Occlusion .* mine not continuous", visitor.text)


def test_the_example_adds_glasses(visitor):
    assert "Adding glasses to the face" in visitor.press("Add glasses").text
    trace = semcont.load(visitor.folder())
    assert trace.probabilities[0, 1] < 0.5 < trace.probabilities[-1, 1]


def test_a_run_survives_a_reload_and_a_page_change_and_can_be_cancelled(visitor, home):
    def cached():
        return {path.name: path.stat().st_ino for path in home.glob("cache/estimates/**/*.val")}

    visitor.set("Explainers", ["rise", "gradcam"]).set("Budget", "Quick").set("Steps", 12)
    with holding("RISE, frame 5 of 13"):
        visitor.press("Run").reach("RISE, frame 5 of 13")
        assert 'alt="Grad-CAM, frame 0"' in visitor.html and re.search("of 13, roughly .* left", visitor.text)
        assert visitor.reload().can("Cancel")
        assert "under way" in visitor.go_to("pages/runs.py").text
        assert visitor.go_to("app.py").field("Steps").value == 12
        assert "The run was cancelled" in visitor.press("Cancel").finish().text
        assert list(semcont.load(visitor.folder()).maps) == ["gradcam"]
        before = cached()
        hold("RISE, frame 10 of 13")
        visitor.press("Resume").reach("RISE, frame 10 of 13")
        assert before.items() < cached().items()


def test_each_download(visitor, tmp_path):
    trace, cells = semcont.load(visitor.folder()), correlations(visitor)
    assert Image.open(visitor.download("Slide (PNG)", tmp_path)).size == (1920, 1080)
    assert visitor.download("Slide (PDF)", tmp_path).read_bytes().startswith(b"%PDF")
    assert Image.open(visitor.download("Animation (GIF)", tmp_path)).n_frames == 21
    rows = csv.reader(visitor.download("Correlations (CSV)", tmp_path).read_text().splitlines())
    assert next(f"{float(r[4]):.3f}" for r in rows if r[:4] == ["gradcam", "theta", "msd", "kendall"]) == cells[3][0]
    assert re.search(rf"Kendall & MSD & .*{cells[3][0]}", visitor.download("Table (LaTeX)", tmp_path).read_text())
    np.testing.assert_equal(np.load(visitor.download("Raw maps (NumPy)", tmp_path))["map_lime"], trace.maps["lime"])

    other = Visitor("pages/runs.py").upload("Open a downloaded run", visitor.download("The whole run (zip)", tmp_path))
    assert correlations(other) == cells and "This run was opened from a file" in other.text
    assert "Model" not in [one.label for one in other.app.selectbox]


def test_the_evidence_is_that_of_the_verdicts(visitor):
    scores = semcont.score(semcont.load(visitor.folder()))
    assert scores.answer.sentence in visitor.text
    assert re.search(r"Edges scores 0\.\d\d just by following the input", visitor.text)
    assert not re.search("Definition|of its way", visitor.words_outside("The words used here"))
    cards = re.findall(r'class="verdict[^>]*>([^<]*)', visitor.html.partition('aria-label="Verdicts"')[2])
    assert cards[::2] == [verdict.label for verdict in scores.verdicts.values()]

    def frame():
        return re.search(r'<img[^>]*alt="Frame 10"[^>]*>', visitor.html)[0]

    unaligned = frame()
    visitor.set("Align with the reference", True)
    assert frame() != unaligned

    visitor.open(tab="Evidence")
    noise = next(row for row in visitor.table("Evidence") if row[0].startswith("Change over noise"))
    assert noise[1].startswith(f"{scores.verdicts['rise'].over_noise:.1f}\u00d7")


def test_the_next_step_takes_the_model_along(visitor):
    visitor.only_gradcam(1).set("Fit", "pad").run()
    visitor.press("Next: test on many")
    assert "Which explainer should I use" in visitor.text
    assert (visitor.field("Model").value, visitor.field("Fit").value) == ("shapes", "pad")
