"""TIFFs of every layout, deep and signed data, and files that are no pictures."""

import gzip
import io

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

from semcont import InputError
from semcont.modalities.image.formats.decoding import pages
from semcont.modalities.image.images import pictures
from semcont.modalities.image.reference import read_picture
from semcont.modalities.image.settings import ImageSettings

from helpers import scene, shared

RGB = scene() / 255
GREY = RGB[..., 1:2]
RAMP = np.broadcast_to(np.linspace(0, 1, 64)[:, None], GREY.shape)
FRAMES = np.stack([RGB * share for share in (1, 0.8, 0.6, 0.4)])


def stored(values, bits=8):
    return (values * (2**bits - 1)).round().astype(np.uint8 if bits <= 8 else np.uint16)


def tiff(array, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, array[..., 0] if array.shape[-1] == 1 else array, **options)
    return buffer.getvalue()


def pillow(mode, kind="TIFF", values=RGB, **options):
    buffer = io.BytesIO()
    Image.fromarray(stored(values)).convert(mode).save(buffer, kind, **options)
    return buffer.getvalue()


def netpbm(array, highest):
    header = f"P{5 if array.shape[2] == 1 else 6}\n# by a camera, 1 2\n64 48\n{highest}\n"
    return header.encode() + array.astype(">u2" if highest > 255 else "u1").tobytes()


def read(data, name="a.tif"):
    notes = []
    return np.stack(list(pictures(lambda: pages(data, name), ImageSettings(), notes))), [note.code for note in notes]


def assert_reads_as(data, expected, levels=0.6):
    found = read(data)[0]
    assert found.shape == np.reshape(expected, (-1, *expected.shape[-3:])).shape
    assert np.abs(found - expected).mean() * 255 < levels


@pytest.mark.parametrize("bits", [8, 12, 16])
@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("colour", [RGB, GREY], ids=["rgb", "grey"])
def test_extra_samples_mean_what_the_tiff_says(bits, planar, colour):
    on_white = colour * RAMP + 1 - RAMP
    for extras, bands, expected in (
        (["unspecified"], [colour, RAMP], colour),
        (["unassalpha"], [colour, RAMP], on_white),
        (["assocalpha"], [colour * RAMP, RAMP], on_white),
        (["unassalpha", "unspecified"], [colour, RAMP, GREY], on_white),
        (["unspecified", "assocalpha"], [colour * RAMP, GREY, RAMP], on_white),
    ):
        array = stored(np.dstack(bands), bits)
        data = tiff(
            np.moveaxis(array, -1, 0) if planar else array,
            photometric="rgb" if colour is RGB else "minisblack",
            planarconfig="separate" if planar else "contig",
            extrasamples=extras,
        )
        assert_reads_as(data, expected)
        assert ("bands_left_out" in read(data)[1]) == ("unspecified" in extras)


PALETTE = np.stack([np.arange(256), np.arange(256)[::-1], np.zeros(256)]).astype(np.uint16)
DARK = RGB / 8
LOSSLESS = {
    "three bands": (lambda: tiff(stored(RGB), photometric="minisblack", planarconfig="contig"), RGB),
    "8 bits inverted": (lambda: tiff(stored(1 - GREY), photometric="miniswhite"), GREY),
    "12 bits in 16, inverted": (lambda: tiff(stored(1 - GREY, 12), photometric="miniswhite"), GREY),
    "float inverted": (lambda: tiff(1 - GREY, photometric="miniswhite"), GREY),
    "1 bit": (lambda: tiff(GREY > 0.5, photometric="minisblack"), GREY > 0.5),
    "1 bit inverted": (lambda: tiff(GREY < 0.5, photometric="miniswhite"), GREY > 0.5),
    "fax": (lambda: pillow("1", compression="group4"), np.array(Image.fromarray(stored(RGB)).convert("1"))[..., None]),
    "palette": (
        lambda: tiff(stored(GREY), photometric="palette", colormap=PALETTE * 257),
        np.dstack([GREY, 1 - GREY, 0 * GREY]),
    ),
    "big-endian BigTIFF": (lambda: tiff(stored(RGB, 16), byteorder=">", bigtiff=True, tile=(16, 16)), RGB),
    "int8": (lambda: tiff((RGB * 255 - 128).round().astype(np.int8), photometric="rgb"), RGB),
    "grey int8": (lambda: tiff((GREY * 255 - 128).round().astype(np.int8)), GREY),
    "int16": (lambda: tiff((RGB * 65535 - 32768).round().astype(np.int16), photometric="rgb"), RGB),
    "-1 to 1": (lambda: tiff(2 * RGB - 1, photometric="rgb"), RGB),
    "16-bit CMYK": (lambda: tiff(stored(np.dstack([1 - RGB, 0 * GREY]), 16), photometric="separated"), RGB),
    "12 bits in a 16-bit JPEG 2000": (lambda: imagecodecs.jpeg2k_encode(stored(RGB, 12), level=0), RGB),
    "dark 12-bit JPEG 2000": (lambda: imagecodecs.jpeg2k_encode(stored(DARK, 12), level=0, bitspersample=12), DARK),
    "8-bit JPEG 2000": (lambda: pillow("RGB", "JPEG2000"), RGB),
    "JPEG 2000 with infrared": (lambda: imagecodecs.jpeg2k_encode(stored(np.dstack([RGB, RAMP]), 16), level=0), RGB),
    "JPEG 2000 with alpha": (lambda: pillow("RGBA", "JPEG2000", np.dstack([RGB, RAMP])), RGB * RAMP + 1 - RAMP),
    "12 bits in a 16-bit PPM": (lambda: netpbm(stored(RGB, 12), 65535), RGB),
    "dark 12-bit PPM": (lambda: netpbm(stored(DARK, 12), 4095), DARK),
    "dark 12-bit PGM": (lambda: netpbm(stored(GREY / 8, 12), 4095), GREY / 8),
    "8-bit PPM": (lambda: pillow("RGB", "PPM"), RGB),
    "PPM as text": (lambda: b"P3 64 48 1023\n" + " ".join(map(str, stored(RGB, 10).ravel())).encode(), RGB),
    "12-bit AVIF": (lambda: imagecodecs.avif_encode(stored(RGB, 12), level=100, bitspersample=12, speed=10), RGB),
    "12 bits in a PNG with alpha": (
        lambda: imagecodecs.png_encode(stored(np.dstack([GREY, RAMP]), 12)),
        GREY * RAMP + 1 - RAMP,
    ),
    "animated 16-bit PNG": (lambda: imagecodecs.apng_encode(stored(FRAMES, 12)), FRAMES),
}


@pytest.mark.parametrize("case", LOSSLESS)
def test_ways_to_store_a_picture(case):
    write, expected = LOSSLESS[case]
    assert_reads_as(write(), expected)


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "jpeg"])
@pytest.mark.parametrize("mode", ["RGB", "YCbCr", "CMYK", "LAB"])
def test_tiff_colour_spaces(mode, compression):
    if (mode, compression) != ("LAB", "jpeg"):
        assert_reads_as(pillow(mode, compression=compression), RGB, 5)
    if (mode, compression) == ("YCbCr", "jpeg"):
        assert_reads_as(tiff(stored(RGB), compression="jpeg", subsampling=(2, 2)), RGB, 5)


@pytest.mark.parametrize("compression", [None, "jpeg"])
def test_ycbcr_by_plane(compression):
    planes = np.moveaxis(np.asarray(Image.fromarray(stored(RGB)).convert("YCbCr")), -1, 0)
    layout = {"photometric": "ycbcr", "planarconfig": "separate", "subsampling": (1, 1)}
    assert_reads_as(tiff(planes, compression=compression, **layout), RGB, 3)


def test_signed_arrays():
    picture, notes = read_picture((RGB * 255 - 128).round().astype(np.int8), ImageSettings())
    np.testing.assert_allclose(picture, RGB, atol=1e-6)
    assert "-128 as black and 127 as white" in notes[0]


@pytest.mark.parametrize("bits", [8, 12])
@pytest.mark.parametrize("flavour", [{"imagej": True}, {"imagej": True, "truncate": True}, {"ome": True}, {}])
def test_a_hyperstacks_channels_are_colours(flavour, bits):
    def stack(array, axes):
        return tiff(stored(array, bits), photometric="minisblack", metadata={"axes": axes}, **flavour)

    by_plane = np.moveaxis(FRAMES, -1, 1)
    assert_reads_as(stack(by_plane, "TCYX"), FRAMES)
    assert_reads_as(stack(by_plane[0], "CYX"), RGB)
    assert_reads_as(stack(by_plane[:, :2], "ZCYX"), FRAMES * [1, 1, 0])
    assert_reads_as(stack(by_plane[:3, 0], "TYX"), FRAMES[:3, ..., :1])
    # Unless told otherwise, tifffile calls the frames of a grey stack channels.
    assert_reads_as(stack(by_plane[:, 0], "CYX"), FRAMES[..., :1])
    if "imagej" not in flavour:
        assert_reads_as(stack(by_plane.swapaxes(0, 1), "CTYX"), FRAMES)
    with pytest.raises(InputError, match="hyperstack of 4 by 3"):
        read(stack(by_plane, "TZYX"))


@pytest.mark.parametrize("flag", [0, 1])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("order", ["ssFF", "FsFs", "FFs"])
def test_thumbnails_are_no_frames(flag, bits, order):
    buffer, frames = io.BytesIO(), iter(FRAMES)
    with tifffile.TiffWriter(buffer) as writer:
        for kind in order:
            if kind == "F":
                writer.write(stored(next(frames), bits), metadata=None)
            else:
                writer.write(stored(RGB[::2, ::2]), subfiletype=flag, metadata=None)
    assert_reads_as(buffer.getvalue(), FRAMES[:2])
    assert "thumbnails_left_out" in read(buffer.getvalue())[1]


def test_a_pyramid_of_channels():
    buffer, by_plane = io.BytesIO(), stored(np.moveaxis(FRAMES, -1, 1))
    with tifffile.TiffWriter(buffer, ome=True) as writer:
        writer.write(by_plane, subifds=1, photometric="minisblack", metadata={"axes": "TCYX"})
        writer.write(by_plane[..., ::2, ::2], subfiletype=1, photometric="minisblack")
        writer.write(stored(RGB[::4, ::4]))
    assert_reads_as(buffer.getvalue(), FRAMES)


def test_a_tiff_that_is_cut_off_gives_no_shorter_series():
    whole = tiff(stored(FRAMES), photometric="rgb")
    with pytest.raises(InputError, match="damaged"):
        read(whole[: len(whole) // 2])


def test_grey_profiles_are_applied():
    profile = imagecodecs.cms_profile("gray", gamma=1.0)
    linear = np.where(GREY < 0.04045, GREY / 12.92, ((GREY + 0.055) / 1.055) ** 2.4)
    files = [tiff(stored(linear, bits), iccprofile=profile) for bits in (8, 16)]
    for bits in (8, 16):
        buffer = io.BytesIO()
        Image.fromarray(stored(linear, bits)[..., 0]).save(buffer, "PNG", icc_profile=profile)
        files.append(buffer.getvalue())
    # A JPEG 2000, with its box for a named colour space swapped for one with the profile.
    plain = imagecodecs.jpeg2k_encode(stored(linear, 16)[..., 0], level=0)
    at = plain.index(b"colr") - 4
    files.append(plain[:at] + (11 + len(profile)).to_bytes(4) + b"colr\x02\0\0" + profile + plain[at + 15 :])
    for data in files:
        assert_reads_as(data, GREY, 1)
        assert "profile_applied" in read(data)[1]


FIVE = stored(np.dstack([RGB, GREY, GREY]))
UNUSABLE = [
    ("DICOM", lambda: bytes(128) + b"DICM" + bytes(99)),
    ("NIfTI", lambda: gzip.compress(bytes(344) + b"n+1\0")),
    ("video", lambda: b"\0\0\0\x20ftypisom" + bytes(99)),
    ("PDF", lambda: pillow("RGB", "PDF")),
    ("JPEG XL", lambda: imagecodecs.jpegxl_encode(stored(RGB), effort=1)),
    ("JPEG of more than 8 bits", lambda: imagecodecs.jpeg8_encode(stored(RGB, 12), bitspersample=12)),
    ("5 bands", lambda: tiff(FIVE, photometric="minisblack", planarconfig="contig")),
    ("5 bands", lambda: tiff(FIVE)),
    ("5 bands", lambda: imagecodecs.jpeg2k_encode(FIVE, planar=False)),
    ("complex", lambda: tiff(GREY.astype(np.complex64))),
    ("raw sensor", lambda: tiff(stored(GREY, 12), photometric="cfa")),
    ("CIELAB of 16 bits", lambda: tiff(stored(RGB, 16), photometric="cielab")),
]


@pytest.mark.parametrize(("kind", "write"), UNUSABLE, ids=[kind for kind, _ in UNUSABLE])
def test_a_valid_file_is_named_and_not_called_damaged(kind, write):
    with pytest.raises(InputError, match=kind) as raised:
        read(write(), "misnamed.png")
    assert "damaged" not in str(raised.value) and raised.value.note.code


def test_an_unknown_format_is_not_called_damaged():
    with pytest.raises(InputError, match="not an image of a kind that semcont reads"):
        read(pillow("RGB", "TGA"), "a.tga")


def test_the_shared_cases():
    for name in ("rgb_nir_16bit.tif", "bands_8bit.tif"):
        picture, _ = read_picture(str(shared(f"cases/{name}")), ImageSettings())
        np.testing.assert_allclose(picture.mean(axis=(0, 1)), [0.4204, 0.3348, 0.2541], atol=1e-3)
