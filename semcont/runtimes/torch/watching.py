"""Looking into a torch module's pass: at each function that it calls, and at the graph of its gradients."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from graphlib import TopologicalSorter
from typing import Any

import torch
from torch import Tensor
from torch.autograd.graph import Node
from torch.overrides import TorchFunctionMode

WEIGHTED = ("conv1d", "conv2d", "linear")
# Each step that the logits depend on, with the steps that it reads.
Graph = dict[Node, list[Node]]


class Calls(TorchFunctionMode):
    """Hands `visit` each call that gives a tensor, and goes on with what it returns.

    It gets the function's name, how often that has given such a tensor, its first argument and its result.
    """

    def __init__(self, visit: Callable[[str, int, Any, Tensor], Tensor]) -> None:
        super().__init__()
        self._visit = visit
        self._counts: Counter[tuple[str, int]] = Counter()
        self._is_paused = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For calls that are not the module's own, which would shift the numbers of those that are."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if self._is_paused or not (args and isinstance(result, Tensor)):
            return result
        name = getattr(func, "__name__", "").strip("_")
        self._counts[name, result.ndim] += 1
        return self._visit(name, self._counts[name, result.ndim], args[0], result)


class Unfrozen(TorchFunctionMode):
    """Lets gradients through a backbone that a module runs under `no_grad`, or detaches."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(func, "__name__", "") == "detach":
            return args[0]
        with torch.enable_grad():
            return func(*args, **(kwargs or {}))


def graph_of(logits: Tensor) -> Graph:
    graph: Graph = {}
    waiting = [logits.grad_fn] if logits.grad_fn else []
    while waiting:
        node = waiting.pop()
        if node not in graph:
            graph[node] = [source for source, _ in node.next_functions if source]
            waiting += graph[node]
    return graph


def bottlenecks(graph: Graph) -> set[Node]:
    """The steps that everything on its way to the logits passes through."""
    from_the_logits = list(TopologicalSorter(graph).static_order())[::-1]
    found = set()
    needed = set(from_the_logits[:1])
    for node in from_the_logits:
        if needed == {node}:
            found.add(node)
        needed.remove(node)
        needed.update(graph[node])
    return found
