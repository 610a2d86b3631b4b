"""A plain function from a batch to scores: Keras, JAX, scikit-learn, a remote service."""

import hashlib
import threading
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

import numpy as np

from semcont.core.errors import Declined, InputError
from semcont.core.runtime import Batch, ModelFailed, Runtime, Wanted, as_array
from semcont.runtimes.outputs import chosen_output, joined, named_outputs, shapes_in

_CLOSED = "a function shows neither its layers nor its gradients; give the model as ONNX or as a torch module"


def _is_several(result: Any, count: int) -> bool:
    """Several outputs, each with a row for every input. A list of rows is one output."""
    shapes: list[Any] = [getattr(one, "shape", ()) for one in result] if isinstance(result, list | tuple) else []
    return bool(shapes) and all(len(shape) == 2 and shape[0] == count for shape in shapes)


class FunctionRuntime(Runtime):
    structure = "function"

    def __init__(self, function: Callable[[np.ndarray], Any], sample: np.ndarray, wanted: Wanted) -> None:
        self._function, self.sample, self._wanted = function, sample, wanted
        self.output, self.notes, self.along_time = wanted.output, [], wanted.along_time
        self._one_at_a_time = threading.Lock()  # it may keep state as it runs
        self.edition = uuid4().hex  # nothing tells when its code has changed, so no map outlives this loading
        try:
            result = function(sample[:1])
            self.selection = wanted.select(shapes_in(named_outputs(result), 1), self.plane)
            self.first_scores = self._scores_in(result, 1)
        except InputError:
            raise
        except Exception as error:
            raise ModelFailed(error) from error
        self.digest = hashlib.sha256(self.first_scores.tobytes()).hexdigest()
        # Larger batches than a network's, since each call may be slow to begin.
        self.batch_size = int(np.clip(2**21 // self.places, 8, 256))

    def _scores(self, batch: np.ndarray) -> np.ndarray:
        with self._one_at_a_time:
            return self._scores_in(self._function(batch), len(batch))

    def _scores_in(self, result: Any, count: int) -> np.ndarray:
        if self.selection:
            return np.array(as_array(joined(result, self.selection.shapes)))
        if isinstance(result, Mapping) or _is_several(result, count):
            result = chosen_output(result if isinstance(result, Mapping) else dict(enumerate(result)), self.output)
        scores = np.array(as_array(result))  # a copy, since the function may use its array again
        if scores.dtype.kind not in "biuf" or not (self._wanted.any_shape or scores.size / count in (*scores.shape, 1)):
            words = (
                f"For a batch of {count}, the function returns {scores.dtype} of shape {scores.shape}. "
                "Have it return a row of scores for each frame."
            )
            raise InputError(words, "no_classifier")
        return scores.reshape(count, -1)

    def run(self, batch: Batch) -> np.ndarray:
        return self._scores(batch).astype(np.float32 if self.selection else np.float64, copy=False)

    def moved(self, device: str, precision: str) -> Runtime:
        if precision != "float32":
            raise Declined("a function chooses its own device and precision")
        return self

    def need_gradients(self, of_input: bool = False) -> None:
        raise Declined(_CLOSED)

    def layers(self) -> list[str]:
        raise Declined(_CLOSED)

    def default_layer(self) -> str:
        raise Declined(_CLOSED)

    def attention(self) -> Any:
        raise Declined(_CLOSED)
