"""Where pictures come from: one image, an image under a variation, or a ready-made series."""

from dataclasses import replace

import numpy as np

from semcont.core.modality import Source, Variations
from semcont.core.request import Request
from semcont.core.series import Series, reported
from semcont.core.variation import BaseVariation
from semcont.modalities.image.bands import further_bands
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.ready.reading import SeriesSettings, find, given_maps, picked, placed_maps, read_series
from semcont.modalities.image.ready.stack import Stack
from semcont.modalities.image.reference import Reference, first_page
from semcont.modalities.image.settings import ImageSettings

_USUAL_SIDE = 224


def _natural(page: Page, reading: ImageSettings) -> tuple[int, ...]:
    """Height, width, and its bands if it has more than colours."""
    size = page.pixels.shape[:2]
    bands = None if reading.bands else further_bands(page)
    fitting = size if 8 <= min(size) <= max(size) <= _USUAL_SIDE else (_USUAL_SIDE, _USUAL_SIDE)
    return (*fitting, bands) if bands else fitting


class Still(Source):
    """For a look at the reference alone."""

    def __init__(self, request: Request) -> None:
        self.image, self.reading = request.input, ImageSettings.parse(request.settings)

    def hint(self) -> tuple[int, ...]:
        return _natural(first_page(self.image, self.reading), self.reading)

    def series(self, form: Canvas) -> Series:
        reference = Reference.load(self.image, form, self.reading)
        notes = tuple(reported("The image was", note) for note in reference.notes)
        return Series(reference.pixels[None], np.zeros(1), "Theta", notes=notes)


class Varied(Still):
    variation: BaseVariation

    def __init__(self, request: Request, kind: type[BaseVariation], steps: int) -> None:
        super().__init__(request)
        self.variation = kind.parse(request.settings).suited_to(self.image if isinstance(self.image, str) else None)
        self.steps, self.given = steps, SeriesSettings.parse(request.settings)
        self.groups = (self.reading, self.variation, *([self.given] if self.given.maps else []))

    def extent(self) -> tuple[int, int]:
        return self.steps + 1, len(given_maps(None, self.given))

    def series(self, form: Canvas) -> Series:
        series = self.variation.series(Reference.load(self.image, form, self.reading), self.steps)
        # The frames are made from what the model sees, so that is what their maps cover.
        maps, notes = placed_maps(given_maps(None, self.given), self.steps + 1, form.size, form, self.reading)
        return replace(series, maps=maps, notes=(*series.notes, *notes))


class Ready(Source):
    def __init__(self, request: Request) -> None:
        self.parts = request.series
        self.reading, self.settings = ImageSettings.parse(request.settings), SeriesSettings.parse(request.settings)
        self.groups = (self.reading, self.settings)

    def _stack(self) -> Stack:
        return find(self.parts, self.reading.plane)

    def names(self) -> list[str]:
        """Of its files, in order. A file may hold several frames."""
        return [file.as_posix() for file in picked(self._stack(), self.settings).files]

    def first_page(self) -> Page:
        return next(picked(self._stack(), self.settings).pages())[1]

    def hint(self) -> tuple[int, ...]:
        return _natural(self.first_page(), self.reading)

    def extent(self) -> tuple[int, int]:
        stack, settings = self._stack(), self.settings
        if stack.reel:
            count = picked(stack, settings).count
        else:
            count = stack.count if (settings.start, settings.end, settings.frames) == (None, None, None) else 1
        return count, len(given_maps(stack, settings))

    def most_frames(self) -> int:
        stack = self._stack()
        return self.extent()[0] if stack.reel else min(stack.count, self.settings.frames or stack.count)

    def series(self, form: Canvas) -> Series:
        return read_series(self._stack(), form, self.reading, self.settings)


def source_of(request: Request, variations: Variations) -> Source:
    if request.series is not None:
        return Ready(request)
    if request.variation is None or request.steps is None:
        return Still(request)
    return Varied(request, variations[request.variation], request.steps)
