"""Pictures as people save them."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from semcont import InputError
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.reference import read_picture
from semcont.modalities.image.settings import ImageSettings

from helpers import scene, shared

SCENE = scene()
GREY = SCENE[..., 1]


def read(path, **settings):
    picture, notes = read_picture(str(path), ImageSettings(**settings))
    return picture * 255, " ".join(notes)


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
    monkeypatch.setattr("semcont.modalities.image.formats.page.MAX_PIXELS", 100)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "a.jpg")


def test_crop_pad_and_stretch():
    picture = np.zeros((20, 40, 1), np.float32)
    picture[5:15, 15:25] = 1
    for fit, extent in (("crop", (10, 10)), ("pad", (6, 6)), ("stretch", (10, 6))):
        seen = Canvas((20, 20), 3).place(picture, fit)
        assert seen.shape == (20, 20, 3)
        assert ((seen[:, 10, 0] > 0.3).sum(), (seen[10, :, 0] > 0.3).sum()) == pytest.approx(extent, abs=1)


@pytest.mark.parametrize("mode", ["center", "squash", "border"])
@pytest.mark.parametrize("crop", [1, 0.875])
@pytest.mark.parametrize("shape", [(48, 64), (47, 21), (40, 40)])
def test_a_model_sees_what_timm_would_show_it(mode, crop, shape):
    from timm.data import create_transform

    picture, mean = SCENE[: shape[0], : shape[1]], (0.2, 0.4, 0.6)
    steps = create_transform(32, crop_pct=crop, crop_mode=mode, interpolation="bilinear", mean=mean, normalize=False)
    expected = np.moveaxis(steps(Image.fromarray(picture)).numpy(), 0, -1)
    canvas = Canvas((32, 32), 3, crop, "bilinear", mode, mean)
    np.testing.assert_allclose(canvas.place(picture / 255, "crop") * 255, expected, atol=1.1)

    # A picture of its own coordinates shows where each pixel came from.
    y, x = np.indices(shape) + 0.5
    placed = canvas.place(np.dstack([x, y, y]) / 100, "crop") * 100
    top, left, height, width = canvas.inner(shape, "crop")
    within = np.s_[top + 1 : top + height - 1, left + 1 : left + width - 1]
    seen = placed[..., 0] + 1j * placed[..., 1]
    np.testing.assert_allclose(seen[within], canvas.sources(shape, "crop")[within], atol=0.15)
    words = canvas.changes(picture.shape, "crop")[0]
    assert ("padded" in words) == (min(height, width) < 32)
    assert ("stretched" in words) == (mode == "squash" and shape != (40, 40))
    assert ("cropped" in words) == (canvas.box(shape, "crop") != (0, 0, *shape[::-1]))
