"""Colour modes and colour profiles, brought to sRGB."""

import io

import numpy as np
from PIL import Image, ImageChops, ImageCms

from semcont.core.errors import Note
from semcont.modalities.image.formats.page import Page, split_alpha


def from_pillow(image: Image.Image, profile: bytes | None) -> Page:
    if image.mode[0] in "IF":
        return Page(np.asarray(image)[..., None], profile=profile)
    notes: list[Note] = []
    alpha = bands = None
    if image.has_transparency_data:
        image = image.convert("LA" if image.mode in ("1", "L", "LA") else "RGBA")
        bands = np.asarray(image)
        alpha = split_alpha(bands).alpha
    if image.mode in ("1", "L", "LA"):
        return Page(np.asarray(image.convert("L"))[..., None], alpha, profile, bands=bands)
    if image.mode == "CMYK":
        notes.append(Note("converted from CMYK", "from_cmyk"))
    else:
        image = image.convert("RGB")
    if profile:
        image = _to_srgb(image, profile, notes)
    return Page(np.asarray(image.convert("RGB")), alpha, notes=notes, bands=bands)


def apply_profile(picture: np.ndarray, profile: bytes, notes: list[Note]) -> np.ndarray:
    """A grey or RGB picture in 0..1, in sRGB."""
    if picture.shape[2] == 3:
        coarse = Image.fromarray((picture * 255).round().astype(np.uint8))
        converted = _to_srgb(coarse, profile, notes)
        return picture if converted is coarse else np.asarray(converted, np.float32) / 255
    # For grey a profile is one curve, and following that keeps the fine steps of deep data.
    ramp = Image.fromarray(np.arange(256, dtype=np.uint8)[None]).convert("RGB" if profile[16:19] == b"RGB" else "L")
    converted = _to_srgb(ramp, profile, notes, ImageCms.Flags.NOOPTIMIZE)
    if converted is ramp:
        return picture
    curve = np.asarray(converted.convert("L"))[0] / 255
    return np.interp(picture, np.linspace(0, 1, 256), curve).astype(np.float32)


def _to_srgb(
    image: Image.Image, profile: bytes, notes: list[Note], flags: ImageCms.Flags = ImageCms.Flags.NONE
) -> Image.Image:
    """The image itself where the profile changes nothing."""
    try:
        source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        notes.append(Note("read as sRGB, because its colour profile is unusable", "profile_unusable"))
        return image
    # Whether a profile is sRGB already is judged by its effect, since its name can be anything.
    if converted is None or np.max(ImageChops.difference(converted, image.convert("RGB")).getextrema()) <= 1:
        return image
    notes.append(Note("converted from its colour profile to sRGB", "profile_applied"))
    return converted
