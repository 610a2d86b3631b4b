"""From an image file's bytes to upright pages that still hold the numbers as stored."""

import io
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageChops, ImageCms, ImageOps, ImageSequence

from semcont.errors import InputError, brief

with suppress(ImportError):
    import pillow_heif

    pillow_heif.register_heif_opener()

SUFFIXES = (
    "png", "jpg", "jpeg", "jfif", "webp", "avif", "heic", "heif", "tif", "tiff", "gif", "bmp", "pgm", "ppm", "jp2",
)  # fmt: skip
MAX_PIXELS = 120_000_000
# Pillow knows more formats, but hands some of them (EPS) to an outside program.
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP", "PPM", "JPEG2000")
_ORIENTATION = 0x0112
_TURNED = "turned upright as its EXIF tag says"


@dataclass
class Page:
    pixels: np.ndarray  # (H, W, 1 or 3), any numeric type
    alpha: np.ndarray | None = None  # (H, W, 1) in 0..1
    profile: bytes | None = None  # a colour profile that is still to be applied
    notes: list[str] = field(default_factory=list)


def split_alpha(array: np.ndarray) -> Page:
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] > 4 or array.size == 0:
        raise InputError(f"An array of shape {array.shape} is no grey or colour picture. Save it as grey or RGB.")
    if array.shape[2] in (1, 3):
        return Page(array)
    alpha = array[..., -1:].astype(np.float32)
    opaque = np.iinfo(array.dtype).max if array.dtype.kind == "u" else 1 if alpha.max() <= 1 else 255
    return Page(array[..., :-1], alpha / opaque if alpha.min() < opaque else None)


def to_srgb(image: Image.Image, profile: bytes, notes: list[str]) -> Image.Image:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        converted = ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
    except (OSError, ImageCms.PyCMSError):
        notes.append("read as sRGB, because its colour profile is unusable")
        return image
    # Whether a profile is sRGB already is judged by its effect, since its name can be anything.
    if converted is None or np.max(ImageChops.difference(converted, image.convert("RGB")).getextrema()) <= 1:
        return image
    notes.append("converted from its colour profile to sRGB")
    return converted


def pages(data: bytes, name: str) -> Iterator[Page]:
    try:
        yield from _deep_tiff(data, name) if _is_deep_tiff(data) else _pillow(data, name)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise _too_large(name) from None
    except Image.UnidentifiedImageError:
        if data[4:8] == b"ftyp" and data[8:12] in (b"heic", b"heix", b"mif1") and "HEIF" not in Image.OPEN:
            raise InputError(
                f"'{name}' is a HEIC photo. Install the extra with: pip install '.[heic]', or save it as JPEG."
            ) from None
        raise InputError(f"'{name}' is damaged or is not an image. Save it again as PNG, JPEG, TIFF or WebP.") from None
    except Exception as error:  # decoders raise anything on a damaged file
        raise InputError(f"'{name}' is damaged ({brief(error)}). Save or copy it again.") from None


def _too_large(name: str) -> InputError:
    return InputError(f"'{name}' is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down.")


def _pillow(data: bytes, name: str) -> Iterator[Page]:
    Image.init()
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        file = Image.open(io.BytesIO(data), formats=[known for known in _FORMATS if known in Image.OPEN])
    # Phones keep depth maps and previews as further pictures in JPEG and HEIC files.
    for frame in [file] if file.format in ("MPO", "HEIF") else ImageSequence.Iterator(file):
        if frame.width * frame.height > MAX_PIXELS:
            raise _too_large(name)
        orientation = frame.getexif().get(_ORIENTATION, 1)
        if file.format == "PNG" and data[24] == 16 and frame.mode in ("RGB", "RGBA", "LA"):
            import imagecodecs  # Pillow would drop the low byte, which is most of a 12-bit picture

            page = split_alpha(_upright(imagecodecs.png_decode(data), orientation))
            page.profile = frame.info.get("icc_profile")
        else:
            page = _from_pillow(ImageOps.exif_transpose(frame))
        if orientation in range(2, 9):
            page.notes.append(_TURNED)
        yield page


def _from_pillow(image: Image.Image) -> Page:
    if image.mode[0] in "IF":
        return split_alpha(np.asarray(image))
    notes: list[str] = []
    profile = image.info.get("icc_profile")
    alpha = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
        alpha = split_alpha(np.asarray(image)).alpha
    if image.mode == "CMYK":
        notes.append("converted from CMYK")
    elif image.mode in ("1", "L", "LA"):
        return Page(np.asarray(image.convert("L"))[..., None], alpha)
    else:
        image = image.convert("RGB")
    if profile:
        image = to_srgb(image, profile, notes)
    return Page(np.asarray(image.convert("RGB")), alpha, notes=notes)


def _is_deep_tiff(data: bytes) -> bool:
    if data[:4] not in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        return False
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        return file.pages.first.bitspersample > 8


def _deep_tiff(data: bytes, name: str) -> Iterator[Page]:
    import tifffile

    with tifffile.TiffFile(io.BytesIO(data)) as file:
        for entry in file.pages:
            tiff = entry.aspage()
            if tiff.is_reduced:
                continue
            if tiff.size > 4 * MAX_PIXELS or tiff.imagewidth * tiff.imagelength > MAX_PIXELS:
                raise _too_large(name)
            array = tiff.asarray()
            if "S" in tiff.axes:
                array = np.moveaxis(array, tiff.axes.index("S"), -1)
            full = 2**tiff.bitspersample - 1 if array.dtype.kind == "u" else 1
            kind = tifffile.PHOTOMETRIC(tiff.photometric).name
            if kind == "MINISWHITE":
                array = full - array
            elif kind == "SEPARATED":
                array = (1 - array[..., :3] / full) * (1 - array[..., 3:4] / full)
            elif kind not in ("MINISBLACK", "RGB"):
                raise InputError(f"'{name}' stores its colours as {kind}. Export it as grey or RGB.")
            orientation = tiff.tags.valueof(_ORIENTATION, 1)
            page = split_alpha(_upright(array, orientation))
            page.profile = tiff.iccprofile if kind == "RGB" else None
            page.notes += [_TURNED] * (orientation in range(2, 9)) + ["converted from CMYK"] * (kind == "SEPARATED")
            yield page


def _upright(array: np.ndarray, orientation: int) -> np.ndarray:
    if orientation in (5, 6, 7, 8):
        array = array.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        array = array[::-1]
    return array[:, ::-1] if orientation in (2, 3, 6, 7) else array
