"""Pictures: frames are (H, W, C) in 0..1, and maps (H, W)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from semcont.core.drawing import Picture
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality, Space, misfit
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.sources import Source, Variations
from semcont.core.variation import Augmentation
from semcont.modalities.image import feeding
from semcont.modalities.image.bands import shown
from semcont.modalities.image.controls import CONTROLS, impostors
from semcont.modalities.image.dianna import DiannaKernelShap, DiannaLime, DiannaRise
from semcont.modalities.image.form import PictureInputs
from semcont.modalities.image.model.loading import PictureLoader
from semcont.modalities.image.reader import PictureReader
from semcont.modalities.image.ready.maps import as_plane, enlarge, same_aspect
from semcont.modalities.image.ready.reading import SeriesSettings
from semcont.modalities.image.reference import read_picture
from semcont.modalities.image.settings import ImageSettings
from semcont.modalities.image.side_by_side import side_by_side
from semcont.modalities.image.sources import PictureSeries, VariedPicture
from semcont.modalities.image.subject.settings import SubjectSettings
from semcont.modalities.image.variation import Variation
from semcont.modalities.image.variations import VARIATIONS
from semcont.modalities.planes import FEATURES, fill_colour

_VISIBLE = 0.01  # the root mean square change, over the picture's spread. Turning a circle changes nothing
_LARGE = 128  # pixels a side


class Pictures(PictureReader, Modality):
    explainers, own_explainers = ("rise", "lime", "kernelshap", "gradcam"), (DiannaRise, DiannaLime, DiannaKernelShap)
    variations, variation_base, controls = VARIATIONS, Variation, CONTROLS
    loader, input_form = PictureLoader(), PictureInputs
    offers, presets = ("gradients", "layers", "pixels"), ("paper",)
    groups = (ImageSettings, SeriesSettings, SubjectSettings)
    accepts_maps = True
    # A map has to follow a motion, which tells more than a change of light.
    augmentations = (
        (Augmentation("rotation", 20), Augmentation("shift", 0.12), Augmentation("zoom", 0.2)),
        (
            Augmentation("rotation", -20),
            Augmentation("shift", 0.12, {"shift.direction": "down"}),
            Augmentation("zoom", -0.2),
        ),
        (Augmentation("contrast", 0.5),),
        (Augmentation("brightness", -0.2),),
    )
    check_feeding, side_by_side = staticmethod(feeding.check), staticmethod(side_by_side)

    def source(self, request: Request, variations: Variations) -> Source:
        return VariedPicture(self, request, variations) if request.series is None else PictureSeries(request)

    def of_the_subject(self, reference: Any) -> Sequence[Augmentation]:
        """In a small picture, the rim of a cut-out would be much of what changes."""
        is_large = reference.whole and min(*reference.canvas.size, *reference.whole[:2]) >= _LARGE
        return (Augmentation("move", 0.2), Augmentation("background", 1)) if is_large else ()

    def subject_name(self, settings: Mapping[str, Any]) -> str | None:
        return settings.get("subject.name")

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        return bool(np.sqrt(np.mean((last - first) ** 2)) > _VISIBLE * first.std())

    def impostors(self, frame: np.ndarray) -> list[np.ndarray]:
        return impostors(frame)

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        if frame.ndim != 3:
            raise ValueError("its frames are no pictures")
        return frame.shape[:2]

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return FEATURES[cut.kind](model, frame, cut)

    def space(self, model: Model, frame: np.ndarray, fill: str) -> Space:
        return Space(frame, fill_colour(frame, fill), partial(np.sum, axis=-1))

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        shape = frame.shape[0], frame.shape[1]
        plane = as_plane(result, shape)
        if plane is None or not same_aspect(plane.shape, shape):
            raise misfit(result, f"a map of shape {shape}")
        return enlarge(plane, shape)

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Picture:
        return Picture(shown(frame, settings).astype(np.float32, copy=False), values)

    def as_given(
        self, given: Any, reference: Any, values: np.ndarray, unseen: float, settings: Mapping[str, Any], outline: Any
    ) -> tuple[np.ndarray, Picture]:
        if reference.whole is None:
            return values, self.drawing(reference.frame, values, reference.frame, settings).around(outline)
        picture, _ = read_picture(given, reference.settings, reference.canvas.channels)
        put_back = partial(reference.canvas.put_back, shape=picture.shape, fit=reference.settings.fit)
        whole, box = put_back(values, elsewhere=unseen)
        seen = None if box == (0, 0, *whole.shape[::-1]) else box
        outline = None if outline is None else put_back(outline)[0] > 0.5
        return whole, replace(self.drawing(picture, whole, picture, settings), seen=seen, outline=outline)


PICTURES = Pictures()
