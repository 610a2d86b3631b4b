"""Opening each kind of network for pictures. Where it leaves its channels or its axes open, what runs is right."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, cast

import numpy as np

from semcont.core.errors import InputError
from semcont.core.runtime import ModelFailed, Runtime
from semcont.modalities.image.model import detectors
from semcont.modalities.image.model.preprocessing import probes
from semcont.models import held
from semcont.models.loading import Loading
from semcont.runtimes.function import FunctionRuntime

Size = Callable[[], tuple[int, int]]  # a height and a width, asked for only if the network has none


def _first_that_runs(tries: Iterable[Callable[[], Runtime]], refusal: Callable[[str], str]) -> Runtime:
    causes = []
    for attempt in tries:
        try:
            return attempt()
        except ModelFailed as failed:
            causes.append(failed.cause)
    raise InputError(refusal(causes[0]), "model_size", "model.size")


def of_function(function: Callable[..., Any], size: tuple[int, int], channels: int, loading: Loading) -> Runtime:
    """`channels` are tried first, then colour, grey, and those that a picture's alpha may stand for."""

    def call(batch: np.ndarray) -> Any:
        return function(np.moveaxis(batch, 1, -1).copy())

    def refusal(cause: str) -> str:
        return (
            f"The function fails on a batch of shape {(1, *size, channels)} ({cause}). It gets float32 frames as "
            "(count, height, width, channels). Set model.size and model.channels, or wrap it in a function that "
            "takes those."
        )

    held.by_name(loading.settings.inputs, [])
    samples = (probes(size, count) for count in dict.fromkeys((channels, 3, 1, 4, 2)))
    runtime = _first_that_runs((partial(FunctionRuntime, call, one, loading.wanted) for one in samples), refusal)
    if cast(FunctionRuntime, runtime).first_scores.dtype.kind in "biu" and loading.wanted.logits:
        words = "The function returns whole numbers, not scores. Have it return a score per class (predict_proba)."
        raise InputError(words, "no_classifier")
    return runtime


def of_graph(graph: Any, size: Size, loading: Loading) -> Runtime:
    from semcont.modalities.image.model.layouts import layouts
    from semcont.runtimes.onnx.runtime import OnnxRuntime

    sizes = []

    def attempt(layout: Any) -> Runtime:
        sizes.append(layout.size(loading.settings.shape, size))
        white = 255 if layout.dtype == np.uint8 else 1
        return OnnxRuntime(graph, layout, white * probes(sizes[-1], layout.channels), loading.wanted)

    def refusal(cause: str) -> str:
        return f"{_does_not_run(sizes[0], cause)}, or export it again."

    return _first_that_runs((partial(attempt, one) for one in layouts(graph, loading.settings.channels)), refusal)


def of_module(module: Any, size: tuple[int, int], channels: int, loading: Loading) -> Runtime:
    """`channels` are tried first, then colour, grey, and what the first convolution takes."""
    from torch import nn

    from semcont.runtimes.torch.runtime import TorchRuntime, own_copy

    def refusal(cause: str) -> str:
        others = " Its other inputs get a row of floats for each picture; for another form, wrap the module."
        return f"{_does_not_run(size, cause)}.{others if loading.settings.inputs else ''}"

    own = own_copy(module, loading.device)
    detectors.listing_all(own)
    _hold_other_inputs(own, loading.settings.inputs)
    first = next((layer.in_channels for layer in own.modules() if isinstance(layer, nn.Conv2d)), 3)
    samples = (probes(size, count) for count in dict.fromkeys((channels, 3, 1, first)))
    return _first_that_runs(
        (partial(TorchRuntime, own, one, loading.device, loading.wanted) for one in samples), refusal
    )


def _does_not_run(size: tuple[int, int], cause: str) -> str:
    remedy = "Give the size it was trained on as model.size"
    return f"The model does not run on a {size[1]}x{size[0]} image ({cause}). {remedy}"


def _hold_other_inputs(module: Any, text: str | None) -> None:
    """A module does not tell their shapes, so none can be left at zero."""
    try:
        every = list(inspect.signature(module.forward).parameters.values())
    except ValueError:  # as TorchScript's has none
        every = []
    if not every or every[0].kind == every[0].VAR_POSITIONAL:  # a wrapper, which hands on whatever it gets
        every = []
    every = [one for one in every if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    picture = next((one.name for one in every if one.name not in held.parsed(text)), "")
    others = [one for one in every if one.name != picture]
    given = held.by_name(text, [one.name for one in others])
    if lacking := [one.name for one in others if one.default is one.empty and one.name not in given]:
        words = f"The module also takes '{lacking[0]}'. Give its values as {held.KEY}, such as {lacking[0]}=0,0."
        raise InputError(words, "input_lacking", held.KEY)

    def add(_module: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        batch = args[0]
        rows = {name: batch.new_tensor(row).expand(batch.shape[0], -1) for name, row in given.items()}
        return (), kwargs | rows | {picture: batch}

    if given:
        module.register_forward_pre_hook(add, with_kwargs=True)
