"""The one loader: pages as stored become pictures in 0..1, on one intensity scale, with a note per change."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from PIL import Image
from pydantic import Field

from semcont.errors import InputError
from semcont.series.decoding import Page, to_srgb
from semcont.series.fitting import Fit
from semcont.settings import Settings


class ImageSettings(Settings):
    name = "image"
    fit: Fit = Field("crop", description="How a picture of another shape is brought to the model's.")
    white: float | None = Field(
        None, gt=0, description="The stored value that means white, such as 4095. Read from the data if unset."
    )
    background: float | None = Field(
        None, ge=0, le=1, description="The grey behind transparent pixels: 0 black, 1 white. White if unset."
    )


@dataclass
class _Range:
    """The values seen in all pages of one storage type."""

    low: float = np.inf
    high: float = -np.inf
    widened: bool = True  # every value is an 8-bit one, stretched to 16

    def add(self, pixels: np.ndarray) -> None:
        if not np.isfinite(pixels).all():
            raise InputError("The picture holds NaN or infinite values. Replace them and save it again.")
        self.low, self.high = min(self.low, float(pixels.min())), max(self.high, float(pixels.max()))
        self.widened = self.widened and pixels.dtype.kind in "ui" and not (pixels % np.int64(257)).any()

    def levels(self, whole: bool) -> tuple[float, float]:
        """The values that mean black and white."""
        if not whole and self.low >= -0.1 and self.high <= 1.2:  # filters overshoot 0..1 a little
            return 0, 1
        if self.low < 0:
            return self.low, max(self.high, self.low + 1e-9)
        if self.high > 65535 or (not whole and self.high < 16):
            return 0, self.high
        if self.widened:
            return 0, 65535
        return 0, next(2**bits - 1 for bits in (1, 8, 10, 12, 14, 16) if self.high <= 2**bits - 1)


def pictures(pages: Callable[[], Iterable[Page]], settings: ImageSettings, notes: list[str]) -> Iterator[np.ndarray]:
    """Each page as (H, W, 1 or 3) float32 in 0..1. What was changed is added to `notes`.

    `pages` is called twice, to find the scale and then to apply it, so one page is in memory at a time.
    """
    ranges: dict[str, _Range] = {}
    for page in pages():
        if page.pixels.dtype != np.uint8:
            ranges.setdefault(page.pixels.dtype.kind, _Range()).add(page.pixels)
    background = settings.background
    for page in pages():
        changes = list(page.notes)
        kind = page.pixels.dtype.kind
        black, white = (0.0, 255.0) if page.pixels.dtype == np.uint8 else ranges[kind].levels(kind != "f")
        if settings.white:
            black, white = 0, settings.white
        elif page.pixels.dtype != np.uint8 and (black, white) != (0, 1):
            changes.append(f"read with {black:g} as black and {white:g} as white (image.white changes this)")
        picture = ((page.pixels.astype(np.float32) - black) / np.float32(white - black)).clip(0, 1)
        if page.profile and picture.shape[2] == 3:
            coarse = Image.fromarray((picture * 255).round().astype(np.uint8))
            if (converted := to_srgb(coarse, page.profile, changes)) is not coarse:
                picture = np.asarray(converted, np.float32) / 255
        if page.alpha is not None:
            if background is None:
                visible = picture[page.alpha[..., 0] > 0.5]
                background = 0.0 if visible.size and visible.min() > 0.9 else 1.0  # white on white would vanish
            picture = picture * page.alpha + background * (1 - page.alpha)
            behind = {0.0: "black", 1.0: "white"}.get(background, "grey")
            changes.append(f"laid on {behind} where transparent")
        notes += [change for change in changes if change not in notes]
        yield picture
