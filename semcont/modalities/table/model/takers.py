"""What a network says of the columns that it takes, and how rows are handed to it."""

import json
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import prod
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.runtime import Batch
from semcont.models.loading import as_function
from semcont.models.stated import is_keras

_MOST_PARTS = 10_000  # of a pipeline, that are searched for categories


class Taker:
    """By default a torch module, which takes a matrix of numbers and says nothing of it."""

    names: Sequence[str] | None = None
    count: int | None = None
    texts: Sequence[bool] | None = None  # for each column, whether it is one. If None, her cells decide
    takes_text = False
    categories: Sequence[str] = ()
    may_take_missing = False  # if so, each column is tried
    takes_all = False  # it is her own function, and so knows her table

    def __init__(self, network: Any) -> None:
        self.network = network

    def ways(self, titles: Sequence[str], types: Sequence[Any]) -> list[Any]:
        """Networks that take `batch`, to try in turn. The columns have these titles and pandas types in her table."""
        return [self.network]

    def batch(self, cells: np.ndarray) -> Batch:
        return cells.astype(np.float32)


class OnnxTaker(Taker):
    """One matrix, or an input for each column."""

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self._shapes, self._types, graph = network.shapes, network.types, network.graph
        if any(
            prod(side or 2 for side in shape[1:]) != (shape[-1] or 2) for shape in self._shapes.values() if shape[1:]
        ):
            sides = ", ".join(" x ".join(str(side or "any") for side in one) for one in self._shapes.values())
            raise InputError(f"The model takes {sides}, and no row of a table. Give one that does.", "other_modality")
        self._widths = [shape[-1] if shape[1:] else 1 for shape in self._shapes.values()]
        if all(self._widths):
            self.count = sum(self._widths)
            kinds = zip(self._types.values(), self._widths, strict=True)
            self.texts = [kind.kind in "OU" for kind, width in kinds for _ in range(width)]
        self.takes_text = any(self.texts or ())
        self.names = list(self._shapes) if set(self._widths) == {1} and self._widths[1:] else self._listed(graph)
        fields = [one for node in graph.graph.node for one in node.attribute]
        lists = (one.strings for one in fields if one.name in ("cats_strings", "keys_strings"))
        self.categories = [text.decode(errors="replace") for texts in lists for text in texts]
        # Trees give an answer for NaN whether or not they were taught one, and a ReLU may turn it into 0.
        routes = any(one.name == "nodes_missing_value_tracks_true" and any(one.ints) for one in fields)
        self.may_take_missing = routes or any(node.op_type in ("Imputer", "IsNaN") for node in graph.graph.node)

    def _listed(self, graph: Any) -> list[str] | None:
        text = next((one.value for one in graph.metadata_props if one.key.lower() == "feature_names"), "")
        names = [name.strip() for name in text.split(",")]
        with suppress(ValueError, TypeError):
            names = list(map(str, json.loads(text)))
        return names if text and len(names) == self.count else None

    def batch(self, cells: np.ndarray) -> Batch:
        parts = np.split(cells, np.cumsum(self._widths[:-1], dtype=int), axis=1)
        feeds = {
            name: part.astype(self._types[name]).reshape(len(cells), *[-1] * bool(shape[1:]))
            for (name, shape), part in zip(self._shapes.items(), parts, strict=True)
        }
        return feeds if len(feeds) > 1 or self.takes_text else next(iter(feeds.values()))


class PythonTaker(Taker):
    """A fitted estimator or pipeline, a Keras model, or any function."""

    def __init__(self, network: Any, function: Callable[..., Any]) -> None:
        super().__init__(function)
        owner = getattr(network, "__self__", network)
        self._is_keras, is_estimator = is_keras(owner), hasattr(owner, "get_params")
        names = list(map(str, getattr(owner, "feature_names_in_", ())))
        self.names = names if names and names[0] != "Column_0" else None  # which LightGBM makes up
        self.count = owner.input_shape[-1] if self._is_keras else getattr(owner, "n_features_in_", None)
        self.takes_all, self.may_take_missing = not (is_estimator or self._is_keras), is_estimator
        self.takes_text = bool(self.takes_all or self.names or hasattr(owner, "steps"))
        self.categories = [one for one in _categories(owner) if isinstance(one, str)] if is_estimator else []

    def ways(self, titles: Sequence[str], types: Sequence[Any]) -> list[Any]:
        function = self.network

        def as_frame(cells: np.ndarray) -> Any:
            import pandas as pd

            columns = zip(self.names or titles, types, cells.T, strict=True)
            return function(pd.DataFrame({name: _typed(pd.Series(one), kind) for name, kind, one in columns}))

        def as_array(cells: np.ndarray) -> Any:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of LightGBM's own names
                return function(cells.astype(np.float32) if self._is_keras else cells)

        return [as_frame] if self.names else [as_frame, as_array] if self.takes_all else [as_array]

    def batch(self, cells: np.ndarray) -> Batch:
        return cells


def _typed(column: Any, kind: Any) -> Any:
    """As it was in her DataFrame, since a pipeline may pick its columns by type."""
    if kind.name == "category":
        return column.map({str(one): one for one in kind.categories}).astype(kind)
    return column.astype(np.float64 if kind.kind in "biu" and column.isna().any() else kind)


def _categories(estimator: Any) -> Iterator[Any]:
    """Of every encoder in a pipeline."""
    waiting = [estimator]
    for _ in range(_MOST_PARTS):
        if not waiting:
            return
        part = waiting.pop()
        yield from (one for levels in getattr(part, "categories_", ()) for one in levels)
        waiting += [step[1] for name in ("steps", "transformers_") for step in getattr(part, name, ())]
        waiting += [part.best_estimator_] if hasattr(part, "best_estimator_") else []


def taker_of(network: Any) -> Taker:
    if hasattr(network, "graph") and hasattr(network, "shapes"):
        return OnnxTaker(network)
    return PythonTaker(network, function) if (function := as_function(network)) else Taker(network)
