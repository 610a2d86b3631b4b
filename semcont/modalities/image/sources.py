"""Where pictures come from: an image under a variation, or a ready-made series. Either may bring maps."""

from dataclasses import replace

from semcont.core.reader import Reader
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import Source, Variations, Varied
from semcont.modalities.image.bands import further_bands
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.ready.reading import SeriesSettings, given_maps, picked, placed_maps, read_series
from semcont.modalities.image.ready.stack import Stack, find
from semcont.modalities.image.settings import ImageSettings

_USUAL_SIDE = 224


def natural_shape(page: Page, reading: ImageSettings) -> tuple[int, ...]:
    """Height, width, and its bands if it has more than colours."""
    size = page.pixels.shape[:2]
    bands = None if reading.bands else further_bands(page)
    fitting = size if 8 <= min(size) <= max(size) <= _USUAL_SIDE else (_USUAL_SIDE, _USUAL_SIDE)
    return (*fitting, bands) if bands else fitting


class VariedPicture(Varied):
    def __init__(self, reader: Reader, request: Request, variations: Variations) -> None:
        super().__init__(reader, request, variations)
        self.given = SeriesSettings.parse(request.settings)
        self.groups = (*self.groups, *([self.given] if self.given.maps else []))

    def extent(self) -> tuple[int, int]:
        return self.steps + 1, len(given_maps(None, self.given))

    def series(self, form: Canvas) -> Series:
        series, reading = super().series(form), ImageSettings.parse(self.request.settings)
        size = series.frames.shape[1:3]
        # The frames are made from what the model sees, so that is what their maps cover.
        maps, notes = placed_maps(given_maps(None, self.given), self.steps + 1, size, form.suited(size), reading)
        return replace(series, maps=maps, notes=(*series.notes, *notes))


class PictureSeries(Source):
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
        return natural_shape(self.first_page(), self.reading)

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
