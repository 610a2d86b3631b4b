"""Whether a variation ever reaches the model. One that normalises its input gets the same sound at any gain.

Equal scores along the series do not show that: a model may see a picture turn, and rightly not care. But then hiding
the same places in each frame hides other things, and its scores part. Only if those stay equal too has it seen nothing.
"""

from contextlib import suppress
from itertools import chain

import numpy as np

from semcont.core.errors import InputError
from semcont.core.features import Cut
from semcont.core.modality import Modality
from semcont.core.model import ROUNDING, Model
from semcont.core.request import Request
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.core.variation import BaseVariation, Reference
from semcont.engine.catalogue import catalogue
from semcont.engine.following import along

_PARTS, _PROBES = 36, 8
_STILL = 0.05  # of the reference's score, or of 1. A score that moves more has seen something, and costs no probe
_SAME = 0.01  # of how far hiding moves the score. The small constant in a normalisation lets a little through
_LOOKS = 4  # frames that are probed, at most
_ANOTHER = "Vary the input in another way."


def is_unseen(modality: Modality, model: Model, frames: np.ndarray, scores: np.ndarray, target: int) -> bool:
    """Whether the model gets the same input on every frame. `scores` are the target's log-odds on them."""
    size = max(1, abs(scores[0]))
    if np.ptp(scores) > _STILL * size:
        return False

    def probed(frame: np.ndarray) -> np.ndarray:
        parts = modality.features(
            model, frame, Cut("points" if modality.has_few_places else "segments", "mean", _PARTS)
        )
        half = np.random.default_rng(0).random((_PROBES // 2, parts.count)) < 0.5
        shown = model.put(np.vstack([half, ~half]).astype(np.float32))
        return model.at(frame).stream(lambda rows: parts.showing(shown[rows]), _PROBES, [Target(target)])[:, 0]

    with suppress(InputError):  # a model may give NaN on a hidden input
        first = probed(frames[0])
        reach = np.abs(first - scores[0]).max()
        if reach <= ROUNDING * size or np.ptp(scores) > _SAME * reach:  # the first sees no input at all
            return False
        looks = np.linspace(len(frames) - 1, 1, min(_LOOKS, len(frames)) - 1).astype(int)
        return all(np.abs(probed(frames[number]) - first).mean() <= _SAME * reach for number in looks)
    return False


def _sees(modality: Modality, model: Model, variation: BaseVariation, reference: Reference, target: int) -> bool:
    with suppress(InputError):  # it does not suit this input
        model, series = along(model, variation.series(reference, 2))  # with a middle, since a full turn has equal ends
        return not is_unseen(modality, model, series.frames, model.scores(series.frames)[:, target], target)
    return False


def seen_instead(modality: Modality, model: Model, reference: Reference, target: int) -> str:
    """Advice, which names the first augmentation that the model does see."""
    for name, end, more in chain(*modality.augmentations):
        variation = modality.variations[name].parse({**more, **({f"{name}.end": end} if end else {})})
        if _sees(modality, model, variation, reference, target):
            return f"Use the variation {name}, which it does see."
    return _ANOTHER


def advice_if_unseen(trace: Trace, request: Request, model: Model) -> str | None:
    """What to try instead, if the model cannot see the variation. `request` must hold the input itself."""
    modality, target = trace.modality, trace.target
    if not is_unseen(modality, model, trace.frames, trace.log_odds[:, target], target):
        return None
    if request.input is None:
        return _ANOTHER
    reference = modality.reference(request.input, model.form, request.settings)
    # One that is only set too weak is seen at its usual strength, and its verdict says so in its own way.
    kind, end = catalogue(modality.name).variations[str(request.variation)], f"{request.variation}.end"
    usual = kind.parse({key: value for key, value in request.settings.items() if key != end})
    if abs(usual.end or 0) > abs(trace.thetas[-1]) and _sees(modality, model, usual, reference, target):
        return None
    return seen_instead(modality, model, reference, target)
