"""The one loader: pages as stored become pictures in 0..1, on one intensity scale, with a note per change."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.modalities.image.bands import for_model
from semcont.modalities.image.formats.colour import apply_profile
from semcont.modalities.image.formats.page import Page, Shading
from semcont.modalities.image.settings import ImageSettings


@dataclass
class _Range:
    """The values seen in all pages of one kind of number."""

    low: float = np.inf
    high: float = -np.inf
    bits: int = 8  # of the widest type
    widened: bool = True  # every value is an 8-bit one, stretched to 16

    def add(self, pixels: np.ndarray) -> None:
        if not np.isfinite(pixels).all():
            raise InputError(
                "The picture holds NaN or infinite values. Replace them and save it again.", "picture_not_finite"
            )
        self.low, self.high = min(self.low, float(pixels.min())), max(self.high, float(pixels.max()))
        self.bits = max(self.bits, 8 * pixels.itemsize)
        self.widened = self.widened and pixels.dtype.kind in "ui" and not (pixels % np.int64(257)).any()

    def levels(self, whole: bool) -> tuple[float, float]:
        """The values that mean black and white."""
        if not whole and self.low >= -1.2 and self.high <= 1.2:  # filters overshoot a little
            return (0, 1) if self.low >= -0.1 else (-1, 1)
        if self.low < 0:
            half = 2 ** (self.bits - 1)
            fills_its_type = whole and (self.bits == 8 or self.low < -half / 2)
            return (-half, half - 1) if fills_its_type else (self.low, max(self.high, self.low + 1e-9))
        if self.high > 65535 or (not whole and self.high < 16):
            return 0, self.high
        if self.widened:
            return 0, 65535
        return 0, next(2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if self.high <= 2**bits - 1)


def _stated_white(page: Page) -> int | None:
    if page.white is None and page.pixels.dtype == np.uint8:
        return 255
    return 1 if page.pixels.dtype == bool else page.white


def _scaled(page: Page, ranges: dict[str, _Range], chosen: float | None, changes: list[Note]) -> np.ndarray:
    """In 0..1, with 1 as white, and colours that do not depend on alpha."""
    kind, stated = page.pixels.dtype.kind, chosen or _stated_white(page)
    low, high = (0, stated) if stated else ranges[kind].levels(whole=kind != "f")
    if not chosen and (low, high) != (0, 1) and stated != 255:
        black, white = (high, low) if page.inverted else (low, high)
        words = f"read with {black:g} as black and {white:g} as white (image.white changes this)"
        changes.append(Note(words, "levels_assumed", "image.white"))
    picture = (page.pixels.astype(np.float32) - low) / np.float32(high - low)
    if page.premultiplied and page.alpha is not None:
        picture /= page.alpha.clip(min=1e-6)
    picture = picture.clip(0, 1)
    return 1 - picture if page.inverted else picture


def _shaded(page: Page, shading: Shading, changes: list[Note]) -> np.ndarray:
    changes.append(Note(f"read through {shading.words} (image.window changes this)", "windowed", "image.window"))
    picture = shading.apply(page.pixels).clip(0, 1).astype(np.float32)
    return 1 - picture if page.inverted else picture


def _chosen_window(settings: ImageSettings) -> Shading | None:
    if settings.window is None:
        return None
    centre, width = settings.window
    return Shading(f"a window of centre {centre:g} and width {width:g}", lambda values: (values - centre) / width + 0.5)


def pictures(
    stored: Callable[[], Iterable[Page]], settings: ImageSettings, notes: list[Note], channels: int | None = 3
) -> Iterator[np.ndarray]:
    """Each page as (H, W, C) float32 in 0..1, for a model of so many channels. What was changed is added to `notes`.

    `stored` is called twice, to find the scale and then to apply it, so one page is in memory at a time.
    """

    def pages() -> Iterator[Page]:
        return (for_model(page, settings.bands, channels) for page in stored())

    ranges: dict[str, _Range] = {}
    shading = _chosen_window(settings)
    for page in pages():
        # The first window serves all, as one for each slice would make the series flicker.
        shading = shading or (None if settings.white else page.shading)
        if _stated_white(page) is None:
            ranges.setdefault(page.pixels.dtype.kind, _Range()).add(page.pixels)
    background = settings.background
    for page in pages():
        changes = list(page.notes)
        picture = _shaded(page, shading, changes) if shading else _scaled(page, ranges, settings.white, changes)
        if page.profile:
            picture = apply_profile(picture, page.profile, changes)
        if page.alpha is not None:
            if background is None:
                visible = picture[page.alpha[..., 0] > 0.5]
                background = 0.0 if visible.size and visible.min() > 0.9 else 1.0  # white on white would vanish
            picture = picture * page.alpha + background * (1 - page.alpha)
            behind = {0.0: "black", 1.0: "white"}.get(background, "grey")
            changes.append(Note(f"laid on {behind} where transparent", "transparency_filled"))
        notes += [change for change in changes if change not in notes]
        yield picture
