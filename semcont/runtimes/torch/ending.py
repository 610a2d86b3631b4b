"""A torch module's last step, and the logits behind it, be it a layer or a function call."""

from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from semcont.core.runtime import Ending

_ACTIVATIONS: dict[str, Ending] = {
    "softmax": "softmax",
    "log_softmax": "softmax",
    "sigmoid": "sigmoid",
    "log_sigmoid": "sigmoid",
}
_LINEAR = {"linear", "conv2d", "addmm"}
_KEEPS_VALUES = {"squeeze", "unsqueeze", "flatten", "view", "reshape", "float", "contiguous", "to", "clone"}


class CallEndings(TorchFunctionMode):
    """Watches a pass. It goes by functions' names, so a caller must check that the logits do give the output."""

    def __init__(self) -> None:
        super().__init__()
        # Weak, so that the sigmoids and softmaxes deep inside a network keep no memory.
        self._found = WeakIdKeyDictionary()

    def of(self, output: Tensor) -> tuple[Tensor, Ending]:
        """The logits behind `output` and their activation. Without one, `output` itself."""
        heads, ending = self._found.get(output, ([], "unknown"))
        if len(heads) > 1:
            return torch.cat([head.reshape(len(output), -1) for head in heads], dim=1), ending
        return (heads[0] if heads else output), ending

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if args and isinstance(result, Tensor):
            self._follow(getattr(func, "__name__", ""), args[0], result)
        return result

    def _follow(self, name: str, source: Any, result: Tensor) -> None:
        if name in _ACTIVATIONS:
            self._found[result] = [source], _ACTIVATIONS[name]
        elif name in _LINEAR:
            self._found[result] = [], "linear"
        elif name in ("cat", "concat", "stack", "hstack") and all(part in self._found for part in source):
            parts = [self._found[part] for part in source]
            if {ending for _, ending in parts} in ({"sigmoid"}, {"linear"}):
                self._found[result] = [head for heads, _ in parts for head in heads], parts[0][1]
        elif name in _KEEPS_VALUES | {"log", "exp"} and source in self._found:
            self._found[result] = self._found[source]
        elif name.endswith("_") and not name.startswith("__get"):
            self._found.pop(result, None)  # changed in place
