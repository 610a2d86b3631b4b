"""Leading one photo into another, so that their shapes move while their colours blend."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import ndimage

from semcont.core.errors import InputError
from semcont.core.settings import IsFile, SecondInput
from semcont.core.variation import Render
from semcont.modalities.image.canvas import resize
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.variation import Variation

_SIDE = 128  # at which the flow is measured
_MOST_STRETCH = 0.6  # at 1 the picture would fold over itself
_ROUNDS = 4


class Morph(Variation):
    """Reshape the picture into a second one, of another class, along their optical flow."""

    name = "morph"
    family = "Into another"
    doing = "Morphing {} into another picture"
    axis = "Morphed into the second image"
    amount = "{:.0%}"
    changes_class = True
    end: float = Field(1, gt=0, le=1, description="How far the last frame has become the second picture.")
    image: Annotated[str | None, IsFile, SecondInput("cat")] = Field(
        None, title="Second image", description="A file or a bundled name. A similar pose morphs best."
    )

    def renderer(self, reference: PictureReference) -> Render:
        if self.image is None:
            words = "A morph needs a second picture. Give one as morph.image."
            raise InputError(words, "needs_second_image", "morph.image")
        first, second = reference.pixels, PictureReference.load(self.image, reference.canvas, reference.settings).pixels
        flow = _flow(first, second)
        here = np.moveaxis(np.indices(first.shape[:2], np.float32)[::-1], 0, -1)

        def render(theta: float) -> np.ndarray:
            # The flow is known where a point starts, so look for the point that has come here by now.
            way = flow
            for _ in range(_ROUNDS):
                way = _sampled(flow, here - theta * way)
            leaving, arriving = _sampled(first, here - theta * way), _sampled(second, here + (1 - theta) * way)
            return (1 - theta) * leaving + theta * arriving

        return render


def _sampled(values: np.ndarray, at: np.ndarray) -> np.ndarray:
    import cv2

    at = at.astype(np.float32)
    planes = map(np.ascontiguousarray, np.moveaxis(values, -1, 0))
    return np.dstack(
        [cv2.remap(one, at[..., 0], at[..., 1], cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT) for one in planes]
    )


def _flow(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How far each pixel of the first has to go, as (H, W, 2) with x first."""
    import cv2

    greys = [resize(one.mean(axis=-1), (_SIDE, _SIDE), "bilinear") for one in (first, second)]
    start, end = ((255 * (grey - grey.min()) / max(np.ptp(grey), 1e-6)).round().astype(np.uint8) for grey in greys)
    raw = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(start, end, None)  # type: ignore[call-overload]
    # Between different things the flow is wild, and would tear them. It is smoothed until it only bends them.
    for sigma in 2 * 1.3 ** np.arange(14):
        flow = ndimage.gaussian_filter(raw, sigma, mode="nearest", axes=(0, 1))
        if np.linalg.norm(np.stack(np.gradient(flow, axis=(0, 1)), axis=-1), axis=(2, 3)).max() < _MOST_STRETCH:
            break
    height, width = first.shape[:2]
    planes = [resize(flow[..., k], (height, width), "bicubic") * side / _SIDE for k, side in enumerate((width, height))]
    return np.stack(planes, axis=-1)
