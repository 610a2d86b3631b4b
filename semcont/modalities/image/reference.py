"""The picture that a variation starts from: bundled, a file, or an array."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.files import MB, check_file, read_file, start_of
from semcont.core.paths import ASSETS
from semcont.modalities.image.bands import gathered
from semcont.modalities.image.canvas import TURNED_GREY, Canvas
from semcont.modalities.image.drawn import faces, shapes
from semcont.modalities.image.drawn.looks import Looks
from semcont.modalities.image.formats import kinds
from semcont.modalities.image.formats.decoding import pages, reel
from semcont.modalities.image.formats.page import FIRST_FRAME, Page, from_array
from semcont.modalities.image.images import pictures
from semcont.modalities.image.ready.arrays import arrays_in
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.subject.settings import SubjectSettings

MAX_IMAGE_BYTES = 1024 * MB
_FACE_SIZE = (224, 224)  # where no model says otherwise


def gallery() -> dict[str, dict[str, str]]:
    """The bundled photos by name, each with its `file` and `credit`."""
    photos = json.loads((ASSETS / "gallery.json").read_text(encoding="utf-8"))
    # A close-up of the astronaut, whose face is too small in the whole photo for glasses to change its class.
    return photos | {"portrait": photos["astronaut"] | {"file": "portrait.jpg"}}


def bundled_images() -> list[str]:
    return [*reversed(shapes.SHAPES), "face", *gallery()]


def is_drawn(name: str) -> bool:
    return name in shapes.SHAPES or faces.seed_of(name) is not None


def is_bundled(name: str) -> bool:
    return is_drawn(name) or name in gallery()


@lru_cache(maxsize=16)
def _drawn_face(seed: int) -> np.ndarray:
    """A form asks for the same few at every rerun."""
    return faces.draw(Looks.of(seed), _FACE_SIZE)


def first_page(image: str | np.ndarray, settings: ImageSettings, channels: int | None = None) -> Page:
    if isinstance(image, np.ndarray):
        return from_array(image)
    if image in shapes.SHAPES:
        return Page(1 - shapes.draw((64, 64), shapes.SHAPES.index(image))[..., None])
    if (seed := faces.seed_of(image)) is not None:
        return Page(_drawn_face(seed).copy())
    path = ASSETS / gallery()[image]["file"] if image in gallery() else Path(image)
    if path.name.lower().startswith("face:") and not path.exists():
        raise InputError(f"There is no image '{path.name}'. Give face:N, with N from 0 to 999999999.", "unknown_image")
    if not path.suffix and not path.exists():
        words = f"There is no image '{path.name}'. Give a file, or one of: {', '.join(bundled_images())}."
        raise InputError(words, "unknown_image")
    if path.suffix.lower() == ".npy":
        check_file(path, "image", MAX_IMAGE_BYTES)
        return from_array(next(iter(arrays_in(path).values())).whole())
    if found := reel(path, settings.plane):
        number, reduced = found.still()
        (page,), has_more = found.pages([number]), found.count > 1
    else:
        stored = pages(read_file(path, "image", MAX_IMAGE_BYTES), path.name)
        page, *others = islice(gathered(stored, channels, settings.bands), 2)
        reduced, has_more = FIRST_FRAME, bool(others)
    if has_more:
        page.notes.insert(0, reduced)
    return page


def read_picture(
    image: str | np.ndarray, settings: ImageSettings, channels: int | None = 3
) -> tuple[np.ndarray, list[Note]]:
    """The whole picture, at its own size, and what was changed to read it. `channels` are the model's."""
    page = first_page(image, settings, channels)
    notes: list[Note] = []
    if isinstance(image, str) and is_drawn(image) and channels in (None, 1, 3):
        return page.pixels, notes
    return next(pictures(lambda: [page], settings, notes, channels)), notes


@dataclass(frozen=True)
class PictureReference:
    pixels: np.ndarray  # as the model sees it
    canvas: Canvas
    settings: ImageSettings
    shape: str | None = None  # set for a drawn shape, which is drawn anew instead of resampled
    notes: tuple[Note, ...] = ()
    face: Looks | None = None  # set for a drawn face
    photo: str | None = None  # the name of a bundled photo
    whole: tuple[int, ...] | None = None  # the shape that a picture had before it was fitted; None if drawn
    is_scan: bool = False  # its file is a medical one
    subject: SubjectSettings = field(default_factory=SubjectSettings)
    # Its subject, once that is asked for. It travels with the reference to a worker, which may lack the mask's file.
    found: dict[SubjectSettings, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def frame(self) -> np.ndarray:
        return self.pixels

    @classmethod
    def load(cls, image: str | np.ndarray, canvas: Canvas, settings: ImageSettings) -> "PictureReference":
        if isinstance(image, str) and is_drawn(image):
            canvas = canvas.suited(_FACE_SIZE)
        if isinstance(image, str) and image in shapes.SHAPES:
            return cls(ink(canvas, shapes.SHAPES.index(image)), canvas, settings, image)
        if isinstance(image, str) and (seed := faces.seed_of(image)) is not None and not canvas.has_bands:
            face = Looks.of(seed)
            pixels = canvas.in_channels(faces.draw(face, canvas.size)).astype(np.float32)
            grey = (TURNED_GREY,) if canvas.channels == 1 else ()
            return cls(pixels, canvas, settings, notes=grey, face=face)
        picture, notes = read_picture(image, settings, canvas.channels)
        canvas = canvas.suited(picture.shape)
        notes += canvas.changes(picture.shape, settings.fit)
        photo = image if isinstance(image, str) and image in gallery() else None
        pixels = canvas.place(picture, settings.fit)
        is_scan = isinstance(image, str) and not is_bundled(image) and kinds.is_scan(start_of(Path(image)), image)
        return cls(pixels, canvas, settings, notes=tuple(notes), photo=photo, whole=picture.shape, is_scan=is_scan)


def ink(canvas: Canvas, morph: float, angle: float = 0.0) -> np.ndarray:
    """A black shape on white."""
    return np.repeat(1 - shapes.draw(canvas.size, morph, angle)[..., None], canvas.channels, axis=-1)
