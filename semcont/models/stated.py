"""What a model says of itself, which goes before anything that semcont would assume."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from semcont.core.errors import Note
from semcont.models.examination import own_scaling
from semcont.models.runtime import Runtime
from semcont.models.settings import SCALES, ModelSettings, Scale, SoundModelSettings, TextModelSettings

S = TypeVar("S", ModelSettings, TextModelSettings, SoundModelSettings)
_RANGES = {"unit": "0 to 1", "byte": "0 to 255", "symmetric": "-1 to 1"}
_RETURNS = {"multi_label_classification": "multilabel", "regression": "value"}


@dataclass(frozen=True)
class Stated:
    """None where the model is silent."""

    scale: Scale | None = None
    bgr: bool | None = None
    size: tuple[int, int] | None = None  # height, width
    labels: list[str] | str | None = None  # or the text that holds them
    problem: str | None = None  # transformers' problem_type
    published: bool = False  # bundled or from a hub: nothing about it is in doubt


def settle(settings: ModelSettings, stated: Stated, runtime: Runtime) -> tuple[ModelSettings, list[Note]]:
    """The settings with nothing left automatic that is known, and a note on each choice. A scale may stay `auto`."""
    notes = []
    scale, because = stated.scale, "the model states"
    if scale is not None and runtime.canvas.channels > 1 and {*map(len, scale)} - {1, runtime.canvas.channels}:
        scale = None  # as that of an architecture for colour, with weights for more bands
    if scale is None and (found := own_scaling(runtime)):
        scale, because = SCALES[found], "the model's own first step suggests"
    if scale is not None and runtime.canvas.channels == 1:
        scale = (float(np.mean(scale[0])),), (float(np.mean(scale[1])),)
    chosen = settings.scale != "auto" or bool(settings.mean or settings.std)
    if scale is not None or chosen:
        settings = settings.with_scale(*(scale or SCALES["unit"]))
    if scale is not None and not stated.published and not settings.weights:
        notes += _on_scale(settings, scale, because, chosen, runtime.canvas.channels)

    if stated.bgr and "bgr" not in settings.model_fields_set:
        settings = settings.model_copy(update={"bgr": True})
        notes.append(Note("The model is given blue, green, red, the order that it states.", "order_stated"))
    elif stated.bgr is not None and stated.bgr != settings.bgr:
        words = f"The model states the order {'BGR' if stated.bgr else 'RGB'}, but model.bgr gives it the other."
        notes.append(Note(words, "order_overridden", "model.bgr"))
    return settings, notes


def with_problem(settings: S, stated: Stated) -> S:
    returns = _RETURNS.get(stated.problem or "")
    return settings.model_copy(update={"returns": returns}) if returns and settings.returns == "auto" else settings


def _on_scale(settings: ModelSettings, scale: Scale, because: str, chosen: bool, channels: int) -> list[Note]:
    own = ModelSettings().with_scale(*scale)
    values = f"values from {_RANGES[own.scale]}" if own.scale in _RANGES else f"mean {scale[0]} and spread {scale[1]}"
    if not chosen:
        return [Note(f"Pixels are scaled to {values}, as {because}.", "scale_stated")]
    if np.allclose(own.affine(channels), settings.affine(channels), rtol=0.01):
        return []
    words = f"Pixels are scaled as model.scale says, though {because} {values}."
    return [Note(words, "scale_overridden", "model.scale")]
