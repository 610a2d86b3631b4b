"""DICOM, against pydicom and the standard's formulas."""

import shutil
import sys
from contextlib import suppress

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

import semcont
from semcont.modalities.image.reference import read_picture
from semcont.modalities.image.settings import ImageSettings

from helpers import codes, quick_run, scene, small_cnn
from scans import scan, slices, written

STORED = scene(32, 32)[..., 0].astype(np.uint16) * 8
CT = {"RescaleSlope": 2, "RescaleIntercept": -1024}
UNITS = 2.0 * STORED - 1024
GREY = small_cnn(channels=1)


def read(file, tmp_path, **settings):
    return read_picture(str(written(file, tmp_path / "scan.dcm")), ImageSettings(**settings))[0].squeeze()


def windowed(values, centre, width):
    return ((values - (centre - 0.5)) / (width - 1) + 0.5).clip(0, 1)


def group(name, **tags):
    outer, inner = Dataset(), Dataset()
    inner.update(tags)
    setattr(outer, name, [inner])
    return outer


WINDOW = {"WindowCenter": [400, 40], "WindowWidth": [1500, 80]}
TABLE = group("VOILUTSequence").VOILUTSequence
TABLE[0].add_new("LUTDescriptor", "US", [2048, 0, 12])
TABLE[0].add_new("LUTData", "US", [4095 - value for value in range(2048)])
ENHANCED = {
    "SharedFunctionalGroupsSequence": [group("FrameVOILUTSequence", **WINDOW)],
    "PerFrameFunctionalGroupsSequence": [group("PixelValueTransformationSequence", **CT)],
}


@pytest.mark.parametrize(
    ("tags", "right"),
    [
        ({}, STORED / 4095),
        (CT, (UNITS - UNITS.min()) / np.ptp(UNITS)),
        (CT | WINDOW, windowed(UNITS, 400, 1500)),
        (ENHANCED, windowed(UNITS, 400, 1500)),
        (CT | WINDOW | {"VOILUTFunction": "SIGMOID"}, 1 / (1 + np.exp(-4 * (UNITS - 400) / 1500))),
        ({"VOILUTSequence": TABLE}, 1 - STORED / 4095),
    ],
)
def test_rescale_and_window_come_before_monochrome1_is_inverted(tags, right, tmp_path):
    np.testing.assert_allclose(read(scan(STORED, **tags), tmp_path), right, atol=1e-5)
    np.testing.assert_allclose(read(scan(STORED, "MONOCHROME1", **tags), tmp_path), 1 - right, atol=1e-5)


def test_signed_numbers_colour_and_the_users_own_window(tmp_path):
    signed = scan(UNITS.astype(np.int16), bits=16, **WINDOW)
    np.testing.assert_allclose(read(signed, tmp_path), windowed(UNITS, 400, 1500), atol=1e-5)
    np.testing.assert_allclose(read(signed, tmp_path, window="0,2000"), (UNITS / 2000 + 0.5).clip(0, 1), atol=1e-5)
    ybr = pydicom.pixels.convert_color_space(scene(), "RGB", "YBR_FULL")
    np.testing.assert_allclose(read(scan(ybr, "YBR_FULL", 8), tmp_path), scene() / 255, atol=0.01)


def holding(stream, syntax, file):
    file.PixelData, file["PixelData"].VR = encapsulate([bytes(stream)]), "OB"
    file.file_meta.TransferSyntaxUID = getattr(uid, syntax)
    return file


@pytest.fixture(autouse=True)
def without_the_gpl_decoder(monkeypatch):
    """An older environment may still have it."""
    with suppress(ImportError):
        monkeypatch.delattr("libjpeg.utils._libjpeg")


@pytest.mark.parametrize("syntax", ["RLELossless", "JPEG2000Lossless", "JPEGLSLossless", "JPEGLosslessSV1", "bare"])
def test_any_transfer_syntax_gives_the_same_picture(syntax, tmp_path):
    file = scan(STORED)
    if syntax == "bare":
        del file.file_meta
        file.save_as(tmp_path / "old.dcm", implicit_vr=True)
        found = read_picture(str(tmp_path / "old.dcm"), ImageSettings())[0].squeeze()
        return np.testing.assert_allclose(found, STORED / 4095, atol=1e-6)
    if syntax.startswith("JPEGL"):
        encode = imagecodecs.jpegls_encode if "LS" in syntax else imagecodecs.ljpeg_encode
        holding(encode(STORED), syntax, file)
    else:
        file.compress(getattr(uid, syntax))
    np.testing.assert_allclose(read(file, tmp_path), STORED / 4095, atol=1e-6)


def test_lossy_colour_and_signed_jpegs(tmp_path):
    twelve_bits = holding(imagecodecs.jpeg8_encode(STORED, 100, bitspersample=12), "JPEGExtended12Bit", scan(STORED))
    np.testing.assert_allclose(read(twelve_bits, tmp_path), STORED / 4095, atol=0.002)
    for space, kind in (("YCbCr", "YBR_FULL"), ("RGB", "RGB")):
        stream = imagecodecs.jpeg8_encode(scene(), 100, colorspace="RGB", outcolorspace=space, subsampling="444")
        found = read(holding(stream, "JPEGBaseline8Bit", scan(scene(), kind, 8)), tmp_path)
        np.testing.assert_allclose(found, scene() / 255, atol=0.02)
    units = (STORED.astype(np.int16) - 1024).clip(-2048, 2047)
    stream = imagecodecs.jpeg8_encode(units.view(np.uint16) & 4095, lossless=True, bitspersample=12)
    found = read(holding(stream, "JPEGLosslessSV1", scan(units, **WINDOW)), tmp_path)
    np.testing.assert_allclose(found, windowed(units, 400, 1500), atol=1e-5)


@pytest.mark.parametrize("side", [16, 64])
def test_a_jpeg_of_another_size_than_the_tags_say_is_refused(side, tmp_path):
    stream = imagecodecs.jpegls_encode(np.zeros((side, side), np.uint16))
    with pytest.raises(semcont.InputError, match="damaged"):
        read(holding(stream, "JPEGLSLossless", scan(STORED)), tmp_path)


def test_the_frames_of_one_file_are_a_series(tmp_path):
    stack = np.array([STORED // step for step in (1, 2, 3)])
    trace = quick_run(GREY, series=written(scan(stack), tmp_path / "cine.dcm"))
    np.testing.assert_allclose(trace.frames[..., 0], stack / 4095, atol=1e-6)


def test_slices_come_in_the_order_of_their_positions(tmp_path):
    folder = slices(tmp_path / "ct")
    dose = scan(STORED, SeriesInstanceUID="2.25.8")
    del dose.PixelData, dose.Rows
    written(dose, folder / "report.dcm")
    files = sorted(folder.glob("IM*"))

    def heights(series, **settings):
        trace = quick_run(GREY, settings={f"series.{key}": value for key, value in settings.items()}, series=series)
        return (trace.frames[:, 0, 0, 0] * 4095 / 300).round().tolist(), codes(trace)

    for series in (folder, shutil.make_archive(tmp_path / "ct", "zip", tmp_path, "ct")):
        assert heights(series)[0] == heights(files, order="name")[0] == list(range(7))
    assert heights(folder, start=2, frames=3)[0] == [2, 4, 6]
    as_listed, notes = heights(files)
    assert as_listed == np.random.default_rng(1).permutation(7).argsort().tolist() and "order_against_slices" in notes
    written(scan(STORED, SeriesInstanceUID="2.25.9"), folder / "scout.dcm")
    with pytest.raises(semcont.InputError, match="2 DICOM series"):
        heights(folder)
    with pytest.raises(semcont.InputError, match="None of the DICOM files holds a picture"):
        heights([folder / "report.dcm", written(dose, folder / "dose.dcm")])


def test_one_window_serves_all_slices(tmp_path):
    for number in (1, 2):
        written(
            scan(STORED, InstanceNumber=number, WindowCenter=500 * number, WindowWidth=900), tmp_path / f"a/{number}"
        )
    np.testing.assert_allclose(
        quick_run(GREY, series=tmp_path / "a").frames[1, ..., 0], windowed(STORED, 500, 900), atol=1e-5
    )


@pytest.mark.parametrize("share", [0.15, 0.6, 0.99])
@pytest.mark.parametrize("compressed", [False, True])
def test_a_cut_off_file_is_refused(share, compressed, tmp_path):
    file = scan(np.array([STORED, STORED]))
    if compressed:
        file.compress(uid.RLELossless)
    whole = written(file, tmp_path / "scan.dcm").read_bytes()
    (tmp_path / "scan.dcm").write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(semcont.InputError, match=r"damaged|cut off"):
        quick_run(GREY, series=tmp_path / "scan.dcm")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    folder = slices(tmp_path / "ct")
    monkeypatch.setitem(sys.modules, "pydicom", None)
    for source in ({"series": folder}, {"image": folder / "IM0001"}):
        with pytest.raises(semcont.InputError, match=r"pip install '\.\[dicom\]'"):
            quick_run(GREY, **source)
