"""DICOM, through pydicom. Nothing that this returns for a note or a picture tells of the patient."""

import io
import logging
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pydicom
from pydicom import Dataset, pixels, uid

from semcont.core.errors import InputError, Note
from semcont.modalities.image.formats import dicom_jpeg
from semcont.modalities.image.formats.page import Page, Shading, check_size, stated_white

logging.getLogger("pydicom").propagate = False  # it would print the tags that it finds invalid
_BURNT_IN = Note("marked as having text burnt into the pixels, which may name the patient", "text_burnt_in")
_BARE_SYNTAXES = {True: uid.ImplicitVRLittleEndian, False: uid.ExplicitVRLittleEndian}


class Header(NamedTuple):
    has_picture: bool
    series: str
    position: float | None  # along the line that stands upright on the slice
    number: int | None


def header(data: bytes) -> Header:
    with warnings.catch_warnings(action="ignore"):
        file = pydicom.dcmread(io.BytesIO(data), stop_before_pixels=True, force=True)
        corner, axes = (np.array(file.get(f"Image{part}Patient") or [], float) for part in ("Position", "Orientation"))
        position = float(np.cross(axes[:3], axes[3:]) @ corner) if (corner.size, axes.size) == (3, 6) else None
        number = file.get("InstanceNumber")
        return Header(
            has_picture="Rows" in file,
            series=str(file.get("SeriesInstanceUID", "")),
            position=position,
            number=int(number) if isinstance(number, int) else None,
        )


def pages(data: bytes, name: str) -> Iterator[Page]:
    with warnings.catch_warnings(action="ignore"):
        file = pydicom.dcmread(io.BytesIO(data), force=True)
        if not any(key in file for key in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
            words = f"'{name}' is a DICOM file without a picture, or is cut off. Give the image, or copy it again."
            raise InputError(words, "picture_damaged")
        check_size(name, file.Rows * file.Columns, file.get("SamplesPerPixel", 1))
        if "TransferSyntaxUID" not in file.file_meta:
            file.file_meta.TransferSyntaxUID = _BARE_SYNTAXES[bool(file.original_encoding[0])]
        plugin = dicom_jpeg.NAME if file.file_meta.TransferSyntaxUID in dicom_jpeg.SYNTAXES else ""
        count, frames = int(file.get("NumberOfFrames") or 1), pixels.iter_pixels(file, decoding_plugin=plugin)
    for number in range(count):
        with warnings.catch_warnings(action="ignore"):
            if (stored := next(frames, None)) is None:
                raise EOFError("it ends before its last frame")
            page = _page(file, number, stored)
        if file.get("BurnedInAnnotation") == "YES":
            page.notes.append(_BURNT_IN)
        yield page


def _page(file: Dataset, number: int, stored: np.ndarray) -> Page:
    kind = file.PhotometricInterpretation
    white = stated_white(file.BitsStored) if stored.dtype.kind == "u" else None
    if kind == "PALETTE COLOR":
        colours = pixels.apply_color_lut(stored, file)[..., :3]
        return Page(colours, white=65535 if colours.max() > 255 else 255)
    if stored.ndim == 3:  # pydicom has turned YBR into RGB
        return Page(stored, white=white)
    values = pixels.apply_modality_lut(stored, _holder(file, number, "PixelValueTransformationSequence"))
    if np.array_equal(values, stored):
        values = stored
    else:
        white = None
    shading = _shading(_holder(file, number, "FrameVOILUTSequence"))
    return Page(values[..., None], white=white, shading=shading, inverted=kind == "MONOCHROME1")


def _holder(file: Dataset, number: int, group: str) -> Dataset:
    """An enhanced multi-frame file keeps a frame's tags in a group: the frame's own, or one that all share."""
    own = file.get("PerFrameFunctionalGroupsSequence", [])[number : number + 1]
    groups = [*own, *file.get("SharedFunctionalGroupsSequence", [])]
    return next((one[group][0] for one in groups if one.get(group)), file)


def _first(value: Any) -> float | None:
    """A file may offer several windows."""
    return None if value in (None, "") else float(np.ravel(value)[0])


def _shading(tags: Dataset) -> Shading | None:
    if tables := tags.get("VOILUTSequence"):
        white = 2 ** tables[0].LUTDescriptor[2] - 1
        return Shading("the file's table of greys", lambda values: pixels.apply_voi(_whole(values), tags) / white)
    centre, width = _first(tags.get("WindowCenter")), _first(tags.get("WindowWidth"))
    function = tags.get("VOILUTFunction") or "LINEAR"
    if centre is None or width is None or width <= (1 if function == "LINEAR" else 0):
        return None
    # pydicom shades into the range of the stored numbers, so it is told of plain ones.
    window = Dataset()
    window.PhotometricInterpretation, window.BitsStored, window.PixelRepresentation = "MONOCHROME2", 16, 0
    window.WindowCenter, window.WindowWidth, window.VOILUTFunction = f"{centre:.9g}", f"{width:.9g}", function

    def shade(values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):  # far outside a sigmoid's window
            return pixels.apply_windowing(values, window) / 65535

    return Shading(f"the file's window, of centre {centre:g} and width {width:g}", shade)


def _whole(values: np.ndarray) -> np.ndarray:
    return np.rint(values).astype(np.int64)
