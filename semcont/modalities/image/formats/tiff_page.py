"""What the samples of one TIFF page mean."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageOps
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TIFF, TiffPage

from semcont.core.errors import InputError, Note
from semcont.modalities.image.formats.colour import from_pillow
from semcont.modalities.image.formats.page import (
    ORIENTATION,
    TURNED,
    Page,
    check_size,
    from_bands,
    split_alpha,
    stated_white,
)

# How many samples of a pixel make its colour.
_COLOURS = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3, "CIELAB": 3, "SEPARATED": 4}
_NO_DATA = 42113  # GDAL's tag
_FAX = (2, 3, 4)  # the CCITT compressions, whose names differ between versions of tifffile


def _kind(tiff: TiffPage) -> str:
    return getattr(tiff.photometric, "name", "an unknown kind")


def check(tiff: TiffPage, name: str) -> None:
    check_size(name, tiff.imagewidth * tiff.imagelength * tiff.imagedepth, tiff.samplesperpixel)
    if tiff.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW):
        what = "a camera's raw sensor data"
    elif _kind(tiff) not in _COLOURS or (_needs_pillow(tiff) and tiff.bitspersample > 8):
        what = f"its colours as {_kind(tiff)} of {tiff.bitspersample} bits"
    elif tiff.photometric == PHOTOMETRIC.SEPARATED and tiff.samplesperpixel - len(tiff.extrasamples) != 4:
        what = "other inks than CMYK"
    elif tiff.dtype is None or tiff.dtype.kind == "c":
        what = "complex or unusual numbers"
    elif tiff.compression not in TIFF.DECOMPRESSORS and not _needs_pillow(tiff):
        what = f"its pixels under the compression {getattr(tiff.compression, 'name', tiff.compression)}"
    else:
        return
    raise InputError(
        f"'{name}' stores {what}, which semcont does not read. Export it as a plain grey or RGB TIFF.",
        "tiff_unsupported",
    )


def _needs_pillow(tiff: TiffPage) -> bool:
    """Lab, fax, old-style JPEG, and YCbCr that no codec turns into RGB."""
    if tiff.compression == COMPRESSION.OJPEG and tiff.bitspersample == 8:
        return True
    if tiff.photometric == PHOTOMETRIC.YCBCR:
        return tiff.compression not in TIFF.IMAGE_COMPRESSIONS or tiff.planarconfig == PLANARCONFIG.SEPARATE
    return tiff.photometric == PHOTOMETRIC.CIELAB or tiff.compression in _FAX


def read(tiff: TiffPage, data: bytes) -> Iterator[Page]:
    if not _needs_pillow(tiff):
        yield from from_array(tiff.asarray(), tiff)
    elif tiff.photometric == PHOTOMETRIC.YCBCR and tiff.subsampling == (1, 1) and tiff.compression != COMPRESSION.OJPEG:
        for samples in _slices(tiff.asarray(), tiff):
            image = Image.frombytes("YCbCr", samples.shape[1::-1], samples[..., :3].tobytes())
            yield _page(np.asarray(image.convert("RGB")), tiff)
    else:
        with Image.open(io.BytesIO(data), formats=["TIFF"]) as file:
            file.seek(tiff.index)
            page = from_pillow(ImageOps.exif_transpose(file), None if file.mode == "LAB" else tiff.iccprofile)
        if tiff.tags.valueof(ORIENTATION) in range(2, 9):
            page.notes.append(TURNED)
        yield page


def from_array(array: np.ndarray, tiff: TiffPage) -> Iterator[Page]:
    for samples in _slices(array, tiff):
        yield _page(samples, tiff)


def _slices(array: np.ndarray, tiff: TiffPage) -> np.ndarray:
    """Pages like this one as (count, H, W, samples), whether they are stored by pixel or by plane."""
    by_plane = array.reshape(-1, *tiff.shaped)
    return np.moveaxis(by_plane, 1, -1).reshape(-1, tiff.imagelength, tiff.imagewidth, tiff.samplesperpixel)


def _page(samples: np.ndarray, tiff: TiffPage) -> Page:
    """`samples` is (H, W, samples). Only those that ExtraSamples calls alpha are transparency."""
    kind, count = _kind(tiff), samples.shape[2]
    samples, filled = _without_blanks(samples, tiff)
    colours = _COLOURS[kind]
    white = _white(tiff)
    extras = list(tiff.extrasamples)
    if not extras and (kind, count) == ("RGB", 4):  # as OpenCV has written RGBA
        extras = [EXTRASAMPLE.UNASSALPHA]
    alphas = {index: extra for index, extra in enumerate(extras, count - len(extras)) if extra}
    bands = np.delete(samples, list(alphas), axis=2) if alphas else samples

    if kind == "PALETTE":
        page = _from_palette(bands[..., 0], np.asarray(tiff.colormap))
    elif kind == "SEPARATED":
        page = _from_inks(bands[..., :4], white, tiff.iccprofile)
    elif colours == 1 and bands.shape[2] > 2:
        page, colours = from_bands(bands, white), bands.shape[2]
    else:
        page = Page(bands[..., :colours], white=white)
    if count > colours and kind != "PALETTE":
        page.bands = bands if bands.shape[2] > colours else samples
    if bands.shape[2] > colours:
        page.notes.append(Note(f"read from the first {colours} of its {bands.shape[2]} bands", "bands_left_out"))
    if alphas:
        page.alpha = split_alpha(samples[..., [0, min(alphas)]], white).alpha
        page.premultiplied = alphas[min(alphas)] == EXTRASAMPLE.ASSOCALPHA and kind != "SEPARATED"
    if kind != "SEPARATED":
        page.profile = tiff.iccprofile
    page.notes += filled
    page.inverted = kind == "MINISWHITE"
    page.turn_upright(tiff.tags.valueof(ORIENTATION, 1))
    return page


def _without_blanks(samples: np.ndarray, tiff: TiffPage) -> tuple[np.ndarray, list[Note]]:
    """A GeoTIFF marks where it has no data with a value such as -9999, which would flatten all the rest."""
    if _NO_DATA not in tiff.tags or tiff.photometric == PHOTOMETRIC.PALETTE:
        return samples, []
    blank = np.isnan(samples) | (samples == tiff.nodata)
    lowest = samples[~blank].min(initial=0)
    if not blank.any() or lowest == tiff.nodata:
        return samples, []
    return np.where(blank, lowest, samples), [Note("made black where the file marks no data", "blanks_filled")]


def _from_palette(indices: np.ndarray, palette: np.ndarray) -> Page:
    if palette.max() > 255:  # as it should be, but some programs write 8 bits
        palette = palette >> 8
    return Page(palette.T.astype(np.uint8)[indices.astype(np.uint16)])


def _from_inks(inks: np.ndarray, white: int | None, profile: bytes | None) -> Page:
    full = white or (np.iinfo(inks.dtype).max if inks.dtype.kind in "ui" else 1)
    coarse = (inks * np.float32(255 / full)).round().clip(0, 255).astype(np.uint8)
    return from_pillow(Image.frombytes("CMYK", inks.shape[1::-1], coarse.tobytes()), profile)


def from_channels(planes: list[np.ndarray], tiff: TiffPage) -> Page:
    """Grey pages like this one that together are one picture."""
    samples, filled = _without_blanks(np.dstack(planes), tiff)
    page = from_bands(samples, _white(tiff))
    page.notes += filled
    page.turn_upright(tiff.tags.valueof(ORIENTATION, 1))
    return page


def _white(tiff: TiffPage) -> int | None:
    return stated_white(tiff.bitspersample) if tiff.sampleformat == SAMPLEFORMAT.UINT else None
