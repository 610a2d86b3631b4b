"""How an ONNX graph wants its batch."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import ModelProto, helper

from semcont.core.runtime import Batch, Native, rows_of
from semcont.runtimes.onnx import graph

Feeds = dict[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
class Layout:
    name: str  # of the main input
    dtype: Any
    batch: int | None  # None where the graph takes any number of rows
    has_batch_axis: bool = True
    others: Mapping[str, Any] = field(default_factory=dict)  # the type of each further input
    shared: Collection[str] = ()  # those of them that have no row for each input

    @classmethod
    def of(cls, model: ModelProto, name: str, has_batch_axis: bool = True) -> "Layout":
        """For a graph that takes its inputs in the order of axes that they come in."""
        values = {value.name: value for value in graph.inputs(model)}
        types = {key: helper.tensor_dtype_to_np_dtype(one.type.tensor_type.elem_type) for key, one in values.items()}
        rows = next(iter(graph.dims(values[name])), None) if has_batch_axis else 1
        shared = [key for key, one in values.items() if key != name and graph.dims(one)[:1] not in ([None], [rows])]
        own: dict[str, Any] = {"name": name, "dtype": types.pop(name), "batch": rows, "has_batch_axis": has_batch_axis}
        return cls(**own, others=types, shared=shared if has_batch_axis else ())

    @property
    def copies(self) -> int:
        """How many rows one input must fill."""
        return self.batch or 1

    def in_axes(self, batch: Native) -> Native:
        """The main input in the graph's order of axes, still with a row for each."""
        return batch

    def arrange(self, batch: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.in_axes(batch), dtype=self.dtype)

    def feeds(self, batch: Batch) -> Feeds:
        """Each with a row for every input."""
        if not isinstance(batch, dict):
            return {self.name: self.arrange(batch)}
        others = {name: batch[name].astype(kind, copy=False) for name, kind in self.others.items()}
        return {self.name: self.arrange(batch[self.name]), **others}

    def one_pass(self, feeds: Feeds) -> Feeds:
        """From feeds with as many rows as the graph takes."""
        return {
            name: rows if self.has_batch_axis and name not in self.shared else rows[0, ...]
            for name, rows in feeds.items()
        }

    def feed_first(self, batch: Batch) -> Feeds:
        """A pass for a batch's first input, repeated if the number of rows is fixed."""
        return self.one_pass(self.feeds(rows_of(batch, [0] * self.copies)))
