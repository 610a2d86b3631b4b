"""A pass in torch that is kept, so that one backward pass gives the gradients at many places."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from semcont.core.errors import Declined
from semcont.core.runtime import Attention, AttentionGradients, Gradients, Recording, as_array
from semcont.core.task import Differentiable
from semcont.runtimes.torch.device import full_precision


class Tap(NamedTuple):
    values: Tensor
    source: Tensor  # the gradient here is that at the values


def tapped(values: Tensor, in_place: bool = False) -> tuple[Tensor, Tap]:
    """What the pass goes on with, and the tap."""
    # The gradient at a zero that is added is that at the values, whatever later layers do to them in place.
    with torch.enable_grad():
        zero = torch.zeros_like(values, requires_grad=True)
        tap = Tap(values.detach().clone(), zero)
        return values.add_(zero) if in_place else values + zero, tap


def recording(
    logits: Tensor,
    source: Tensor | None,
    layers: Mapping[str, Tap],
    softmaxes: Sequence[Tap],
    as_map: Callable[[str, np.ndarray], np.ndarray],
    among: Callable[[Iterable[np.ndarray]], Attention],
) -> Recording:
    """`source` is the input, if it has a gradient. `as_map` lays out a layer, and `among` the softmaxes."""
    attention = None
    with suppress(Declined):
        attention = among(as_array(tap.values) for tap in softmaxes) if softmaxes else None
    attended = softmaxes if attention else ()
    sources = [*(tap.source for tap in (*layers.values(), *attended)), *([] if source is None else [source])]

    def backward(target: Differentiable) -> Gradients:
        with torch.enable_grad(), full_precision():
            score = target.of(logits[:1]).sum()
            if not (score.requires_grad and sources):
                return Gradients({}, None, None)
            found = torch.autograd.grad(score, sources, retain_graph=True, allow_unused=True)
        slopes = [None if one is None else as_array(one) for one in found]
        at_layers = {name: as_map(name, one) for name, one in zip(layers, slopes, strict=False) if one is not None}
        at_softmaxes = zip(attended, slopes[len(layers) :], strict=False)
        reached = [(as_array(tap.values), one) for tap, one in at_softmaxes if one is not None]
        return Gradients(at_layers, None if source is None else slopes[-1], of_attention(reached) if reached else None)

    def of_attention(reached: list[tuple[np.ndarray, np.ndarray]]) -> AttentionGradients:
        rising = [np.maximum(0, slopes.reshape(weights.shape)) for weights, slopes in reached]
        weighted = (weights * slopes for (weights, _), slopes in zip(reached, rising, strict=True))
        return AttentionGradients(among(rising), among(weighted))

    features = {name: as_map(name, as_array(tap.values)) for name, tap in layers.items()}
    return Recording(as_array(logits[:1]), features, attention, backward)
