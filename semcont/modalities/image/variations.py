"""The bundled variations."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.settings import IsFile, SecondInput, Signed
from semcont.core.variation import Render
from semcont.modalities.image.adding_glasses import Glasses
from semcont.modalities.image.drawn.shapes import SHAPES
from semcont.modalities.image.instruments import INSTRUMENTS
from semcont.modalities.image.morphing import Morph
from semcont.modalities.image.reference import PictureReference, ink
from semcont.modalities.image.subject.in_place import Background, Cover, Recolour, Remove
from semcont.modalities.image.subject.moving import Move, Resize
from semcont.modalities.image.variation import CAMERAS, INTO_ANOTHER, THE_WHOLE, Variation, Warp
from semcont.modalities.planes import border_colour, mean_colour


class Rotation(Warp):
    """Turn the picture clockwise."""

    name, family = "rotation", THE_WHOLE
    doing = "Rotating {}"
    amount, moves = "{:g}\u00b0", "turned by {:.2g}\u00b0"
    axis = "Rotation (degrees)"
    end: Signed = Field(45, ge=-360, le=360, description="The last frame's angle, in degrees.")

    def suited_to(self, input_name: str | None) -> Self:
        paper = input_name == "triangle" and "end" not in self.model_fields_set
        return self.model_copy(update={"end": 120.0}) if paper else self

    def window(self, input_name: str | None) -> float:
        return 60 if input_name == "triangle" else 180

    def motion(self, theta: float, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        cos, sin = np.cos(np.radians(theta)), np.sin(np.radians(theta))
        return np.array([[cos, -sin], [sin, cos]]), np.zeros(2)

    def renderer(self, reference: PictureReference) -> Render:
        if reference.shape is None or self.fill == "black":
            return super().renderer(reference)
        morph = SHAPES.index(reference.shape)
        return lambda theta: ink(reference.canvas, morph, theta)


class Zoom(Warp):
    """Crop ever closer to the centre."""

    name, family = "zoom", THE_WHOLE
    doing = "Zooming in on {}"
    amount, moves = "{:.1%}", "zoomed by {:.2%}"
    axis = "Zoom (share cropped away)"
    end: Signed = Field(0.5, ge=-1, le=0.95, description="The share of each side cropped away; below 0 zooms out.")

    def motion(self, theta: float, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        return np.eye(2) * (1 - theta), np.zeros(2)


class Shift(Warp):
    """Slide the picture in one direction."""

    name, family = "shift", THE_WHOLE
    doing = "Shifting {}"
    amount, moves = "{:.1%}", "shifted by {:.2%} of its side"
    axis = "Shift (share of the side)"
    end: float = Field(0.25, gt=0, le=1, description="How far the last frame has moved, as a share of the side.")
    direction: Literal["right", "left", "down", "up"] = Field("right", description="Which way it moves.")

    def motion(self, theta: float, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        step = {"right": (0, 1), "left": (0, -1), "down": (1, 0), "up": (-1, 0)}[self.direction]
        return np.eye(2), -theta * np.multiply(step, size)


class Contrast(Variation):
    """Fade a shape into its background, or a photo into its mean colour."""

    name, family = "contrast", THE_WHOLE
    doing = "Fading {}"
    axis = "Contrast lost"
    end: float = Field(0.9, gt=0, le=1, description="The share of contrast lost; at 1 the last frame is blank.")

    def renderer(self, reference: PictureReference) -> Render:
        pixels = reference.pixels
        blank = border_colour(pixels) if reference.shape else mean_colour(pixels)
        return lambda theta: (1 - theta) * pixels + theta * blank


class Transition(Variation):
    """Reshape the circle into a triangle, or the triangle into a circle."""

    name, family = "transition", INTO_ANOTHER
    doing = "Reshaping {}"
    axis = "Transition"
    suits_bands = False
    changes_class = True
    end: float = Field(1, gt=0, le=1, description="How far the last frame has become the other shape.")

    def destination(self, reference: PictureReference) -> str:
        return "triangle" if reference.shape == "circle" else "circle"

    def renderer(self, reference: PictureReference) -> Render:
        if reference.shape is None:
            raise InputError(
                "The transition reshapes the drawn circle or triangle. For a photo, use the blend variation.",
                "needs_drawn_shape",
            )
        return lambda theta: ink(reference.canvas, theta if reference.shape == "circle" else 1 - theta)


class Brightness(Variation):
    """Make the picture lighter or darker."""

    name, family = "brightness", THE_WHOLE
    doing = "Changing the brightness of {}"
    axis = "Brightness added"
    end: Signed = Field(0.5, ge=-1, le=1, description="What is added to every pixel, of 1; below 0 darkens.")

    def renderer(self, reference: PictureReference) -> Render:
        return lambda theta: reference.pixels + theta


class Blur(Variation):
    """Put the picture out of focus."""

    name, family = "blur", CAMERAS
    doing = "Blurring {}"
    axis = "Blur (% of the side)"
    end: float = Field(4, gt=0, le=25, description="The Gaussian's sigma, in percent of the shorter side.")

    def renderer(self, reference: PictureReference) -> Render:
        unit = min(reference.canvas.size) / 100
        return lambda theta: ndimage.gaussian_filter(reference.pixels, theta * unit, mode="nearest", axes=(0, 1))


class Noise(Variation):
    """Add one fixed field of grain, ever stronger."""

    name, family = "noise", CAMERAS
    doing = "Adding noise to {}"
    axis = "Noise (standard deviation)"
    end: float = Field(0.2, gt=0, le=1, description="The standard deviation of the noise, of 1.")
    seed: int = Field(0, ge=0, le=2**32, description="Which noise field.")

    def renderer(self, reference: PictureReference) -> Render:
        grain = np.random.default_rng(self.seed).standard_normal(reference.pixels.shape)
        return lambda theta: reference.pixels + theta * grain


class Hue(Variation):
    """Turn every colour around the colour wheel."""

    name, family = "hue", THE_WHOLE
    doing = "Turning the colours of {}"
    axis = "Hue turned (degrees)"
    suits_bands = False
    end: Signed = Field(180, ge=-360, le=360, description="The turn of the colour wheel, in degrees.")

    def window(self, input_name: str | None) -> float:
        return 180

    def renderer(self, reference: PictureReference) -> Render:
        from skimage.color import hsv2rgb, rgb2hsv

        if not np.ptp(reference.pixels, axis=-1).any():
            raise InputError(
                "The model sees this picture in grey, so it has no hue. Choose another variation.", "no_hue"
            )
        hue, saturation, value = np.moveaxis(rgb2hsv(reference.pixels.astype(np.float64)), -1, 0)
        return lambda theta: hsv2rgb(np.stack([(hue + theta / 360) % 1, saturation, value], axis=-1))


class Occlusion(Variation):
    """Cover the picture with a growing patch."""

    name, family = "occlusion", THE_WHOLE
    doing = "Covering {}"
    axis = "Patch size (share of the side)"
    end: float = Field(0.6, gt=0, le=1, description="The last patch's side, as a share of the picture's.")
    x: float = Field(0.5, ge=0, le=1, description="The patch's centre, from left (0) to right (1).")
    y: float = Field(0.5, ge=0, le=1, description="The patch's centre, from top (0) to bottom (1).")
    grey: float = Field(0.5, ge=0, le=1, description="The patch's grey, from black (0) to white (1).")

    def renderer(self, reference: PictureReference) -> Render:
        def covered(length: int, centre: float, theta: float) -> np.ndarray:
            # Edge pixels are covered in part, so that the patch grows smoothly.
            start, stop = (centre - theta / 2) * length, (centre + theta / 2) * length
            return np.diff(np.arange(length + 1).clip(start, stop))

        def render(theta: float) -> np.ndarray:
            height, width = reference.canvas.size
            cover = np.outer(covered(height, self.y, theta), covered(width, self.x, theta))[..., None]
            return (1 - cover) * reference.pixels + cover * self.grey

        return render


class Blend(Variation):
    """Cross-fade into a second picture, of another class."""

    name, family = "blend", INTO_ANOTHER
    doing = "Blending {} into another picture"
    axis = "Share of the second image"
    changes_class = True
    end: float = Field(1, gt=0, le=1, description="The second picture's share of the last frame.")
    image: Annotated[str | None, IsFile, SecondInput("circle")] = Field(
        None, title="Second image", description="A file or a bundled name."
    )

    def renderer(self, reference: PictureReference) -> Render:
        if self.image is None:
            raise InputError(
                "A blend needs a second picture. Give one as blend.image.", "needs_second_image", "blend.image"
            )
        second = PictureReference.load(self.image, reference.canvas, reference.settings).pixels
        return lambda theta: (1 - theta) * reference.pixels + theta * second


VARIATIONS: dict[str, type[Variation]] = {
    kind.name: kind
    for kind in (
        Rotation,
        Contrast,
        Transition,
        Glasses,
        Brightness,
        Zoom,
        Shift,
        Blur,
        Noise,
        Hue,
        Occlusion,
        Blend,
        Morph,
        Background,
        Remove,
        Move,
        Resize,
        Recolour,
        Cover,
        *INSTRUMENTS,
    )
}
