"""Variations that lift the subject off its background, and put it down elsewhere or at another size."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.core.settings import Signed
from semcont.core.variation import Render
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject.filling import filled, hole_for
from semcont.modalities.image.subject.finding import subject_of
from semcont.modalities.image.subject.variation import OfTheSubject
from semcont.verdict.subject import Story

_STEPS = {"right": (0, 1), "left": (0, -1), "down": (1, 0), "up": (-1, 0)}
_FEATHER = 0.04  # of the side
_CUT_OFF = 0.4  # of its greatest width. With less at the frame's edge, it only touches that
_ON_IT = 0.4  # of a place. A box holds much besides its object
_SHEDDING = 0.08  # the theta by which the subject has shed the margin of its old surroundings


def _colours(spline: np.ndarray, zoom: float, offset: np.ndarray) -> np.ndarray:
    return ndimage.affine_transform(spline, [zoom, zoom], offset, order=3, mode="mirror", prefilter=False)


def _carried(alpha: np.ndarray, zoom: float, offset: np.ndarray) -> np.ndarray:
    """Where the frame had cut the subject off, it fades out, and shows no straight edge."""
    beyond = 1 + round(_FEATHER * min(alpha.shape))
    padded = np.pad(alpha.astype(np.float32), beyond, "linear_ramp")
    return ndimage.affine_transform(padded, [zoom, zoom], offset + beyond, alpha.shape, order=1)


class Lifted(OfTheSubject):
    def source(self, subject: np.ndarray, theta: float) -> tuple[float, np.ndarray]:
        """The zoom and the offset that take a pixel of the frame to the one of the reference that it shows."""
        raise NotImplementedError

    def place(self, subject: np.ndarray, theta: float) -> np.ndarray:
        return _carried(subject, *self.source(subject, theta)) > 0.5

    def carried(self, reference: PictureReference, place: np.ndarray, theta: float) -> np.ndarray:
        """Each connected part goes with the subject if it lies mostly on that. Else it stays, and may be covered."""
        subject, parts = subject_of(reference) > 0.5, ndimage.label(place)[0]
        shares = np.bincount(parts.ravel(), subject.ravel()) / np.bincount(parts.ravel()).clip(1)
        goes = place & (shares > _ON_IT)[parts]
        return (_carried(goes, *self.source(subject, theta)) > 0.5) | (
            place & ~goes & ~(self.place(subject, theta) & ~subject)
        )

    def renderer(self, reference: PictureReference) -> Render:
        pixels, subject = reference.pixels, subject_of(reference)
        hole = hole_for(subject)
        behind = filled(pixels, hole)
        # Cubic splines: linear interpolation would blur every frame but the reference.
        splines = [ndimage.spline_filter(plane, output=np.float32) for plane in np.moveaxis(pixels, -1, 0)]

        def render(theta: float) -> np.ndarray:
            zoom, offset = self.source(subject > 0.5, theta)
            # At first the whole hole's content moves, so that the frames tend to the reference.
            margin = 1 - min(1, abs(theta) / _SHEDDING)
            alpha = _carried(subject + margin * (hole - subject), zoom, offset)
            lifted = np.stack([_colours(plane, zoom, offset) for plane in splines], axis=-1)
            return behind + alpha[..., None] * (lifted - behind)

        return render


class Move(Lifted):
    """Slide the subject alone, and fill the hole that it leaves."""

    name = "move"
    doing = "Moving the subject of {}"
    axis = "Subject moved (share of the side)"
    amount = "{:.1%}"
    story = Story("follow", "as it moved", "where the subject is")
    end: float = Field(0.25, gt=0, le=1, description="How far it has moved at last, as a share of the side.")
    direction: Literal["auto", "right", "left", "down", "up"] = Field(
        "auto", description="Which way it moves. Auto is where it has most room."
    )

    def source(self, subject: np.ndarray, theta: float) -> tuple[float, np.ndarray]:
        way = _roomiest(subject) if self.direction == "auto" else self.direction
        return 1, -theta * np.multiply(_STEPS[way], subject.shape)


def _roomiest(subject: np.ndarray) -> str:
    """The way that pushes least of it out of the frame, and shows least of a cut-off side."""

    def cost(way: str) -> tuple[float, float]:
        down, across = _STEPS[way]
        ahead = subject.mean(axis=0 if across else 1)[:: down + across]
        quarter = max(1, len(ahead) // 4)
        lost, cut_off = ahead[-quarter:].sum(), ahead[:2].max() * quarter
        return lost + cut_off / 2, np.flatnonzero(ahead)[-1] / len(ahead)

    return min(_STEPS, key=cost)


class Resize(Lifted):
    """Shrink or enlarge the subject alone, and fill the hole that it leaves."""

    name = "resize"
    doing = "Resizing the subject of {}"
    axis = "Subject's size gained"
    amount = "{:.1%}"
    story = Story("follow", "as its size changed", "the subject's size")
    end: Signed = Field(-0.4, ge=-0.8, le=2, description="The share of its width that it gains; below 0 shrinks it.")

    def source(self, subject: np.ndarray, theta: float) -> tuple[float, np.ndarray]:
        zoom, anchor = 1 / (1 + theta), np.array([_anchor(subject.sum(axis=1)), _anchor(subject.sum(axis=0))])
        return zoom, anchor * (1 - zoom)


def _anchor(widths: np.ndarray) -> float:
    """Its middle or, if the frame cuts it off, that edge, so that the cut stays out of sight."""
    start, end = widths[:2].max(), widths[-2:].max()
    if max(start, end) > _CUT_OFF * widths.max():
        return 0 if start > end else len(widths) - 1
    return float(np.average(np.arange(len(widths)), weights=widths))
