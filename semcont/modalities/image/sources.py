"""Where pictures come from: one image, an image under a variation, or a ready-made series."""

from collections.abc import Mapping

import numpy as np

from semcont.core.canvas import Canvas
from semcont.core.modality import Source
from semcont.core.request import Request
from semcont.core.series import Series, reported
from semcont.modalities.image.images import ImageSettings
from semcont.modalities.image.ready.reading import SeriesSettings, find, given_maps, read_series
from semcont.modalities.image.reference import Reference, read_picture
from semcont.modalities.image.variation import Variation

_USUAL_SIDE = 224


def _natural(shape: tuple[int, ...]) -> tuple[int, ...]:
    return shape[:2] if 8 <= min(shape[:2]) <= max(shape[:2]) <= _USUAL_SIDE else (_USUAL_SIDE, _USUAL_SIDE)


class Still(Source):
    """For a look at the reference alone."""

    def __init__(self, request: Request) -> None:
        self.image, self.reading = request.image, ImageSettings.parse(request.settings)

    def natural_size(self) -> tuple[int, ...]:
        return _natural(read_picture(self.image, self.reading)[0].shape)

    def series(self, form: Canvas) -> Series:
        reference = Reference.load(self.image, form, self.reading)
        notes = tuple(reported("The image was", note) for note in reference.notes)
        return Series(reference.pixels[None], np.zeros(1), "Theta", notes=notes)


class Varied(Still):
    def __init__(self, request: Request, kind: type[Variation], steps: int) -> None:
        super().__init__(request)
        self.variation = kind.parse(request.settings).suited_to(self.image if isinstance(self.image, str) else None)
        self.steps, self.groups = steps, (self.reading, self.variation)

    def extent(self) -> tuple[int, int]:
        return self.steps + 1, 0

    def series(self, form: Canvas) -> Series:
        return self.variation.series(Reference.load(self.image, form, self.reading), self.steps)


class Ready(Source):
    def __init__(self, request: Request) -> None:
        self.parts = request.series
        self.reading, self.settings = ImageSettings.parse(request.settings), SeriesSettings.parse(request.settings)
        self.groups = (self.reading, self.settings)

    def natural_size(self) -> tuple[int, ...]:
        _, first = next(find(self.parts).pages())
        return _natural(first.pixels.shape)

    def extent(self) -> tuple[int, int]:
        stack = find(self.parts)
        return stack.count, len(given_maps(stack, self.settings))

    def series(self, form: Canvas) -> Series:
        return read_series(find(self.parts), form, self.reading, self.settings)


def source_of(request: Request, variations: Mapping[str, type[Variation]]) -> Source:
    if request.series is not None:
        return Ready(request)
    if request.variation is None or request.steps is None:
        return Still(request)
    return Varied(request, variations[request.variation], request.steps)
