"""Drawn faces, one per seed, and the sets of them that the glasses experiment uses."""

import re

import numpy as np
from PIL import Image

from semcont.modalities.image.drawn import backdrop, face_parts, glasses, hair
from semcont.modalities.image.drawn.looks import Looks, dice
from semcont.modalities.image.drawn.pen import Pen

# In both sets, the faces of odd seed wear glasses.
TEST_SEEDS = range(100)
TRAINING_SEEDS = range(1000, 2000)
DEFAULT_SEED = 44
_REFERENCE_STYLES = ("auto", "rimless", "auto", "partial")


def seed_of(name: str) -> int | None:
    """The seed of `face` or `face:N`, and None for any other name."""
    found = re.fullmatch(r"face(?::([0-9]{1,9}))?", name)
    return int(found[1] or DEFAULT_SEED) if found else None


def paper_references() -> list[tuple[str, str, bool]]:
    """48 test faces without glasses: each one's name, its style, and whether its series truly ends in glasses."""
    styles = _REFERENCE_STYLES * 12
    return [(f"face:{seed}", style, style != "partial") for seed, style in zip(TEST_SEEDS[::2], styles, strict=False)]


def draw(looks: Looks, size: tuple[int, int]) -> np.ndarray:
    """The face without glasses, as (H, W, 3) float32 in 0..1."""
    fine = int(np.clip(1024 // min(size), 1, 4))  # painted larger and averaged down, for smooth edges
    image = Image.new("RGB", (size[1] * fine, size[0] * fine))
    page = Pen(image, complex(*image.size) / 2, min(image.size))
    backdrop.background(page, looks)
    _person(page, looks)

    rng = dice(looks.seed, "lamp")
    lamp = rng.uniform(0.93, 1.03) * (1 + rng.uniform(-0.04, 0.04) * np.array([1, 0, -1]))
    falloff = 1 + 0.07 * looks.light * np.linspace(-1, 1, size[1])[:, None]
    return (np.asarray(image.reduce(fine)) / 255 * lamp * falloff).clip(0, 1).astype(np.float32)


def silhouette(looks: Looks, size: tuple[int, int]) -> np.ndarray:
    """Where the person is, as booleans: there it hardly matters whether she is drawn on black or on white."""
    black, white = (Image.new("RGB", size[::-1], colour) for colour in ("black", "white"))
    for image in (black, white):
        _person(Pen(image, complex(*image.size) / 2, min(size)), looks)
    return (np.asarray(white, float) - np.asarray(black)).mean(axis=-1) < 128


def _person(page: Pen, looks: Looks) -> None:
    pen = page.moved(looks.centre, looks.unit)
    hair.behind(pen, looks)
    backdrop.body(pen.moved(0, np.exp(-0.4j * np.angle(looks.unit))), looks)  # shoulders tilt less than the head
    hair.on_shoulders(pen, looks)
    if looks.cut not in ("scarf", "long", "waves", "bob"):
        face_parts.ears(pen, looks)
    skin = face_parts.head(pen, looks)
    for part in (face_parts.beard, face_parts.nose, face_parts.mouth, face_parts.eyes, face_parts.brows):
        part(pen, looks)
    hair.in_front(pen, looks, skin)


def eyes(looks: Looks, size: tuple[int, int]) -> tuple[complex, complex]:
    """The left and the right eye as x + yj, in pixels from the picture's top left corner."""
    left, right = (looks.centre + looks.unit * (looks.turn + side * looks.eye_gap) for side in (-1, 1))
    middle = complex(size[1], size[0]) / 2
    return middle + min(size) * left, middle + min(size) * right


def with_glasses(picture: np.ndarray, looks: Looks, style: str = "auto") -> np.ndarray:
    """The drawn face, wearing glasses."""
    size = picture.shape[0], picture.shape[1]
    at = glasses.from_eyes(glasses.pixel_centres(size), *eyes(looks, size))
    return glasses.wear(picture, at, style, looks.seed, looks.turn / looks.eye_gap)
