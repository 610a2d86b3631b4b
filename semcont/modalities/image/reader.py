"""Finding and reading pictures."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import folders
from semcont.core.reader import Prescription, Reader, numbers
from semcont.modalities.image.drawn.faces import paper_references
from semcont.modalities.image.formats import kinds
from semcont.modalities.image.reference import PictureReference, bundled_images, first_page, is_bundled
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.sources import natural_shape
from semcont.modalities.image.subject.settings import SubjectSettings

FACES = "faces"
SERIES_SUFFIXES = (*kinds.VOLUMES, *kinds.VIDEOS, ".zip", ".npz", ".npy")


class PictureReader(Reader):
    name, plural, noun = "image", "images", "picture"
    suffixes, series_suffixes = (*(f".{suffix}" for suffix in kinds.SUFFIXES), *kinds.VOLUMES), SERIES_SUFFIXES
    formats = "PNG, JPEG, TIFF, WebP or DICOM files"
    input_help = "a picture: a file, a bundled name, or face:N for another drawn face"
    inputs_help = f"a folder of pictures, one picture, or `{FACES}` for the drawn faces"
    bundled, is_private = staticmethod(bundled_images), staticmethod(kinds.is_scan)

    def is_input(self, path: Path) -> bool:
        return super().is_input(path) or kinds.is_picture(path)

    def is_one(self, array: np.ndarray) -> bool:
        return array.ndim < 3 or (array.ndim == 3 and array.shape[-1] <= 4)

    def resolve(self, given: Any) -> Any:
        if isinstance(given, str | os.PathLike):
            return folders.resolve(given, [name] if is_bundled(name := str(given).lower()) else [])
        # A Pillow image's own array may hold palette indices or inks.
        return numbers(given.convert("RGBA") if getattr(given, "mode", "") in ("P", "CMYK") else given, self.name)

    def resolve_many(self, given: Any) -> Any:
        # A folder of that name is meant only if it is spelled otherwise, such as Faces.
        if isinstance(given, str) and given.lower() == FACES and (given == FACES or not os.path.isdir(given)):
            return FACES
        return super().resolve_many(given)

    def inputs_by_name(
        self, many: Any, settings: Mapping[str, Any], notes: list[Any], model: Any = None
    ) -> dict[str, Any]:
        if many == FACES:
            return {face: face for face, _, _ in paper_references()}
        return super().inputs_by_name(many, settings, notes)

    def claims(self, series: Any) -> bool:
        """Any series that no other modality claims, since scans and videos have too many kinds of name to list."""
        return True

    def prescribed(self, many: Any, name: str, variation: str, settings: Mapping[str, Any]) -> Prescription:
        """Each drawn face has its own style of glasses. With other settings, its true class is no longer known."""
        changed = {key.strip().lower() for key in settings if key.strip().lower().startswith("glasses.")}
        if many != FACES or variation != "glasses" or "glasses.style" in changed:
            return Prescription()
        style, wears = next(rest for face, *rest in paper_references() if face == name)
        return Prescription({"glasses.style": style}, None if changed else bool(wears))

    def reference(self, given: Any, form: Any, settings: Mapping[str, Any]) -> PictureReference:
        picture = PictureReference.load(given, form, ImageSettings.parse(settings))
        return replace(picture, subject=SubjectSettings.parse(settings))

    def hint(self, given: Any, settings: Mapping[str, Any]) -> tuple[int, ...]:
        reading = ImageSettings.parse(settings)
        return natural_shape(first_page(given, reading), reading)

    def called(self, name: str) -> str:
        return name.replace(":", " ") if ":" in name and is_bundled(name) else super().called(name)
