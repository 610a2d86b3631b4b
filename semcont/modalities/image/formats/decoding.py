"""From an image file's bytes to upright pages that still hold the numbers as stored."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, ImageSequence

from semcont.core.errors import InputError, brief
from semcont.core.extras import need
from semcont.core.files import MB, check_file, start_of
from semcont.modalities.image.formats import kinds
from semcont.modalities.image.formats.colour import from_pillow
from semcont.modalities.image.formats.page import ORIENTATION, Page, check_size, from_bands, split_alpha, stated_white
from semcont.modalities.image.formats.reel import Reel
from semcont.modalities.image.formats.unreadable import too_large, unreadable

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()

MAX_VIDEO_BYTES = 4096 * MB
# Pillow knows more formats, but hands some of them (EPS) to an outside program.
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "PPM", "JPEG2000")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_JP2, _CODESTREAM = b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"


def pages(data: bytes, name: str) -> Iterator[Page]:
    try:
        if kinds.is_dicom(data, name):
            need("pydicom", "dicom", f"'{name}' is a DICOM file")
            from semcont.modalities.image.formats import dicom

            yield from dicom.pages(data, name)
        elif data.startswith(_TIFF):
            from semcont.modalities.image.formats import tiff

            yield from tiff.pages(data, name)
        elif data.startswith((_JP2, _CODESTREAM)):
            yield _jpeg2000(data, name)
        else:
            yield from _pillow(data, name)
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise too_large(name) from None
    except Image.UnidentifiedImageError:
        raise unreadable(data, name) from None
    except NotImplementedError as error:
        raise InputError(
            f"'{name}' is stored in a way that semcont does not read ({brief(error)}). Export it as PNG.",
            "format_unsupported",
        ) from None
    except Exception as error:  # decoders raise anything on a damaged file
        raise InputError(f"'{name}' is damaged ({brief(error)}). Save or copy it again.", "picture_damaged") from None


def reel(path: Path, plane: str) -> Reel | None:
    """The file as a volume or a video, if it is one."""
    start = start_of(path)
    if kinds.is_dicom(start, path.name):
        return None
    if kinds.begins_as(kinds.NIFTI, kinds.unpacked(start)):
        need("nibabel", "nifti", f"'{path.name}' is a NIfTI volume")
        from semcont.modalities.image.formats.nifti import Volume

        return Volume(path, plane)
    if kinds.begins_as(kinds.VIDEO, start):
        check_file(path, "video", MAX_VIDEO_BYTES)
        from semcont.modalities.image.formats.video import Clip

        return Clip(path)
    if start and path.name.lower().endswith(kinds.VOLUMES + kinds.VIDEOS):
        raise InputError(f"'{path.name}' is damaged, or is not what its name says. Save it again.", "picture_damaged")
    return None


def _pillow(data: bytes, name: str) -> Iterator[Page]:
    Image.init()
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        file = Image.open(io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN])
    check_size(name, file.width * file.height)
    # Pillow would bring deep colour down to 8 bits, and little is then left of 12 bits stored in 16.
    if file.format == "PNG" and data[24] == 16:
        yield from _deep_png(file, data)
        return
    if file.format == "PPM" and data[:2] in (b"P2", b"P3", b"P5", b"P6"):
        yield _netpbm(file, data)
        return
    # Phones keep depth maps and previews as further pictures in JPEG and HEIC files.
    for frame in [file] if file.format in ("MPO", "HEIF") else ImageSequence.Iterator(file):
        if frame.info.get("default_image") and frame.tell() == 0:  # an animated PNG's poster
            continue
        check_size(name, frame.width * frame.height)
        page = from_pillow(frame, frame.info.get("icc_profile"))
        page.turn_upright(frame.getexif().get(ORIENTATION, 1))
        yield page


def _deep_png(file: ImageFile.ImageFile, data: bytes) -> Iterator[Page]:
    import imagecodecs

    count = getattr(file, "n_frames", 1)
    first = 1 if file.info.get("default_image") else 0
    for index in range(first, count):
        page = split_alpha(imagecodecs.png_decode(data) if count == 1 else imagecodecs.apng_decode(data, index))
        page.profile = file.info.get("icc_profile")
        page.turn_upright(file.getexif().get(ORIENTATION, 1))
        yield page


def _netpbm(file: ImageFile.ImageFile, data: bytes) -> Page:
    start = file.tile[0].offset
    highest = int(re.sub(rb"#.*", b"", data[:start]).split()[-1])
    shape = (file.height, file.width, len(file.getbands()))
    kind = np.dtype(np.uint8 if highest < 256 else np.uint16)
    if data[:2] in (b"P2", b"P3"):
        values = np.fromstring(re.sub(rb"#.*", b"", data[start:]), kind, sep=" ")
    else:
        values = np.frombuffer(data, kind.newbyteorder(">"), np.prod(shape), start).astype(kind)
    return Page(values.reshape(shape), white=None if highest in (255, 65535) else highest)


def _jpeg2000(data: bytes, name: str) -> Page:
    import imagecodecs

    start = data.index(_CODESTREAM)
    boxes = data[:start]
    right, bottom, left, top, bands, depth = struct.unpack_from(">4I16xHB", data, start + 8)
    check_size(name, (right - left) * (bottom - top), bands)
    signed, bits = depth > 127, depth % 128 + 1
    cmyk = b"colr\1\0\0\0\0\0\x0c" in boxes
    subsampled = set(data[start + 43 : start + 42 + 3 * bands : 3]) != {1}
    if cmyk or subsampled:
        return next(_pillow(data, name))
    palette, profile = b"pclr" in boxes, None
    if (at := boxes.find(b"colr\x02")) > 0 and not palette:
        # The decoder would apply the profile itself, and wrongly to deep data, so it gets the bare pixels.
        profile, data = boxes[at + 7 : at - 4 + int.from_bytes(boxes[at - 4 : at])], data[start:]
    array = np.atleast_3d(imagecodecs.jpeg2k_decode(data, planar=False))
    white = None if signed or palette else stated_white(bits)
    # A fourth band is alpha only where a box defines it so. In aerial photos it is infrared.
    has_alpha = not boxes or re.search(rb"(?s)cdef..(.{6})*..\0[\x01\x02]", boxes)
    are_bands = bands > 4 or (bands == 4 and not has_alpha)
    page = from_bands(array, white) if are_bands else split_alpha(array, white)
    page.profile = profile
    return page
