"""Pictures of any number of bands, against the arrays that tifffile wrote."""

import base64
import io
import re

import numpy as np
import pytest
import tifffile
import torch
from PIL import Image

import semcont
from semcont.cli import main

from helpers import QUICK, frames, quick_run, small_cnn, softmax_of, to_onnx

STORED = (np.dstack(frames(4)) * 4095).round().astype(np.uint16)  # 12 bands


def model(bands, folder):
    return to_onnx(small_cnn(channels=bands), folder / "net.onnx", (1, bands, 32, 32))


WAYS = {
    "by pixel": lambda path, a: tifffile.imwrite(path, a, photometric="minisblack", planarconfig="contig"),
    "by plane": lambda path, a: tifffile.imwrite(
        path, np.moveaxis(a, -1, 0), photometric="minisblack", planarconfig="separate"
    ),
    "as pages": lambda path, a: tifffile.imwrite(path, np.moveaxis(a, -1, 0), photometric="minisblack"),
    "as it comes": tifffile.imwrite,
    "imagej": lambda path, a: tifffile.imwrite(path, np.moveaxis(a, -1, 0), imagej=True, metadata={"axes": "CYX"}),
}


@pytest.mark.parametrize("bands", [2, 4, 5, 12])
def test_every_band_reaches_the_model_however_it_is_stored(bands, tmp_path):
    path, right = model(bands, tmp_path), STORED[..., :bands] / np.float32(4095)
    sources = [STORED[..., :bands], np.moveaxis(STORED[..., :bands], -1, 0)]
    for name, write in WAYS.items():
        if (name, bands) != ("as it comes", 2):
            write(tmp_path / f"{name}.tif", STORED[..., :bands])
            sources.append(tmp_path / f"{name}.tif")
    for source in sources:
        trace = quick_run(path, image=source)
        np.testing.assert_allclose(trace.frames[0], right, atol=1e-6, err_msg=str(source)[-40:])
    np.testing.assert_allclose(trace.probabilities, softmax_of(small_cnn(channels=bands), trace.frames), atol=1e-5)


def test_a_module_and_a_function_take_bands_with_a_mean_for_each():
    net, mean = small_cnn(channels=5), [0.1, 0.2, 0.3, 0.4, 0.5]
    right = softmax_of(net, ((STORED[None, ..., :5] / 4095 - mean) / 0.25).astype(np.float32))[0]
    for one in (net, lambda batch: net(torch.tensor(batch).permute(0, 3, 1, 2))):
        trace = quick_run(one, ["occlusion"], {"model.mean": mean, "model.std": "0.25"}, image=STORED[..., :5])
        np.testing.assert_allclose(trace.probabilities[0], right, atol=1e-5)


@pytest.mark.parametrize("bands", [2, 4])
def test_a_function_gets_a_last_band_that_might_have_been_alpha(bands, tmp_path):
    WAYS["by pixel"](tmp_path / "tile.tif", STORED[..., :bands])
    for image in (STORED[..., :bands], tmp_path / "tile.tif"):
        trace = quick_run(
            lambda batch: batch[..., -1].mean((1, 2)), ["occlusion"], {"model.returns": "value"}, image=image
        )
        assert trace.values[0, 0] == pytest.approx(STORED[..., bands - 1].mean() / 4095, rel=1e-5)


def test_statistics_in_the_files_own_units():
    net, own = small_cnn(channels=5), {"model.mean": "1000,1100,1200,1300,1400", "model.std": 500}
    trace = quick_run(net, settings=own | {"image.white": 10_000}, image=STORED[..., :5])
    right = softmax_of(net, ((STORED[None, ..., :5] - np.arange(1000.0, 1500, 100)) / 500).astype(np.float32))
    np.testing.assert_allclose(trace.probabilities[:1], right, atol=1e-4)
    with pytest.raises(semcont.InputError, match=r"own units.*image\.white"):
        quick_run(net, settings=own, image=STORED[..., :5])


@pytest.mark.parametrize("blank", ["-9999", "nan"])
def test_a_geotiffs_blanks_do_not_flatten_it(blank, tmp_path):
    right = (STORED[..., :5] / 4095).astype(np.float32)
    stored, right[:2] = np.concatenate([np.full_like(right[:2], float(blank)), right[2:]]), 0
    tag = [(42113, "s", 0, blank, True)]
    tifffile.imwrite(tmp_path / "geo.tif", stored, photometric="minisblack", planarconfig="contig", extratags=tag)
    np.testing.assert_allclose(quick_run(small_cnn(channels=5), image=tmp_path / "geo.tif").frames[0], right, atol=1e-6)


def test_arrays_as_they_are_saved_without_a_word_on_their_axes(tmp_path):
    tile, net = STORED[:24], small_cnn(channels=12)
    tifffile.imwrite(tmp_path / "rows.tif", tile)
    np.save(tmp_path / "tile.npy", tile)
    tifffile.imwrite(tmp_path / "stack.tif", np.moveaxis([tile, tile], -1, 1), photometric="minisblack")
    for source in (
        {"image": tmp_path / "rows.tif"},
        {"image": tmp_path / "tile.npy"},
        {"series": tmp_path / "stack.tif"},
    ):
        np.testing.assert_allclose(
            quick_run(net, settings={"model.size": "32x24"}, **source).frames[0], tile / 4095, atol=1e-6
        )
    WAYS["as pages"](tmp_path / "pages.tif", STORED)
    trace = quick_run(small_cnn(channels=1), settings={"image.bands": 5}, image=tmp_path / "pages.tif")
    np.testing.assert_allclose(trace.frames[0, ..., 0], STORED[..., 4] / 4095, atol=1e-6)


def test_all_commands_work_and_show_the_chosen_three(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiles").mkdir()
    for first in range(6):
        WAYS["by pixel"](f"tiles/{first}.tif", STORED[..., first : first + 5])
    common = ["--model", str(model(5, tmp_path)), "--set", "image.bands=5,3,1"]
    quick = " ".join(f"--set {key}={value}" for key, value in QUICK.items())
    for line in (
        "check --image tiles/0.tif --out seen.png",
        f"run --image tiles/0.tif --variation rotation --steps 6 {quick} --set evidence.bisection=false --out run",
        "run --series tiles --explainers gradcam --out series",
        "study --images tiles --variation zoom --steps 2 --explainers gradcam --out study",
        "choose --images tiles --explainers gradcam --set choose.check=false --out answer",
    ):
        assert main([*line.split(), *common]) == 0
    right = STORED[..., [4, 2, 0]] / 4095 * 255
    inline = re.search(r'alt="Frame 0" src="data:image/png;base64,([^"]+)', (tmp_path / "run/report.html").read_text())
    for file in ("seen.png", io.BytesIO(base64.b64decode(inline[1]))):
        np.testing.assert_allclose(Image.open(file), right, atol=0.51)
    trace = semcont.load("run")
    assert len(trace.maps) == 4 and len(np.unique(trace.maps["lime"][0])) > 5 and trace.frames.shape[3] == 5


def test_a_colour_model_is_given_the_chosen_bands_and_never_a_guess():
    trace = quick_run(small_cnn(), settings={"image.bands": "4,3,2"}, image=STORED)
    np.testing.assert_allclose(trace.frames[0], STORED[..., [3, 2, 1]] / 4095, atol=1e-6)
    with pytest.raises(semcont.InputError, match=r"12 bands.*image\.bands"):
        quick_run(small_cnn(), image=STORED)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"image": "cat"}, "takes 5 bands, but the picture has 3"),
        ({"image": "face"}, "takes 5 bands, but the picture has 3"),
        ({"variation": "hue"}, "makes no sense on 5 bands"),
        ({"settings": {"image.bands": "6,2,1"}}, "band 6"),
        ({"settings": {"model.scale": "imagenet"}}, "three colours, not 5 bands"),
    ],
)
def test_what_does_not_fit_the_bands_is_named(change, words):
    with pytest.raises(semcont.InputError, match=words):
        quick_run(small_cnn(channels=5), **{"image": STORED[..., :5]} | change)
