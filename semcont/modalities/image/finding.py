"""From what a user gives as a picture, a series or many pictures, to what a request holds. It decodes no file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import folders
from semcont.core.errors import InputError
from semcont.modalities.image import scans
from semcont.modalities.image.drawn.faces import paper_references
from semcont.modalities.image.formats import kinds
from semcont.modalities.image.reference import bundled_images, is_bundled

FACES = "faces"
SERIES_SUFFIXES = (*kinds.VOLUMES, *kinds.VIDEOS, ".zip", ".npz", ".npy")


def image(given: Any) -> Any:
    _refuse_code(given)
    drawn = [given.lower()] if isinstance(given, str) and is_bundled(given.lower()) else []
    found = folders.located(given, [*bundled_images(), *drawn])
    return found if isinstance(found, str) else _array(found, "image")


def series(given: Any) -> Any:
    for path in folders.paths_in(given):
        _refuse_code(path)
    return tuple(map(folders.absolute, folders.paths_in(given))) or _array(given, "series")


def _refuse_code(given: Any) -> None:
    if scans.is_code(given):
        words = f"{given} is the code of a scan. Give its file instead, which `semcont scans FOLDER` finds."
        raise InputError(words, "scans_needed")


def _array(value: Any, what: str) -> np.ndarray:
    try:
        # A Pillow image's own array may hold palette indices or inks.
        array = np.asarray(value.convert("RGBA") if getattr(value, "mode", "") in ("P", "CMYK") else value)
    except ValueError:
        raise InputError(
            f"The parts of the {what} differ in size. Bring them to one size.", "frame_sizes_differ"
        ) from None
    if array.dtype.kind not in "buif":
        raise InputError(f"The {what} is neither a path nor an array of numbers. Give one of those.", "not_an_array")
    return array


def images(given: Any) -> Any:
    """A folder's path or `faces`; else a list or a dict of pictures."""
    if isinstance(given, Mapping):
        return {str(name): image(one) for name, one in given.items()}
    if isinstance(given, str | os.PathLike):
        path = image(given)
        # A folder of that name is meant only if it is spelled otherwise, such as Faces.
        if str(given).lower() == FACES and (given == FACES or not os.path.isdir(path)):
            return FACES
        if os.path.isdir(folder := folders.absolute(given)):
            return folder
        is_picture = is_bundled(path) or os.path.isfile(path) or path.lower().rpartition(".")[2] in kinds.SUFFIXES
        return [path] if is_picture else path
    if isinstance(given, np.ndarray) and (given.ndim < 3 or (given.ndim == 3 and given.shape[-1] <= 4)):
        return [given]
    return [image(one) for one in given] if hasattr(given, "__iter__") else [image(given)]


def by_name(located: Any, settings: Mapping[str, Any], notes: list[Any]) -> dict[str, Any]:
    if isinstance(located, dict):
        return located
    if not isinstance(located, str):
        return folders.by_name(located, "picture")
    if located == FACES:
        return {face: face for face, _, _ in paper_references()}

    def is_input(path: Path) -> bool:
        return path.name.lower().endswith(kinds.VOLUMES) or kinds.is_picture(path)

    return folders.in_folder(located, "images, or `faces`", "PNG, JPEG, TIFF, WebP or DICOM files", is_input, notes)


def series_by_name(folder: str, notes: list[Any]) -> dict[str, str]:
    def is_input(path: Path) -> bool:
        return path.name.lower().endswith(SERIES_SUFFIXES) or kinds.is_picture(path)

    wanted = "a subfolder, zip, .npz, video or the like per series"
    return folders.in_folder(folder, "series", wanted, is_input, notes, deep=False)
