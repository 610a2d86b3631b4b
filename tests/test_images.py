"""Pictures and series as people save them."""

import io
import zipfile

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from semcont import InputError
from semcont.series import decoding
from semcont.series.fitting import Canvas
from semcont.series.images import ImageSettings
from semcont.series.reading import SeriesSettings, find, read_series
from semcont.series.reference import read_picture

from helpers import scene, shared

SCENE = scene()
GREY = SCENE[..., 1]


def read(path, **settings):
    picture, notes = read_picture(str(path), ImageSettings(**settings))
    return picture * 255, " ".join(notes)


def series(*paths, **settings):
    return read_series(find(list(map(str, paths))), Canvas((48, 64), 3), ImageSettings(), SeriesSettings(**settings))


def levels(found):
    return (found.frames.mean(axis=(1, 2, 3)) * 255).round().tolist()


def plain(level, size=(64, 48)):
    buffer = io.BytesIO()
    Image.new("L", size, level).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", ["png", "JPG", "webp", "avif", "bmp", "tif", "gif", "heic"])
def test_formats(suffix, tmp_path):
    if suffix == "heic":
        pytest.importorskip("pillow_heif")
    Image.fromarray(SCENE).save(tmp_path / f"a.{suffix}", quality=95) if suffix != "tif" else tifffile.imwrite(
        tmp_path / "a.tif", SCENE
    )
    assert np.abs(read(tmp_path / f"a.{suffix}")[0] - SCENE).mean() < 5


def test_heic_without_its_extra_names_it(tmp_path, monkeypatch):
    Image.init()
    monkeypatch.delitem(Image.OPEN, "HEIF", raising=False)
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(100))
    with pytest.raises(InputError, match=r"\[heic\]"):
        read(tmp_path / "a.heic")


@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_rotation(orientation, tmp_path):
    image = Image.fromarray(SCENE)
    image.getexif()[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image))
    image.save(tmp_path / "a.png", exif=image.getexif())
    for name, pixels in (("8.tif", SCENE), ("16.tif", SCENE * np.uint16(257))):
        tifffile.imwrite(tmp_path / name, pixels, extratags=[(0x0112, "H", 1, orientation)])
    for name in ("a.png", "8.tif", "16.tif"):
        picture, notes = read(tmp_path / name)
        np.testing.assert_allclose(picture, expected, atol=0.01)
        assert "upright" in notes


DEPTHS = {
    "16 bits": lambda p: p * np.uint16(257),
    "12 bits in 16": lambda p: (p / 255 * 4095).round().astype(np.uint16),
    "8 bits in 16": lambda p: p.astype(np.uint16),
    "float 0..1": lambda p: (p / 255).astype(np.float32),
    "float 0..255": lambda p: p.astype(np.float64),
    "int32": lambda p: p.astype(np.int32),
}


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("pixels", [SCENE, GREY], ids=["colour", "grey"])
def test_deep_data(depth, pixels, tmp_path):
    stored = DEPTHS[depth](pixels)
    tifffile.imwrite(tmp_path / "a.tif", stored, compression="lzw", photometric="rgb" if pixels.ndim == 3 else None)
    if stored.dtype == np.uint16:
        (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(stored))
    for path in tmp_path.glob("a.*"):
        np.testing.assert_allclose(read(path)[0].squeeze(), pixels, atol=0.1)


def test_a_guessed_white_is_reported_and_can_be_set(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", DEPTHS["12 bits in 16"](GREY))
    assert "4095 as white" in read(tmp_path / "a.tif")[1]
    np.testing.assert_allclose(read(tmp_path / "a.tif", white=8190)[0][..., 0], GREY / 2, atol=0.1)
    tifffile.imwrite(tmp_path / "dark.tif", GREY // 20 * np.uint16(257))
    np.testing.assert_allclose(read(tmp_path / "dark.tif")[0][..., 0], GREY // 20, atol=0.01)


def test_planar_inverted_and_cmyk_files(tmp_path):
    deep = SCENE * np.uint16(257)
    tifffile.imwrite(tmp_path / "planar.tif", np.moveaxis(deep, -1, 0), photometric="rgb", planarconfig="separate")
    tifffile.imwrite(tmp_path / "inverted.tif", 65535 - deep[..., 1], photometric="miniswhite")
    Image.fromarray(SCENE).convert("CMYK").save(tmp_path / "cmyk.tif")
    for name, expected in (("planar", SCENE), ("inverted", GREY), ("cmyk", SCENE)):
        np.testing.assert_allclose(read(tmp_path / f"{name}.tif")[0].squeeze(), expected, atol=0.01)


def test_a_colour_profile_is_applied(tmp_path):
    profile = imagecodecs.cms_profile("adobergb")
    stored = imagecodecs.cms_transform(
        SCENE * np.uint16(257), imagecodecs.cms_profile("srgb"), profile, colorspace="rgb", outcolorspace="rgb"
    )
    Image.fromarray((stored / 257).round().astype(np.uint8)).save(tmp_path / "a.png", icc_profile=profile)
    tifffile.imwrite(tmp_path / "a.tif", stored, iccprofile=profile)
    assert np.abs(stored / 257 - SCENE).mean() > 5
    for name in ("a.png", "a.tif"):
        picture, notes = read(tmp_path / name)
        assert np.abs(picture - SCENE).mean() < 1 and "colour profile" in notes


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
@pytest.mark.parametrize("ink", [0, 255])
def test_a_shape_on_a_clear_background_stays_visible(mode, ink, tmp_path):
    pixels = np.full((20, 20, 4), ink, np.uint8)
    pixels[..., 3] = 0
    pixels[5:10, 5:10, 3] = 255
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    picture, notes = read(tmp_path / "a.png")
    assert (picture[7, 7, 0], picture[0, 0, 0]) == pytest.approx((ink, 255 - ink), abs=2)
    assert "transparent" in notes


@pytest.mark.parametrize(
    ("name", "grey", "tolerance"),
    [
        *[(name, False, 3) for name in ("exif6.jpg", "cmyk.jpg", "plain.webp", "plain.avif", "phone.heic")],
        *[
            ("p3.png", False, 1),
            ("rgb_float.tif", False, 0.1),
            ("multipage.tif", False, 0.1),
            ("animated.gif", False, 12),
        ],
        *[("grey16.png", True, 0.6), ("float01.tif", True, 0.6)],
    ],
)
def test_the_shared_images(name, grey, tolerance):
    clean = Image.open(shared("inputs/scene.png"))
    picture, notes = read(shared(f"inputs/{name}"))
    assert np.abs(picture.squeeze() - np.asarray(clean.convert("L") if grey else clean)).mean() < tolerance
    assert ("first frame" in notes) == (name in ("multipage.tif", "animated.gif"))


def test_bad_pictures_are_named(tmp_path, monkeypatch):
    Image.fromarray(SCENE).save(tmp_path / "a.jpg")
    whole = (tmp_path / "a.jpg").read_bytes()
    for content, message in (
        (whole[:900], "damaged"),
        (b"hello", "not an image"),
        (b"", "empty"),
        (b"II*\0zz", "damaged"),
    ):
        (tmp_path / "b.jpg").write_bytes(content)
        with pytest.raises(InputError, match=message):
            read(tmp_path / "b.jpg")
    tifffile.imwrite(tmp_path / "nan.tif", np.full((9, 9), np.nan, np.float32))
    with pytest.raises(InputError, match="NaN"):
        read(tmp_path / "nan.tif")
    monkeypatch.setattr(decoding, "MAX_PIXELS", 100)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "a.jpg")


def test_crop_pad_and_stretch():
    picture = np.zeros((20, 40, 1), np.float32)
    picture[5:15, 15:25] = 1
    for fit, extent in (("crop", (10, 10)), ("pad", (6, 6)), ("stretch", (10, 6))):
        seen = Canvas((20, 20), 3).place(picture, fit)
        assert seen.shape == (20, 20, 3)
        assert ((seen[:, 10, 0] > 0.3).sum(), (seen[10, :, 0] > 0.3).sum()) == pytest.approx(extent, abs=1)


@pytest.mark.parametrize(
    "names",
    [
        ["f1.png", "F2.PNG", "f10.png"],
        ["step-1.png", "step-2.png", "step-10.png"],
        ["t0.png", "t0.25.png", "t0.5.png"],
        ["frame.1.png", "frame.2.png", "frame.10.png"],
        ["at 9.59.1.png", "at 9.59.10.png", "at 10.0.0.png"],
    ],
)
def test_frames_come_in_natural_order_from_files_folders_and_zips(names, tmp_path):
    folder = tmp_path / "frames"
    folder.mkdir()
    files = {names[2]: plain(30), names[0]: plain(10), names[1]: plain(20), "notes.txt": b"hi", "._f1.png": b"litter"}
    with zipfile.ZipFile(tmp_path / "frames.ZIP", "w") as archive:
        for name, content in files.items():
            (folder / name).write_bytes(content)
            archive.writestr(f"frames/{name}", content)
            archive.writestr(f"__MACOSX/frames/._{name}", b"litter")
    for source in ([folder], [tmp_path / "frames.ZIP"], [folder / name for name in reversed(names)]):
        assert levels(series(*source)) == [10, 20, 30]
    assert "notes.txt" in " ".join(series(folder).notes)


@pytest.mark.parametrize("suffix", ["gif", "tif", "webp", "png"])
def test_multi_frame_images(suffix, tmp_path):
    first, *rest = (Image.new("RGB", (64, 48), (level,) * 3) for level in (10, 20, 30))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=rest, lossless=True)
    found = series(tmp_path / f"a.{suffix}", thetas="0; 2.5, 7")
    assert (levels(found), found.thetas.tolist()) == ([10, 20, 30], [0, 2.5, 7])


@pytest.mark.parametrize("shape", [(3, 48, 64), (3, 48, 64, 1), (3, 48, 64, 3), (3, 3, 48, 64)])
@pytest.mark.parametrize("store", [np.uint8, np.int64, np.float64, lambda x: x / 255])
def test_npz_layouts_and_types(shape, store, tmp_path):
    stack = np.ones(shape) * np.reshape([10, 20, 30], (3,) + (1,) * (len(shape) - 1))
    np.savez(tmp_path / "a.npz", frames=store(stack), thetas=[1, 2, 4])
    found = series(tmp_path / "a.npz")
    assert (levels(found), found.thetas.tolist()) == ([10, 20, 30], [1, 2, 4])


def test_a_series_has_one_intensity_scale(tmp_path):
    for index, level in enumerate((4095, 819, 82)):
        tifffile.imwrite(tmp_path / f"{index}.tif", np.full((48, 64), level, np.uint16))
    assert levels(series(tmp_path)) == [255, 51, 5]


def test_bad_series_are_named(tmp_path):
    with pytest.raises(InputError, match="no images"):
        series(tmp_path)
    (tmp_path / "1.png").write_bytes(plain(1))
    with pytest.raises(InputError, match="only one frame"):
        series(tmp_path)
    (tmp_path / "2.png").write_bytes(plain(2))
    with pytest.raises(InputError, match="2 frames but 3 thetas"):
        series(tmp_path, thetas="1,2,3")
    (tmp_path / "3.png").write_bytes(plain(3, (20, 30)))
    with pytest.raises(InputError, match=r"'1.png' is 64x48 but '3.png' is 20x30"):
        series(tmp_path)
    for arrays, message in (
        ({"frames": np.array([{}, {}])}, "pickled"),
        ({"a": [1], "b": [2]}, "no array named 'frames'"),
        ({"frames": np.zeros((8, 8))}, "shape"),
        ({"frames": np.zeros((8, 8, 3))}, "shape"),
        ({"frames": np.zeros((2, 8, 8)), "thetas": [0, np.nan]}, "finite"),
        ({"frames": np.zeros((1002, 8, 8))}, "at most 1001"),
    ):
        np.savez(tmp_path / "a.npz", **arrays)
        with pytest.raises(InputError, match=message):
            series(tmp_path / "a.npz")
