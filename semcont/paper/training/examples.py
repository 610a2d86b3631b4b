"""Labelled pictures for the glasses classifier: drawn, or from the user's folders."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from semcont.core.errors import InputError
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.drawn import faces
from semcont.modalities.image.drawn.looks import Looks
from semcont.modalities.image.formats.kinds import SUFFIXES
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.settings import ImageSettings

LEAST_PER_CLASS = 10
MOST_IMAGES = 20_000


@dataclass(frozen=True)
class Examples:
    images: np.ndarray  # (N, 3, side, side) uint8
    classes: np.ndarray  # 0 or 1

    def summary(self, what: str) -> str:
        return f"{len(self.classes)} {what}, {self.classes.sum()} of them in the second class"


def as_bytes(picture: np.ndarray) -> np.ndarray:
    return (np.moveaxis(picture, -1, 0) * 255).round().astype(np.uint8)


def drawn(seeds: range, side: int) -> Examples:
    """The faces of odd seed wear glasses, never of a hard style."""
    images = []
    for seed in tqdm(seeds, desc="Drawing", unit="face"):
        looks = Looks.of(seed)
        face = faces.draw(looks, (side, side))
        images.append(as_bytes(faces.with_glasses(face, looks) if seed % 2 else face))
    return Examples(np.stack(images), np.array(seeds) % 2)


def from_folders(folder: Path, side: int, seed: int) -> tuple[list[str], Examples, Examples]:
    """The two subfolders' names, the training examples, and one in eleven of each class held out."""
    try:
        parts = [path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))]
        # A name such as no_glasses is the absence, and so class 0.
        parts.sort(key=lambda path: (not re.match(r"(no|not|without)(\b|_|glass)", path.name.lower()), path.name))
        files = [sorted(filter(_is_image, part.iterdir())) for part in parts]
    except OSError as error:
        raise InputError(
            f"The folder '{folder}' cannot be read ({error.strerror}). Check the path.", "unreadable_folder"
        ) from None
    if len(parts) != 2:
        raise InputError(
            f"'{folder}' has {len(parts)} subfolders. Give it one for each of two classes, "
            "such as no_glasses and glasses.",
            "not_two_classes",
        )
    for part, paths in zip(parts, files, strict=True):
        if len(paths) < LEAST_PER_CLASS:
            raise InputError(
                f"'{part}' holds {len(paths)} images. Give at least {LEAST_PER_CLASS} of each class.", "too_few_images"
            )
    if sum(map(len, files)) > MOST_IMAGES:
        raise InputError(f"'{folder}' holds over {MOST_IMAGES} images. Use fewer.", "too_many_images")

    canvas, rng = Canvas((side, side), 3), np.random.default_rng(seed)
    reading = tqdm([*files[0], *files[1]], desc="Reading", unit="image")
    references = (PictureReference.load(str(path.absolute()), canvas, ImageSettings()) for path in reading)
    images = np.stack([as_bytes(reference.pixels) for reference in references])
    classes = np.repeat([0, 1], [len(paths) for paths in files])
    held = np.concatenate([rng.permutation(len(paths)) < round(len(paths) / 11) for paths in files])
    return [part.name for part in parts], Examples(images[~held], classes[~held]), Examples(images[held], classes[held])


def _is_image(path: Path) -> bool:
    return path.suffix.lower()[1:] in SUFFIXES and not path.name.startswith(".")
