"""Where a picture's subject is. It never comes from the model or the explainer under test."""

from collections.abc import Callable

import numpy as np

from semcont.core.cache import Cache
from semcont.core.digests import digest, key
from semcont.core.errors import InputError
from semcont.modalities.image.canvas import resize
from semcont.modalities.image.drawn import faces
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject import clicking, guessing, marks, network, outline

_VERSION = 1  # raise it when the same picture and marks give another subject
_SIDE = 256  # a larger picture is outlined at this size
_TINY = 48  # pixels a side
_FLAT = 0.01  # a standard deviation
_BLACK = 0.04


def subject_of(reference: PictureReference) -> np.ndarray:
    """An (H, W) mask in the model's frame: 1 on the subject, 0 off it, and at most a half on its soft edge."""
    if reference.subject not in reference.found:
        mask = np.zeros(reference.canvas.size, bool)
        mask[marks.shown(reference)] = _outlined(reference)
        reference.found[reference.subject] = mask
    return outline.softened(reference.found[reference.subject])


def _no_subject(why: str) -> InputError:
    words = f"No subject was found, since {why}. Give a box around it as subject.box, such as 0.2,0.1,0.8,0.9."
    return InputError(words, "no_subject", "subject.box")


def _outlined(reference: PictureReference) -> np.ndarray:
    given, pixels = reference.subject, reference.pixels[marks.shown(reference)]
    if given.mask and given.box:
        words = "The subject has both a mask and a box. Give only one of subject.mask and subject.box."
        raise InputError(words, "mask_and_box", "subject.mask", "subject.box")
    on, off = marks.clicks(reference, "on"), marks.clicks(reference, "off")
    picture, size = _in_colour(pixels), (pixels.shape[0], pixels.shape[1])
    features = None
    if given.mask:
        mask = marks.mask(reference)
    elif given.box:
        corners = marks.box(reference)
        (mask,) = _kept("box", [picture, corners], lambda: [outline.in_box(picture, corners)])
    elif reference.shape:
        mask = pixels[..., 0] < 1
    elif reference.face:
        mask = faces.silhouette(reference.face, size)
    else:
        mask, features = _found(reference, picture, may_be_empty=bool(len(on)))
    if len(on) or len(off):
        small = outline.enlarged(mask, (picture.shape[0], picture.shape[1]))
        mask = clicking.corrected(picture, small, on, off, features)
    if not mask.any() or mask.all():
        raise _no_subject(f"the marks leave {'no background' if mask.any() else 'nothing of it'}")
    return outline.enlarged(mask, size)


def _found(
    reference: PictureReference, picture: np.ndarray, may_be_empty: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The subject, and the features of the picture's patches if the network has seen it."""
    mask, features = np.zeros(picture.shape[:2], bool), None
    if reference.canvas.has_bands:
        why = "this is no photo in grey or colour"
    elif min(*picture.shape[:2], *(reference.whole or picture.shape)[:2]) < _TINY:
        why = "the picture is too small"
    elif picture.std(axis=(0, 1)).max() < _FLAT:
        why = "the picture is blank"
    else:
        mask, features = _kept("found", [picture], lambda: _guessed(picture))
        features = features.astype(np.float32)
        why = "" if mask.any() else "no one thing stands out from a background, as in a texture or a close-up"
        if not why and (picture[~mask].max(axis=-1) < _BLACK).mean() > 0.8:
            mask, why = np.zeros_like(mask), "the picture looks like a scan, with only black around it"
    if why and not may_be_empty:
        raise _no_subject(why)
    return mask, features


def _guessed(picture: np.ndarray) -> list[np.ndarray]:
    patches, size = network.patches(picture), (picture.shape[0], picture.shape[1])
    mask = np.zeros(size, bool)
    if (scores := guessing.scores(patches)) is not None:
        rough = outline.tidied(resize(scores, size, "bicubic") > 0)
        mask = outline.tidied(outline.snapped(picture, rough))
    return [mask, patches.features.astype(np.float16)]


def _kept(what: str, inputs: list[np.ndarray], make: Callable[[], list[np.ndarray]]) -> list[np.ndarray]:
    cache, name = Cache(), key("subject", what, _VERSION, network.COMMIT, *map(digest, inputs))
    if (made := cache.get(name)) is None:
        cache.put(name, made := make())
    return made


def _in_colour(pixels: np.ndarray) -> np.ndarray:
    """With three channels, and no larger than is needed."""
    scale = min(1, _SIDE / np.sqrt(pixels.shape[0] * pixels.shape[1]))
    size = max(1, round(pixels.shape[0] * scale)), max(1, round(pixels.shape[1] * scale))
    bands = np.linspace(0, pixels.shape[2] - 1, 3).round().astype(int)
    return np.stack([resize(pixels[..., band], size, "bilinear") for band in bands], axis=-1)
