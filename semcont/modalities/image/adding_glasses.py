"""The variation of the paper's experiment on faces."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from semcont.core.errors import InputError, Note
from semcont.core.settings import Numbers, OfTheInput
from semcont.core.variation import Render
from semcont.modalities.image.drawn import faces, glasses
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.variation import INTO_ANOTHER, Variation

PHOTO_EYES = {"astronaut": (0.397, 0.197, 0.481, 0.202), "portrait": (0.402, 0.451, 0.596, 0.462)}


def _two_points(values: tuple[float, ...] | None) -> tuple[float, ...] | None:
    if values and (len(values) != 4 or not all(0 <= value <= 1 for value in values)):
        raise ValueError("give x and y of one eye, then of the other, each from 0 to 1, such as 0.4,0.45,0.6,0.45")
    if values and values[:2] == values[2:]:
        raise ValueError("the two eyes are in one place; move one")
    return values or None


class Glasses(Variation):
    """Let a pair of glasses appear on a drawn face or a portrait."""

    name, family = "glasses", INTO_ANOTHER
    doing = "Adding glasses to {}"
    axis = "Glasses"
    suits_bands = False
    changes_class = True
    end: float = Field(1, gt=0, le=1, description="How solid the last frame's glasses are.")
    style: glasses.Style = Field(
        "auto",
        description="Auto is the face's own pair. The bundled model never saw rimless ones, "
        "nor partial frames, which have no lenses and count as no glasses.",
    )
    eyes: Annotated[Numbers, AfterValidator(_two_points), OfTheInput] = Field(
        None,
        description="For a portrait: x and y of the eye on the left, then of the other, as shares of the whole "
        "picture from its top left, such as 0.4,0.45,0.6,0.45.",
    )

    def destination(self, reference: PictureReference) -> str:
        return "glasses"

    def remarks(self, reference: PictureReference) -> list[str]:
        notes: list[str] = []
        if self.style == "partial":
            notes.append(
                Note("Partial frames have no lenses, so this series does not truly end in glasses.", "no_lenses")
            )
        if self.eyes and reference.face:
            notes.append(
                Note("The setting glasses.eyes has no effect on a drawn face.", "unused_setting", "glasses.eyes")
            )
        return notes

    def renderer(self, reference: PictureReference) -> Render:
        pixels = reference.pixels
        colour = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
        if reference.face:
            worn = faces.with_glasses(colour, reference.face, self.style)
        else:
            worn = glasses.wear(colour, self._from_eyes(reference), self.style)
        worn = reference.canvas.in_channels(worn)
        return lambda theta: pixels + theta * (worn - pixels)

    def _from_eyes(self, reference: PictureReference) -> np.ndarray:
        if reference.whole is None:
            raise InputError("Glasses need a face. Choose the image face, or a portrait.", "needs_face")
        shares = self.eyes or PHOTO_EYES.get(reference.photo or "")
        if not shares:
            raise InputError(
                "Glasses need to know where the eyes are. Place them with glasses.eyes: x,y,x,y in shares of the "
                "picture, such as 0.4,0.45,0.6,0.45.",
                "needs_eyes",
                "glasses.eyes",
            )
        left, right = glasses.eyes_in(shares, reference.whole)
        x0, y0, x1, y1 = reference.canvas.box(reference.whole, reference.settings.fit)
        if not all(x0 <= eye.real <= x1 and y0 <= eye.imag <= y1 for eye in (left, right)):
            raise InputError(
                "An eye lies in the part that is cropped away for the model. Set image.fit=pad.",
                "eye_cropped",
                "image.fit",
            )
        at = glasses.from_eyes(reference.canvas.sources(reference.whole, reference.settings.fit), left, right)
        if glasses.pixel_size(at) > 1:
            raise InputError(
                "The eyes are under 2 pixels apart at the model's size. Place them again, or crop the portrait closer.",
                "eyes_too_close",
            )
        return at
