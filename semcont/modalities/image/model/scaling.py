"""Finding out how a model's pixels are scaled: from what it states, from its first step, or by asking."""

import numpy as np

from semcont.core.doubts import Doubt
from semcont.core.errors import Note
from semcont.core.model import Model
from semcont.core.runtime import Runtime
from semcont.modalities.image.model.settings import PictureModelSettings
from semcont.models.stated import SCALES, Scale, Stated
from semcont.runtimes.outputs import agree

_RANGES = {"unit": "0 to 1", "byte": "0 to 255", "symmetric": "-1 to 1"}
_TITLES = _RANGES | {"imagenet": "ImageNet"}


def settle(settings: PictureModelSettings, stated: Stated, runtime: Runtime) -> tuple[PictureModelSettings, list[Note]]:
    """The settings with nothing left automatic that is known, and a note on each choice. A scale may stay `auto`."""
    notes, channels = [], runtime.sample.shape[1]
    scale, because = stated.scale, "the model states"
    if scale is not None and channels > 1 and {*map(len, scale)} - {1, channels}:
        scale = None  # as that of an architecture for colour, with weights for more bands
    if scale is None and (found := own_scaling(runtime)):
        scale, because = SCALES[found], "the model's own first step suggests"
    if scale is not None and channels == 1:
        scale = (float(np.mean(scale[0])),), (float(np.mean(scale[1])),)
    chosen = settings.scale != "auto" or bool(settings.mean or settings.std)
    if scale is not None or chosen:
        settings = settings.with_scale(*(scale or SCALES["unit"]))
    if scale is not None and not stated.published and not settings.weights:
        notes += _on_scale(settings, scale, because, chosen, channels)

    if stated.bgr and "bgr" not in settings.model_fields_set:
        settings = settings.model_copy(update={"bgr": True})
        notes.append(Note("The model is given blue, green, red, the order that it states.", "order_stated"))
    elif stated.bgr is not None and stated.bgr != settings.bgr:
        words = f"The model states the order {'BGR' if stated.bgr else 'RGB'}, but model.bgr gives it the other."
        notes.append(Note(words, "order_overridden", "model.bgr"))
    return settings, notes


def _on_scale(settings: PictureModelSettings, scale: Scale, because: str, chosen: bool, channels: int) -> list[Note]:
    own = PictureModelSettings().with_scale(*scale)
    values = f"values from {_RANGES[own.scale]}" if own.scale in _RANGES else f"mean {scale[0]} and spread {scale[1]}"
    if not chosen:
        return [Note(f"Pixels are scaled to {values}, as {because}.", "scale_stated")]
    if np.allclose(own.affine(channels), settings.affine(channels), rtol=0.01):
        return []
    words = f"Pixels are scaled as model.scale says, though {because} {values}."
    return [Note(words, "scale_overridden", "model.scale")]


def own_scaling(runtime: Runtime) -> str | None:
    """`byte` or `unit` if the network begins by scaling pixels of that range, however that is written."""
    picture = runtime.sample[:1] / runtime.sample[:1].max()
    try:
        stem = runtime.stem()
        black, dim, bright = (stem(np.float32(level) * picture).astype(np.float64) for level in (0, 1, 255))
        only_multiplies_and_adds = agree(bright - black, 255 * (dim - black), 0.01)
    except Exception:
        return None
    if not only_multiplies_and_adds:
        return None
    gain, offset = np.abs(bright - black).max() / 255, np.abs(black).max()
    divides_bytes = 1 / 300 < gain < 1 / 20
    centres_bytes = 0.5 < gain < 1.5 and offset > 50  # as Caffe's models do
    if divides_bytes or centres_bytes:
        return "byte"
    normalises = 1.5 < gain < 10 and offset > 0.5
    return "unit" if normalises or 250 < gain < 260 else None


def scalings(model: Model) -> Doubt:
    own = model.settings.scale
    titles = {scale: title for scale, title in _TITLES.items() if scale != "imagenet" or not model.form.has_bands}
    return Doubt(
        "model.scale",
        "The model does not state how its pixels were scaled in training. Which was it?",
        titles | ({"custom": "Custom"} if own == "custom" else {}),
        lambda scale: model if scale == own else model.adjusted(scale=scale, mean=None, std=None),
        "A wrong scaling can look the surest. For another, set model.mean and model.std, and for OpenCV's order of "
        "colours model.bgr.",
    )
