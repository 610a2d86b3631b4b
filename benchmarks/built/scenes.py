"""Crops of photos, with a mark that tells the class among others that only draw the eye."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from benchmarks.workloads import SHARED

SIDE = 64
CLASSES = 4
# What reads objects is trained among the stamps' colours, and the other way round, so each ignores the other.
OBJECTS = np.array([(1, 0.05, 0.05), (0.05, 0.9, 0.1), (0.1, 0.15, 1), (1, 0.95, 0.05)], np.float32)
STAMPS = np.array([(1, 0.05, 1), (0.05, 1, 1), (0.55, 0.05, 0.9), (1, 0.55, 0.8)], np.float32)


class Box(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)

    def meets(self, other: "Box") -> bool:
        pairs = zip(self.slices, other.slices, strict=True)
        return all(ours.start < theirs.stop + 2 and theirs.start < ours.stop + 2 for ours, theirs in pairs)


class Scene(NamedTuple):
    picture: np.ndarray  # (H, W, 3) in 0..1
    answer: float  # the class, or a regression's value
    evidence: Box


def photos(held_out: bool) -> list[Path]:
    found = sorted((SHARED / "photos").glob("*.jpg"))
    if not found:
        raise FileNotFoundError("The built models need the photos in ../shared/photos.")
    return found[held_out::2]


@cache
def pixels(photo: Path, side: int) -> np.ndarray:
    with Image.open(photo) as image:
        return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BICUBIC), np.float32) / 255


def _outline(shape: int, box: Box) -> np.ndarray:
    y, x = np.linspace(-1, 1, box.height)[:, None], np.linspace(-1, 1, box.width)
    if shape == 0:
        return np.hypot(y, x) <= 1.05
    if shape == 1:
        return np.minimum(abs(y), abs(x)) < 0.45
    return abs(x) <= (y + 1.2) / 2 if shape == 2 else abs(y) + abs(x) <= 1.15


class Canvas:
    """A picture on which nothing covers anything else."""

    def __init__(self, picture: np.ndarray, rng: np.random.Generator) -> None:
        self.picture, self.rng = picture.copy(), rng
        self.taken: list[Box] = []

    @classmethod
    def cropped(cls, among: Sequence[Path], rng: np.random.Generator) -> "Canvas":
        photo = pixels(among[int(rng.integers(len(among)))], int(rng.choice([80, 112, 160])))
        top, left = rng.integers(len(photo) - SIDE + 1, size=2)
        crop = photo[top : top + SIDE, left : left + SIDE]
        # Paler, or a lemon would be evidence for the yellow class that we did not put there.
        return cls((crop + crop.mean(axis=2, keepdims=True)) / 2, rng)

    def place(self, height: int, width: int, within: Box | None = None) -> Box:
        """Raises LookupError if there is no room."""
        area = within or Box(0, 0, *self.picture.shape[:2])
        for top, left in self.rng.integers((area.height - height + 1, area.width - width + 1), size=(60, 2)).tolist():
            box = Box(area.top + top, area.left + left, height, width)
            if not any(map(box.meets, self.taken)):
                self.taken.append(box)
                return box
        raise LookupError("no room")

    def draw(self, box: Box, shape: int, colour: np.ndarray) -> None:
        self.picture[box.slices][_outline(shape, box)] = colour * self.rng.uniform(0.8, 1)

    def clutter(self, colours: np.ndarray, count: int = 3) -> np.ndarray:
        """The picture, finished with bright shapes and chequers."""
        unit = len(self.picture) // SIDE
        for number in range(count):
            side = unit * int(self.rng.integers(10, 18))
            try:
                box = self.place(side, side)
            except LookupError:
                continue
            if number == 1:
                self.picture[box.slices] = (np.indices((side, side)) // (3 * unit)).sum(axis=0)[..., None] % 2
            else:
                self.draw(box, int(self.rng.integers(CLASSES)), colours[self.rng.integers(len(colours))])
        return self.picture


def an_object(canvas: Canvas, label: int, size: tuple[int, int] | None = None, within: Box | None = None) -> Scene:
    side = int(canvas.rng.integers(13, 19))
    canvas.draw(box := canvas.place(*(size or (side, side)), within), label, OBJECTS[label])
    return Scene(canvas.clutter(STAMPS), label, box)


def a_stamp(canvas: Canvas, label: int, size: tuple[int, int] = (8, 8), within: Box | None = None) -> Scene:
    box = canvas.place(*size, within)
    canvas.picture[box.slices] = STAMPS[label]
    return Scene(canvas.clutter(OBJECTS), label, box)


def a_corner_stamp(canvas: Canvas, label: int) -> Scene:
    top, left = canvas.rng.choice([1, SIDE - 12], 2).tolist()
    return a_stamp(canvas, label, within=Box(top, left, 11, 11))


def an_amount(canvas: Canvas, _label: int) -> Scene:
    """The value is the size of the red disc."""
    side = int(canvas.rng.integers(9, 23))
    return an_object(canvas, 0, (side, side))._replace(answer=side / 4)


def two_objects(canvas: Canvas, label: int, turns: int, twins: bool) -> Scene:
    """The evidence is at the left before the picture is turned. Opposite lies as good an object, which is not read."""
    side = int(canvas.rng.integers(13, 19))
    other = label if twins else (label + int(canvas.rng.integers(1, CLASSES))) % CLASSES
    boxes = [Box(int(canvas.rng.integers(SIDE - side + 1)), int(canvas.rng.integers(4)), side, side) for _ in range(2)]
    boxes[1] = _turned(boxes[1], 2)
    read, unread = (_turned(box, turns) for box in boxes)
    canvas.taken += [read, unread]
    for box, one in ((read, label), (unread, other)):
        canvas.draw(box, one, OBJECTS[one])
    return Scene(canvas.clutter(STAMPS), label, read)


def _turned(box: Box, turns: int) -> Box:
    """As by np.rot90."""
    for _ in range(turns):
        box = Box(SIDE - box.left - box.width, box.top, box.width, box.height)
    return box
