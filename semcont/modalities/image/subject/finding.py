"""Where a picture's subject is. It never comes from the model or the explainer under test."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from semcont.core.cache import Cache
from semcont.core.digests import digest, key
from semcont.core.errors import InputError, Note
from semcont.modalities.image.canvas import resize
from semcont.modalities.image.drawn import faces
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject import clicking, guessing, marks, network, outline

_VERSION = 3  # raise it when the same picture and marks give another subject
_SIDE = 256  # a larger picture is outlined at this size
_TINY = 48  # pixels a side
_FLAT = 0.01  # a standard deviation
_BLACK = 0.04
_FIELD_OF_VIEW = 0.6  # of the picture, such as the disc of a retina
_CLOSE_UP = Note(
    "One thing seems to fill the picture, so its middle is taken as the subject, and the rest of it counts as "
    "background. For another part, give subject.box.",
    "subject_fills_picture",
    "subject.box",
)


class _Subject(NamedTuple):
    mask: np.ndarray  # booleans
    features: np.ndarray | None = None  # of the picture's patches, if the network has seen it
    notes: tuple[Note, ...] = ()


def subject_of(reference: PictureReference) -> np.ndarray:
    """An (H, W) mask in the model's frame: 1 on the subject, 0 off it, and at most a half on its soft edge."""
    return outline.softened(_remembered(reference)[0])


def subject_notes(reference: PictureReference) -> tuple[Note, ...]:
    """What the user should know of that subject."""
    return _remembered(reference)[1]


def _remembered(reference: PictureReference) -> tuple[np.ndarray, tuple[Note, ...]]:
    if reference.subject not in reference.found:
        subject, mask = _outlined(reference), np.zeros(reference.canvas.size, bool)
        mask[marks.shown(reference)] = subject.mask
        reference.found[reference.subject] = mask, subject.notes
    return reference.found[reference.subject]


def _no_subject(why: str) -> InputError:
    words = f"No subject was found, since {why}. Give a box around it as subject.box, such as 0.2,0.1,0.8,0.9."
    return InputError(words, "no_subject", "subject.box")


def _outlined(reference: PictureReference) -> _Subject:
    """On the part of the frame that holds the picture."""
    pixels = reference.pixels[marks.shown(reference)]
    picture, on, off = _in_colour(pixels), marks.clicks(reference, "on"), marks.clicks(reference, "off")
    mask, features, notes = _before_clicks(reference, picture, may_be_empty=bool(len(on)))
    if len(on) or len(off):
        mask = clicking.corrected(picture, outline.resized(mask, picture), on, off, features)
    mask = outline.resized(mask, pixels)
    if not mask.any() or mask.all():
        raise _no_subject(f"what is marked leaves {'no background' if mask.any() else 'nothing of it'}")
    return _Subject(mask, notes=notes)


def _before_clicks(reference: PictureReference, picture: np.ndarray, may_be_empty: bool) -> _Subject:
    given = reference.subject
    if given.mask and given.box:
        words = "The subject has both a mask and a box. Give only one of subject.mask and subject.box."
        raise InputError(words, "mask_and_box", "subject.mask", "subject.box")
    if given.mask:
        return _Subject(marks.mask(reference))
    if given.box:
        corners = marks.box(reference)
        return _Subject(_kept("box", [picture, corners], lambda: [outline.in_box(picture, corners)])[0])
    if reference.shape:
        return _Subject(reference.pixels[..., 0] < 0.5)
    if reference.face:
        return _Subject(faces.silhouette(reference.face, reference.canvas.size))
    subject = _Subject(np.zeros(picture.shape[:2], bool))
    if not (why := _hopeless(reference, picture)):
        subject, why = _found(picture)
    if why and not may_be_empty:
        raise _no_subject(why)
    return subject


def _hopeless(reference: PictureReference, picture: np.ndarray) -> str | None:
    """Why the network need not be asked."""
    if reference.canvas.has_bands:
        return "this is no photo in grey or colour"
    if min(*picture.shape[:2], *(reference.whole or picture.shape)[:2]) < _TINY:
        return "the picture is too small"
    if picture.std(axis=(0, 1)).max() < _FLAT:
        return "the picture is blank"
    return "this is a scan, and no photo" if reference.is_scan else None


def _found(picture: np.ndarray) -> tuple[_Subject, str | None]:
    """The subject, or an empty one and the reason."""
    mask, features, is_close_up = _kept("found", [picture], lambda: _guessed(picture))
    nothing = _Subject(np.zeros_like(mask), features.astype(np.float32))
    if not mask.any() or mask.all():
        return nothing, "no one thing stands out from a background"
    is_on_black = (picture[~mask].max(axis=-1) < _BLACK).mean() > 0.8
    if is_on_black and (_is_grey(picture) or mask.mean() > _FIELD_OF_VIEW):
        return nothing, "the picture looks like a scan, with only black around it"
    return nothing._replace(mask=mask, notes=(_CLOSE_UP,) if is_close_up else ()), None


def _guessed(picture: np.ndarray) -> list[np.ndarray]:
    patches, mask = network.patches(picture), np.zeros(picture.shape[:2], bool)
    scores = guessing.standing_out(patches)
    # In grey, what fills the picture is more often a radiograph than a face.
    is_close_up = scores is None and not _is_grey(picture)
    if is_close_up:
        scores = guessing.middle_of_a_close_up(patches)
    if scores is not None:
        mask = outline.tidied(resize(scores, (picture.shape[0], picture.shape[1]), "bicubic") > 0)
        mask = mask if is_close_up else outline.tidied(outline.snapped(picture, mask))
    return [mask, patches.features.astype(np.float16), np.array(is_close_up)]


def _is_grey(picture: np.ndarray) -> bool:
    return bool(np.ptp(picture, axis=-1).mean() < _FLAT)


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
