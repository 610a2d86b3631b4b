"""A way to change a picture gradually."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.series import Series, check_length
from semcont.core.variation import BaseVariation, Render
from semcont.modalities.image.reference import PictureReference
from semcont.verdict.threads import each

# The families, in the order in which they are offered.
THE_SUBJECT, THE_WHOLE, CAMERAS, SLIDES_AND_SCANS, INTO_ANOTHER = FAMILIES = (
    "The subject",
    "The whole picture",
    "Cameras",
    "Slides and scans",
    "Into another",
)


class Variation(BaseVariation):
    """Theta runs from 0, the reference, to `end`. A plug-in sets `name`, declares its settings, and writes `vary`."""

    input_noun = "image"
    suits_bands: ClassVar[bool] = True  # it makes sense on other channels than grey or colour

    def vary(self, image: np.ndarray, theta: float) -> Any:
        """An (H, W, C) picture in 0..1, changed by theta. At 0 it is unchanged."""
        raise NotImplementedError

    def renderer(self, reference: PictureReference) -> Render:
        """Checks what a plug-in's `vary` returns. The bundled variations replace this."""
        pixels, who, vary = reference.pixels, f"The variation '{self.name}'", super().renderer(reference)

        def render(theta: float) -> np.ndarray:
            frame = vary(theta)
            # A little overshoot is clipped, but a frame in 0..255 would turn white.
            if frame.shape != pixels.shape or not np.all(np.abs(frame) <= 8):
                raise InputError(
                    f"{who} must return values in 0..1 of shape {pixels.shape}. Tell its author.",
                    "variation_out_of_range",
                )
            return frame

        if np.abs(render(0) - pixels).max() > 1 / 255:
            raise InputError(
                f"{who} changes the picture at theta 0, which would pass for a jump. Tell its author.",
                "variation_changes_reference",
            )
        return render

    def destination(self, reference: PictureReference) -> str | None:
        return None

    def remarks(self, reference: PictureReference) -> list[str]:
        return []

    def series(self, reference: PictureReference, steps: int) -> Series:
        check_length(steps + 1, reference.canvas)
        if reference.canvas.has_bands and not self.suits_bands:
            words = f"The variation '{self.name}' makes no sense on {reference.canvas.channels} bands. Choose another."
            raise InputError(words, "needs_colour")
        render, pixels = self.renderer(reference), reference.pixels

        def frame_at(theta: float) -> np.ndarray:
            return np.broadcast_to(render(theta).clip(0, 1) if theta else pixels, pixels.shape).astype(np.float32)

        window, destination = self.window(reference.shape), self.destination(reference)
        series = self.sampled(reference, frame_at, steps, window=window, destination=destination)
        return replace(series, notes=(*series.notes, *self.remarks(reference)))


class Warp(Variation):
    """A variation that moves pixels."""

    fill: Literal["border", "mirror", "black"] = Field(
        "border", description="What fills the corners that come into view. Black can upset a model by itself."
    )

    def _sources(self, theta: float, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """`motion`, counted from the corner."""
        (matrix, offset), centre = self.motion(theta, size), (np.array(size) - 1) / 2
        return matrix, centre + offset - matrix @ centre

    def carried(self, reference: PictureReference, place: np.ndarray, theta: float) -> np.ndarray:
        return ndimage.affine_transform(place, *self._sources(theta, place.shape), order=0, mode="grid-constant")

    def renderer(self, reference: PictureReference) -> Render:
        size = reference.canvas.size
        mode = {"border": "nearest", "mirror": "reflect", "black": "grid-constant"}[self.fill]

        def render(theta: float) -> np.ndarray:
            matrix, offset = self._sources(theta, size)

            def moved(channel: int) -> np.ndarray:
                # Cubic splines: linear interpolation would blur every frame but the reference.
                return ndimage.affine_transform(reference.pixels[..., channel], matrix, offset, order=3, mode=mode)

            return np.stack(list(each(moved, reference.canvas.channels, size[0] * size[1])), -1)

        return render
