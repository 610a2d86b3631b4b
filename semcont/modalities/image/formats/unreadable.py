"""Saying what a file is, when it is no picture that semcont reads."""

import re
from pathlib import PurePath

from semcont.core.errors import InputError
from semcont.modalities.image.formats import kinds

MAX_PIXELS = 120_000_000
_EXPORT = "Export it as PNG or TIFF."
_FRAMES = "Export its frames as PNG or TIFF, and give those as a series."
_BY_ITSELF = "Give it by itself, as a series."
# How a file begins, what it is then, and what to do. The first that matches holds.
_KINDS = (
    (rb".{128}DICM", "the index of a DICOM disc", "Give the folder that holds one series' files."),
    (kinds.NIFTI, "a NIfTI volume", _BY_ITSELF),
    (rb"NRRD|.{208}MAP ", "an NRRD or MRC volume", _FRAMES),
    (rb".{4}ftypcrx |FUJIFILM|IIR[OS]|IIU\0", "a camera's raw file", _EXPORT),
    (kinds.VIDEO, "a video", _BY_ITSELF),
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
    (rb"\x93NUMPY|PK\x03\x04", "a zip or a NumPy file", _BY_ITSELF),
)


def unreadable(data: bytes, name: str) -> InputError:
    """Only a file that is named as a picture, and is nothing else that we know, may be damaged."""
    if re.match(rb"(?s).{4}ftyp(hei|m[is]f1)", data):
        return InputError(
            f"'{name}' is a HEIC photo. Install the extra with: pip install '.[heic]', or save it as JPEG.",
            "needs_heic",
        )
    packed = data.startswith(b"\x1f\x8b")
    start = kinds.unpacked(data[:100_000])
    for signature, kind, remedy in _KINDS:
        if kinds.begins_as(signature, start):
            return InputError(f"'{name}' is {kind}, which is not read as a picture. {remedy}", "format_unsupported")
    if kinds.is_named_a_picture(PurePath(name)) and not packed:
        return InputError(
            f"'{name}' is damaged or is not an image. Save it again as PNG, JPEG, TIFF or WebP.", "picture_damaged"
        )
    return InputError(f"'{name}' is not an image of a kind that semcont reads. {_EXPORT}", "format_unsupported")


def too_large(name: str) -> InputError:
    return InputError(
        f"'{name}' is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down.", "picture_too_large"
    )
