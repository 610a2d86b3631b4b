"""A torch transformer's tokens, and the attention between them."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from semcont.core.runtime import Native
from semcont.runtimes.tokens import grid_from_edges, token_count
from semcont.runtimes.torch.recording import Tap, tapped
from semcont.runtimes.torch.watching import Calls

_EARLIEST = 4  # tensors with so many tokens; the very first may have its axes the other way round


def as_tokens(tensor: Native) -> Native:
    """(tokens, channels) of one picture, whether its batch comes first or second."""
    return tensor[0] if len(tensor) == 1 else tensor[:, 0]


def measured_grids(run: Callable[[Tensor], object], picture: Tensor) -> dict[int, np.ndarray]:
    """By number of tokens: the (h, w) token at each place."""
    top, left = picture.clone(), picture.clone()
    top[..., 0, :] += 1
    left[..., 0] += 1
    plain, with_top, with_left = (_earliest_tokens(run, one) for one in (picture.clone(), top, left))
    grids: dict[int, np.ndarray] = {}
    for count in plain:
        for tokens in zip(plain[count], with_top[count], with_left[count], strict=False):
            if (grid := grid_from_edges(*tokens)) is not None:
                grids.setdefault(count, grid)
    return grids


def _earliest_tokens(run: Callable[[Tensor], object], picture: Tensor) -> dict[int, list[np.ndarray]]:
    found: dict[int, list[np.ndarray]] = defaultdict(list)

    def keep(_name: str, _number: int, _source: Any, result: Tensor) -> Tensor:
        count = token_count(result.shape)
        if count > 1 and result.is_floating_point() and len(found[count]) < _EARLIEST:
            found[count].append(as_tokens(result).detach().cpu().numpy().copy())
        return result

    with Calls(keep):
        run(picture)
    return found


class Attentions(TorchFunctionMode):
    """Taps every softmax among tokens, with those that torch's fused attention would keep to itself."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Tap] = []

    def _tapped(self, weights: Tensor) -> Tensor:
        weights, tap = tapped(weights)
        self.found.append(tap)
        return weights

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        if name == "multi_head_attention_forward":
            return self._multi_head(func, inspect.signature(func).bind(*args, **kwargs).arguments)
        if name == "scaled_dot_product_attention":
            given = dict(zip(("query", "key", "value", "attn_mask", "dropout_p", "is_causal"), args, strict=False))
            return self._scaled_dot_product(func, given | kwargs)
        result = func(*args, **kwargs)
        return self._tapped(result) if name == "softmax" and result.ndim > 2 else result

    def _scaled_dot_product(self, func: Any, given: dict[str, Any]) -> Tensor:
        """With the identity as its values, it returns its weights."""
        values = given["value"]
        identity = torch.eye(values.shape[-2]).to(values).expand(*values.shape[:-1], -1)
        weights = self._tapped(func(**given | {"value": identity}))
        if given.get("enable_gqa"):
            values = values.repeat_interleave(weights.shape[-3] // values.shape[-3], -3)
        return weights @ values

    def _multi_head(self, func: Any, given: dict[str, Any]) -> tuple[Tensor, Tensor | None]:
        with torch.enable_grad():
            query = tapped(given["query"])[0]  # so that the weights have a gradient, whatever came before
            result, weights = func(**given | {"query": query, "need_weights": True, "average_attn_weights": False})
        # They are a view of the tensor that the result was computed from.
        self.found.append(Tap(weights.detach(), weights._base))
        if not given.get("need_weights", True):
            return result, None
        return result, weights.mean(dim=-3) if given.get("average_attn_weights", True) else weights
