"""Variations in which the subject stays where it is."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.settings import IsFile, ShownFirst, Signed
from semcont.core.variation import Render
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject.filling import filled, hole_for, spread
from semcont.modalities.image.subject.finding import subject_of
from semcont.modalities.image.subject.outline import softened
from semcont.modalities.image.subject.variation import OfTheSubject
from semcont.verdict.subject import Story

_BLUR = 0.02  # a Gaussian's sigma, as a share of the side
_FRONT = 0.5  # of the way across the subject. Under a sharp edge, a highlight would vanish from one frame to the next


class Background(OfTheSubject):
    """Fade all but the subject to plain grey, to a blur, or to another photo."""

    name = "background"
    doing = "Changing the background of {}"
    axis = "Background replaced"
    story = Story("stay", "while the background changed", "the background")
    end: float = Field(1, gt=0, le=1, description="How far the last frame's background is the new one.")
    to: Annotated[Literal["plain", "blurred"], ShownFirst] = Field(
        "plain", description="What it fades to, unless another photo is given."
    )
    grey: float = Field(0.5, ge=0, le=1, description="The plain background's grey, from black (0) to white (1).")
    image: Annotated[str | None, IsFile] = Field(
        None, title="Another photo", description="The new background: a file or a bundled name."
    )

    def renderer(self, reference: PictureReference) -> Render:
        subject, pixels = subject_of(reference), reference.pixels
        change = (1 - subject[..., None]) * (self._new(reference, subject) - pixels)
        return lambda theta: pixels + theta * change

    def _new(self, reference: PictureReference, subject: np.ndarray) -> np.ndarray:
        if self.image:
            return PictureReference.load(self.image, reference.canvas, reference.settings).pixels
        if self.to == "blurred":
            # The subject is taken out first, or its colours would bleed into a halo.
            alone = spread(reference.pixels, ~hole_for(subject))
            return ndimage.gaussian_filter(alone, _BLUR * min(subject.shape), mode="nearest", axes=(0, 1))
        return np.full_like(reference.pixels, self.grey)


class Remove(OfTheSubject):
    """Erase the subject, and fill the hole from its surroundings."""

    name = "remove"
    doing = "Removing the subject of {}"
    axis = "Subject removed"
    story = Story("leave", "as it was removed", "the subject")
    end: float = Field(1, gt=0, le=1, description="How far the last frame's subject has gone.")

    def renderer(self, reference: PictureReference) -> Render:
        pixels = reference.pixels
        change = filled(pixels, hole_for(subject_of(reference))) - pixels
        return lambda theta: pixels + theta * change


class Recolour(OfTheSubject):
    """Turn the subject's colours around the colour wheel."""

    name = "recolour"
    doing = "Recolouring the subject of {}"
    axis = "Subject's hue turned (degrees)"
    amount = "{:g}\u00b0"
    story = Story("stay", "while its colour changed", "the subject's colour")
    suits_bands = False
    end: Signed = Field(180, ge=-360, le=360, description="The turn of the colour wheel, in degrees.")

    def window(self, input_name: str | None) -> float:
        return 180

    def renderer(self, reference: PictureReference) -> Render:
        import cv2

        pixels = reference.pixels
        if not np.ptp(pixels, axis=-1).any():
            words = "The model sees this picture in grey, so its subject has no hue. Choose another variation."
            raise InputError(words, "no_hue")
        subject = subject_of(reference)[..., None]
        hue, saturation, value = np.moveaxis(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), -1, 0)

        def render(theta: float) -> np.ndarray:
            turned = np.stack([(hue + theta) % 360, saturation, value], axis=-1, dtype=np.float32)
            return pixels + subject * (cv2.cvtColor(turned, cv2.COLOR_HSV2RGB) - pixels)

        return render


class Cover(OfTheSubject):
    """Slide a plain card with a soft front edge over the subject."""

    name = "cover"
    doing = "Covering the subject of {}"
    axis = "Subject covered"
    story = Story("leave", "as it was covered", "the subject")
    end: float = Field(1, gt=0, le=1, description="How far across the subject the last frame's card has come.")
    direction: Literal["auto", "right", "left", "down", "up"] = Field(
        "auto", description="Which way the card slides. Auto is along the subject's longer side."
    )
    grey: float = Field(0.5, ge=0, le=1, description="The card's grey, from black (0) to white (1).")

    def renderer(self, reference: PictureReference) -> Render:
        from skimage.morphology import convex_hull_image

        # Its convex hull hides its outline, and less of the background than a box would.
        card = softened(convex_hull_image(subject_of(reference) > 0.5))
        pixels, places = reference.pixels, np.argwhere(card)
        first, last = places.min(axis=0), places.max(axis=0) + 1
        ways = {"right": (1, False), "left": (1, True), "down": (0, False), "up": (0, True)}
        axis, is_backward = ways.get(self.direction, (int((last - first).argmax()), False))
        across = (np.indices(card.shape)[axis] + 0.5 - first[axis]) / (last - first)[axis]
        ahead = (1 - across if is_backward else across).clip(0, 1)

        def render(theta: float) -> np.ndarray:
            cover = card * ((theta * (1 + _FRONT) - ahead) / _FRONT).clip(0, 1)
            return pixels + cover[..., None] * (self.grey - pixels)

        return render
