"""What a transformers image processor does, found by giving it test pictures. Each family names its steps otherwise."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from semcont.core.errors import Note
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.model.preprocessing import probes
from semcont.models.stated import MAX_SIDE, Scale

_HEIGHT, _WIDTH = 1024, 1536
_ODD = (290, 451)  # a shape that shows to what multiple a side is rounded
_OTHER_PICTURE = 0.004  # the mean difference between our picture and the processor's


class Steps(NamedTuple):
    canvas: Canvas
    scale: Scale
    bgr: bool
    notes: list[Note]


def measured(processor: Any, channels: int) -> Steps:
    def process(picture: np.ndarray) -> np.ndarray:
        """From (H, W, 3) in 0..1 to what the model gets, as (h, w, C)."""
        image = Image.fromarray((picture * 255).round().astype(np.uint8)).convert("L" if channels == 1 else "RGB")
        result = processor(images=image, return_tensors="pt")["pixel_values"][0]
        return np.moveaxis(result.double().numpy(), 0, -1)

    black, white, red = (process(np.tile(colour, (300, 300, 1))) for colour in ([0, 0, 0], [1, 1, 1], [1, 0, 0]))
    bias, gain = np.median(black, axis=(0, 1)), np.median(white - black, axis=(0, 1))
    bgr = bool(np.median((red - bias) / gain, axis=(0, 1)).argmax() == 2)
    order = slice(None, None, -1 if bgr else 1)

    def seen(picture: np.ndarray) -> np.ndarray:
        return ((process(picture) - bias) / gain)[..., order]

    def resized(axis: int) -> int:
        """How long it makes this side before it crops: twice as long as a band over the middle half."""
        along = np.indices((_HEIGHT, _WIDTH, 3))[axis] / (_HEIGHT, _WIDTH)[axis]
        band = seen(np.where((along >= 0.25) & (along < 0.75), 0.8, 0.2))[..., 0].mean(axis=1 - axis)
        return round(2 * np.sum((band - 0.2) / 0.6))

    (height, width, channels), tall, wide = black.shape, resized(0), resized(1)
    of_timm = getattr(processor, "data_config", None)
    resample = Image.Resampling(int(getattr(processor, "resample", Image.Resampling.BICUBIC))).name.lower()
    canvas = Canvas(
        size=(height, width),
        channels=channels,
        crop=min(1.0, height / tall),
        resample=of_timm["interpolation"] if of_timm else resample,
        mode="squash" if abs(width / wide - height / tall) < 0.02 else "center",
        as_transformers=not of_timm,
    )
    test = np.rint(255 * np.moveaxis(probes(_ODD, 3)[0], 0, -1)) / 255
    theirs, notes = seen(test), []
    if theirs.shape != canvas.frame_shape and (bounds := _bounds(processor)):  # it keeps a picture's shape
        kinds = [replace(canvas, size=bounds, crop=1.0, mode="within", multiple=step) for step in (1, 16, 32)]
        canvas = next((one for one in kinds if one.suited(test.shape).frame_shape == theirs.shape), kinds[0])
    ours = canvas.suited(test.shape).place(test, "crop")
    if theirs.shape != ours.shape or np.abs(theirs - ours).mean() > _OTHER_PICTURE:
        words = "The model's own processor does more than resize, crop and scale, so its scores may differ from these."
        notes.append(Note(words, "processor_differs"))
    mean, std = (tuple(float(f"{one:.6g}") for one in values[order]) for values in (-bias / gain, 1 / gain))
    return Steps(canvas, (mean, std), bgr, notes)


def _bounds(processor: Any) -> tuple[int, int] | None:
    """Of a picture's shorter and longer side."""
    size = getattr(processor, "size", None) or {}
    shortest, longest = (size.get(f"{side}_edge") for side in ("shortest", "longest"))
    return (shortest, min(MAX_SIDE, longest or MAX_SIDE)) if shortest else None
