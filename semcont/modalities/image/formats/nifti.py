"""NIfTI volumes, through nibabel. Slices lie the same way, however the voxels are stored."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from math import prod
from pathlib import Path
from typing import Any, cast

import nibabel
import numpy as np
from nibabel import orientations
from numpy.lib.recfunctions import structured_to_unstructured

from semcont.core.errors import InputError, Note
from semcont.core.files import MB, refusing
from semcont.modalities.image.formats.page import Page, check_size, from_bands
from semcont.modalities.image.formats.reel import Reel

MAX_VOLUME_BYTES = 1024 * MB
# By the axis that the slices follow: to the right, to the front, upwards.
_PLANES = {
    "sagittal": "from left to right, with the head up and the face to the right",
    "coronal": "from back to front, with the head up and the body's left on the left",
    "axial": "from bottom to top, with the front up and the body's left on the left",
}
_BLANKS = Note("given the lowest value where the volume has none (NaN)", "blanks_filled")


class Volume(Reel):
    def __init__(self, path: Path, plane: str) -> None:
        self._name = path.name
        with self._reading():
            self._image = cast(Any, nibabel.load(path, mmap=False))
            self._turn = orientations.io_orientation(self._image.affine)
            stored = (*self._image.shape, 1, 1)
            sides = [stored[place] for place in self._turn[:, 0].argsort()]
        if prod(stored) * self._image.get_data_dtype().itemsize > MAX_VOLUME_BYTES:
            words = f"'{path.name}' unpacks to over {MAX_VOLUME_BYTES // MB} MB. Crop it, or save one volume of it."
            raise InputError(words, "volume_too_large")
        self._axis = sides.index(1) if 1 in sides else list(_PLANES).index(plane)  # a lone slice has but one plane
        self.count = sides.pop(self._axis)
        check_size(path.name, prod(sides), prod(stored[3:]))

    def _reading(self) -> AbstractContextManager[None]:
        return refusing(f"'{self._name}' is damaged or cut off", "Save or copy it again.", "picture_damaged")

    @cached_property
    def _voxels(self) -> np.ndarray:
        """As stored but for their order: slices first, then two sides, then colours or further volumes."""
        with self._reading():
            voxels = self._image.dataobj.get_unscaled()
            voxels = voxels.reshape(*(*voxels.shape, 1, 1)[:3], -1, order="F")
            if voxels.dtype.names:
                voxels = structured_to_unstructured(voxels[..., 0])[..., :3]
            return np.moveaxis(orientations.apply_orientation(voxels, self._turn), self._axis, 0)

    def pages(self, numbers: Sequence[int]) -> Iterator[Page]:
        if self._voxels.dtype.kind == "c":
            raise InputError(f"'{self._name}' holds complex numbers. Save their magnitude.", "format_unsupported")
        plane, stored = list(_PLANES)[self._axis], self._image.dataobj
        how = Note(f"cut {plane}, {_PLANES[plane]} (image.plane changes this)", "sliced", "image.plane")
        for number in numbers:
            values = np.rot90(self._voxels[number])
            if (stored.slope, stored.inter) != (1, 0):
                values = values * float(stored.slope) + float(stored.inter)
            has_blanks = values.dtype.kind == "f" and np.isnan(values).any()
            values = np.where(np.isnan(values), self._lowest, values) if has_blanks else values
            page = from_bands(values, may_be_colours=False)  # further volumes are times or contrasts
            page.notes += [how, _BLANKS] if has_blanks else [how]
            yield page

    @cached_property
    def _lowest(self) -> float:
        stored = self._image.dataobj
        return float(np.nanmin(self._voxels, initial=np.inf) * stored.slope + stored.inter)

    def still(self) -> tuple[int, Note]:
        """The middle slice, since the first is most often empty."""
        words = "reduced to its middle slice (give the file as a series to use them all)"
        return self.count // 2, Note(words, "middle_slice")
