"""An ONNX model of text or sound, which is only ever run forwards."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from onnx import TypeProto, helper

from semcont.core.files import refusing
from semcont.models.onnx import adapting, graph
from semcont.models.onnx.beside import with_config
from semcont.models.onnx.ending import Endings
from semcont.models.onnx.file import read_onnx
from semcont.models.onnx.metadata import read_metadata
from semcont.models.onnx.session import open_session
from semcont.models.outputs import chosen_output, undoes
from semcont.models.scorer import Network


class Plain(Network):
    has_batch = True  # an axis for it

    def __init__(self, path: Path) -> None:
        self.name, self.model = path.name, read_onnx(path)
        self.digest = hashlib.sha256(self.model.SerializeToString()).hexdigest()
        stated, keys = with_config(read_metadata(self.model), path), adapting.unzip(self.model)
        self.stated = replace(stated, labels=stated.labels or keys)
        tensors = {value.name: value.type.tensor_type for value in graph.inputs(self.model)}
        # None where a side may have any length.
        self.shapes = {
            name: [max(0, side.dim_value) or None for side in one.shape.dim] for name, one in tensors.items()
        }
        self.types = {name: helper.tensor_dtype_to_np_dtype(one.elem_type) for name, one in tensors.items()}

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        self.output = chosen_output({value.name: value.name for value in self.model.graph.output}, output)
        endings = Endings(self.model)
        logits, self.ending = endings.of(self.output)
        if keep_ending and self.ending != "linear":
            logits, self.ending = self.output, "unknown"
        self.model.graph.node.extend(endings.added)
        if logits not in (value.name for value in self.model.graph.output):
            self.model.graph.output.append(helper.make_value_info(logits, TypeProto()))
        self._wanted = [logits, self.output]
        with refusing(f"'{self.name}' cannot be run", "Export it again.", "model_damaged"):
            self._session = open_session(self.model)

    def run(self, feeds: dict[str, np.ndarray]) -> np.ndarray:
        """A row for each input. A graph that takes a fixed number of rows gets each input by itself, repeated."""
        count = len(next(iter(feeds.values())))
        if not self.has_batch:
            alone = ({name: rows[number] for name, rows in feeds.items()} for number in range(count))
            return np.array([self._pass(one, 1)[0] for one in alone])
        if (fixed := next(iter(self.shapes.values()))[0]) is None:
            return self._pass(feeds, count)
        shared = [name for name, shape in self.shapes.items() if shape[:1] not in ([None], [fixed])]  # by all rows
        alone = (
            {name: rows if name in shared else rows[[number] * fixed] for name, rows in feeds.items()}
            for number in range(count)
        )
        return np.array([self._pass(one, fixed)[0] for one in alone])

    def rows(self, result: np.ndarray, count: int) -> np.ndarray:
        """(count, K), from the output of one pass."""
        if result.size / count not in (*result.shape, 1):
            raise ValueError(f"it gives {result.shape[1:]} values for an input, not a score for each class")
        return result.reshape(count, -1)

    def _pass(self, feeds: dict[str, np.ndarray], count: int) -> np.ndarray:
        typed = {name: rows.astype(self.types.get(name, rows.dtype), copy=False) for name, rows in feeds.items()}
        logits, scores = (self.rows(result, count) for result in self._session.run(self._wanted, typed))
        if not undoes(self.ending, logits, scores, tolerance=1e-2):
            raise ValueError(f"its last {self.ending} is not over its classes")
        return logits
