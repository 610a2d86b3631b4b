"""Saying what a file is, when it is no picture that semcont reads."""

import re
import zlib
from pathlib import PurePath

from semcont.core.errors import InputError

SUFFIXES = (
    "png", "jpg", "jpeg", "jfif", "webp", "avif", "heic", "heif", "tif", "tiff", "gif", "bmp", "pgm", "ppm", "jp2",
)  # fmt: skip
MAX_PIXELS = 120_000_000
_EXPORT = "Export it as PNG or TIFF."
_FRAMES = "Export its frames as PNG or TIFF, and give those as a series."
# How a file begins, what it is then, and what to do. The first that matches holds.
_KINDS = (
    (rb".{128}DICM", "a DICOM file", _EXPORT),
    (rb".{344}n[+i]1\0|.{4}n[+i]2\0", "a NIfTI volume", _FRAMES),
    (rb"NRRD|.{208}MAP ", "an NRRD or MRC volume", _FRAMES),
    (rb".{4}ftypcrx |FUJIFILM|IIR[OS]|IIU\0", "a camera's raw file", _EXPORT),
    (
        rb".{4}(ftyp(?!avi|hei|m[is]f1)|moov|mdat)|RIFF.{4}AVI |\x1aE\xdf\xa3|\0\0\x01[\xb3\xba]|0&\xb2u",
        "a video",
        _FRAMES,
    ),
    (rb"\xff\x0a|\0\0\0\x0cJXL ", "a JPEG XL picture", _EXPORT),
    (rb"\xff\xd8.*?\xff[\xc1-\xc3]\0[\x0b\x11][\x09-\x10]", "a JPEG of more than 8 bits", _EXPORT),
    (rb"\xff\xd8(\xff\xf7|\xff\xe8..SPIFF)", "a JPEG-LS picture", _EXPORT),
    (rb"v/1\x01|#\?RADIANCE|PF\s", "a high-dynamic-range picture", _EXPORT),
    (rb"SIMPLE  =", "a FITS file", _EXPORT),
    (rb"8BPS", "a Photoshop document", _EXPORT),
    (rb"%PDF|%!PS", "a PDF or PostScript document", _EXPORT),
    (rb"\s*(<\?xml.{0,999})?<svg", "an SVG drawing", _EXPORT),
    (rb"\s*(?i:<!doctype html|<html)", "a web page", "Download the picture itself."),
    (rb"\x89HDF|MATLAB", "an HDF5 or MATLAB file", _FRAMES),
    (rb"\x93NUMPY|PK\x03\x04", "a zip or a NumPy file", "Give it by itself, as a series."),
)


def unreadable(data: bytes, name: str) -> InputError:
    """Only a file that is named as a picture, and is nothing else that we know, may be damaged."""
    if re.match(rb"(?s).{4}ftyp(hei|m[is]f1)", data):
        return InputError(
            f"'{name}' is a HEIC photo. Install the extra with: pip install '.[heic]', or save it as JPEG.",
            "needs_heic",
        )
    packed = data.startswith(b"\x1f\x8b")
    start = _unpacked(data) if packed else data[:100_000]
    for signature, kind, remedy in _KINDS:
        if re.match(signature, start, re.DOTALL):
            return InputError(f"'{name}' is {kind}, which is not read as a picture. {remedy}", "format_unsupported")
    if PurePath(name).suffix.lower()[1:] in SUFFIXES and not packed:
        return InputError(
            f"'{name}' is damaged or is not an image. Save it again as PNG, JPEG, TIFF or WebP.", "picture_damaged"
        )
    return InputError(f"'{name}' is not an image of a kind that semcont reads. {_EXPORT}", "format_unsupported")


def too_large(name: str) -> InputError:
    return InputError(
        f"'{name}' is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down.", "picture_too_large"
    )


def _unpacked(data: bytes) -> bytes:
    """The start of a gzip file's content."""
    try:
        return zlib.decompressobj(wbits=31).decompress(data[:100_000], 1000)
    except zlib.error:
        return b""
