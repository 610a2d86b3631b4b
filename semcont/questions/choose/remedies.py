"""The settings that an explainer starts with, and those to try when it has lost. The user's own are never changed."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from semcont.core.explainer import Explainer, Perturbing
from semcont.core.model import Model
from semcont.core.task import Target
from semcont.explainers import GradCam
from semcont.explainers.sampling import COUNTS, Sampling
from semcont.explainers.surrogate import Surrogate
from semcont.questions.choose.attempt import Attempt
from semcont.questions.choose.record import Fault

MOST = 3  # for one explainer, each on top of the last
_FIRST_SAMPLES, _PER_SEGMENT, _MORE, _MOST_SAMPLES = 192, 5, 4, 4000
_LAYERS_BACK = 40


def first_settings(explainer: Explainer) -> dict[str, Any]:
    """A set number of samples, since the answer must say how many were trusted."""
    if not (isinstance(explainer, Sampling) and getattr(explainer, explainer.count_field) is None):
        return {}
    # With fewer masks, RISE's change along a mild series is often lost in its noise.
    count = max(_FIRST_SAMPLES, _PER_SEGMENT * explainer.segments) if isinstance(explainer, Surrogate) else COUNTS[0]
    return {f"{explainer.prefix()}.{explainer.count_field}": count if explainer.refines else explainer.count}


def next_settings(
    attempt: Attempt, model: Model, fixed: Mapping[str, Any], frame: Any, idle: Sequence[str] = ()
) -> dict[str, Any] | None:
    """The first remedy for its commonest fault that has one. None if nothing is left to try."""
    for fault in attempt.faults():
        for field, value in _cures(attempt, fault, model, frame):
            key = f"{attempt.explainer.prefix()}.{field}"
            if field not in idle and key not in fixed and (key not in attempt.settings or isinstance(value, int)):
                return attempt.settings | {key: value}
    return None


def _cures(attempt: Attempt, fault: Fault, model: Model, frame: Any) -> Iterator[tuple[str, Any]]:
    explainer = attempt.explainer
    if fault in ("error", "untold"):
        return
    if isinstance(explainer, Surrogate) and explainer.segmentation != "grid":
        yield "segmentation", "grid"
    may_be_noise = fault in ("repeatable", "noise", "fall_back")
    if may_be_noise and isinstance(explainer, Sampling) and _MORE * explainer.count <= _MOST_SAMPLES:
        yield explainer.count_field, _MORE * explainer.count
    if isinstance(explainer, GradCam) and not attempt.settings and (layer := _finer_layer(explainer, model, frame)):
        yield "layer", layer
    if isinstance(explainer, Perturbing) and fault != "jump":
        if model.task.terms.are_log_odds:
            yield "score", "log_odds"
        if fill := getattr(explainer, "fill", None):
            yield "fill", "mean" if fill == "black" else "black"


def _finer_layer(explainer: GradCam, model: Model, frame: Any) -> str | None:
    """The last one with more places than its own. Layers of one size give much the same map."""

    def places(layer: str) -> int:
        return model.layer_gradients(layer)(frame, Target(0))[0][0].size

    layers = model.layers()
    own = places(str(explainer.layer))
    earlier = layers[: layers.index(str(explainer.layer))][-_LAYERS_BACK:]
    # Feature maps only shrink along a network, so bisection finds it.
    finer = bisect_left(earlier, True, key=lambda layer: places(layer) <= own)
    return earlier[finer - 1] if finer else None
