"""Whether a model's pixels look wrongly scaled. Explainers would then explain nonsense, and might be trusted."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.special import expit

from semcont.core.errors import InputError, Note
from semcont.core.model import ROUNDING, Model
from semcont.models.stated import SCALES
from semcont.runtimes.function import FunctionRuntime

_SURE = 0.15  # of the way from an even guess to certainty
_FEWEST = 3  # pictures, for one class on all of them to mean anything
_STILL = 0.1  # log-odds. Scores that move less do not depend on the picture
_KEYS = ("model.scale", "model.mean", "model.std", "model.bgr")


def _is_sure(odds: np.ndarray) -> np.ndarray:
    even = 1 / odds.shape[1]
    return expit(odds.max(axis=1)) >= even + _SURE * (1 - even)


def _sure_classes(odds: np.ndarray) -> int:
    return len(set(odds.argmax(axis=1)[_is_sure(odds)]))


def _without_content(frames: np.ndarray) -> np.ndarray:
    """Two of the pictures with their pixels shuffled, and in their mean colour."""
    some = frames[:2]
    pixels = some.reshape(len(some), -1, some.shape[-1])
    shuffled = np.random.default_rng(0).permutation(pixels, axis=1).reshape(some.shape)
    return np.concatenate([shuffled, np.broadcast_to(some.mean(axis=(1, 2), keepdims=True), some.shape)])


def _better_scales(model: Model, frames: np.ndarray, classes: int) -> list[str]:
    """The scalings under which the model is sure of at least so many different classes, the best first."""
    found = {}
    for scale in SCALES:
        with suppress(InputError):  # NaN under a scaling that is not the model's
            found[scale] = _sure_classes(model.adjusted(scale=scale, mean=None, std=None).scores(frames))
    return sorted((scale for scale in found if found[scale] >= classes), key=lambda scale: -found[scale])


def check(model: Model, frames: Sequence[np.ndarray], settings: Mapping[str, Any], may_stop: bool) -> list[Note]:
    """Raises only if the scaling is in doubt. A folder may well hold one class, so that alone is a note."""
    if model.runtime.selection:  # a detector says by itself that it finds nothing, and an embedding is never unsure
        return []
    odds = model.scores(stack := np.array(frames))
    top = int(odds[0].argmax())
    looked_at = "the picture" if len(frames) == 1 else f"all {len(frames)} pictures that it was shown"
    if not model.task.has_classes:
        values = np.concatenate([odds, model.scores(_without_content(stack))])
        if np.ptp(values, axis=0).max() > ROUNDING * np.abs(values).max():
            return []
        symptom, better = f"The model gives {odds[0, 0]:.4g} for {looked_at}, and for blank and shuffled ones too.", []
    elif not _is_sure(odds).any():
        symptom = f"The model is unsure of {looked_at}: its top class gets at most {expit(odds.max()):.0%}."
        better = _better_scales(model, stack, 1)
    elif len(frames) >= _FEWEST and (odds.argmax(axis=1) == top).all():
        symptom = f"The model sees {model.label(top)} in {looked_at}"
        empty = model.scores(_without_content(stack))
        better = _better_scales(model, stack, 2) if (empty.argmax(axis=1) == top).all() else []
        if not better and np.ptp(np.concatenate([odds, empty])[:, top]) >= _STILL:
            words = f"{symptom}, so the answer speaks for that class alone. Give pictures of several classes."
            return [Note(f"{words} If you did, the model may expect its pixels on another scale.", "one_class")]
        symptom += ", and in blank and shuffled ones too."
    else:
        return []

    advice = "Check how its pixels are scaled (model.scale), their order (model.bgr) and their size (model.size)."
    if better:
        others = " or ".join(f"set model.scale={scale}" for scale in better)
        advice = f"It does better with its pixels on another scale than '{model.settings.scale}': {others}."
    in_doubt = isinstance(model.runtime, FunctionRuntime) or any(key in {**settings, **model.decided} for key in _KEYS)
    if may_stop and in_doubt:
        raise InputError(
            f"{symptom} It looks wrongly fed. {advice} The right scale is the one that it was trained on, "
            "which need not be the surest. If all is right, set choose.check=false.",
            "wrongly_fed",
            "model.scale",
            "choose.check",
        )
    return [Note(f"{symptom} The pictures may not be of the kind that it knows.", "looks_wrongly_fed")]
