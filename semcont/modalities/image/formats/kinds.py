"""Telling kinds of file apart, by their names or by how they begin."""

import re
import zlib
from contextlib import suppress
from pathlib import Path, PurePath

from semcont.core.files import start_of

SUFFIXES = (
    "png", "jpg", "jpeg", "jfif", "webp", "avif", "heic", "heif", "tif", "tiff", "gif", "bmp", "pgm", "ppm", "jp2",
    "dcm", "dicom", "ima",
)  # fmt: skip
VOLUMES = (".nii", ".nii.gz")
VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".3gp")
NIFTI = rb".{344}n[+i]1\0|.{4}n[+i]2\0"
VIDEO = rb".{4}(ftyp(?!avi|hei|m[is]f1|crx )|moov|mdat|wide)|RIFF.{4}AVI |\x1aE\xdf\xa3|\0\0\x01[\xb3\xba]|0&\xb2u"


def unpacked(start: bytes) -> bytes:
    """The start of a gzip file's content. That of any other file stays as it is."""
    if not start.startswith(b"\x1f\x8b"):
        return start
    with suppress(zlib.error):
        return zlib.decompressobj(wbits=31).decompress(start, 1000)
    return b""


def begins_as(signature: bytes, start: bytes) -> bool:
    return bool(re.match(signature, start, re.DOTALL))


def is_dicom(start: bytes, name: str) -> bool:
    """Old files lack the mark, and begin with their first group of tags."""
    is_bare = name.lower().endswith((".dcm", ".dicom", ".ima")) and start[:2] in (b"\2\0", b"\x08\0")
    return (start[128:132] == b"DICM" or is_bare) and name.upper() != "DICOMDIR"


def is_scan(start: bytes, name: str) -> bool:
    """DICOM or NIfTI. The name is enough, since a damaged file may tell of a patient too."""
    is_named_so = name.lower().endswith((".dcm", ".dicom", ".ima", *VOLUMES))
    return is_named_so or is_dicom(start, name) or begins_as(NIFTI, unpacked(start))


def is_named_a_picture(path: PurePath) -> bool:
    return path.suffix.lower()[1:] in SUFFIXES


def is_picture(path: Path) -> bool:
    """Scanners write DICOM under any name."""
    return is_named_a_picture(path) or is_dicom(start_of(path), path.name)
