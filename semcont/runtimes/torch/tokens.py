"""A torch transformer's tokens, and the attention between them."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from semcont.runtimes.tokens import grid_from_edges, token_count
from semcont.runtimes.torch.watching import Calls

_EARLIEST = 4  # tensors with so many tokens; the very first may have its axes the other way round


def as_tokens(tensor: Tensor) -> Tensor:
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
    """Gathers every softmax of a pass, with those that torch's fused attention would keep to itself."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[Tensor] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, getattr(func, "__name__", "")
        result = func(*args, **kwargs)
        if name == "softmax":
            self.found.append(result.clone())
        elif name == "multi_head_attention_forward":
            given = inspect.signature(func).bind(*args, **kwargs).arguments
            self.found.append(func(**given | {"need_weights": True, "average_attn_weights": False})[1])
        elif name == "scaled_dot_product_attention":
            given = dict(zip(("query", "key", "value", "attn_mask", "dropout_p", "is_causal"), args, strict=False))
            given |= kwargs
            # With the identity as its values, it returns its weights.
            values = given["value"]
            identity = torch.eye(values.shape[-2]).to(values).expand(*values.shape[:-1], -1)
            self.found.append(func(**given | {"value": identity}))
        return result
