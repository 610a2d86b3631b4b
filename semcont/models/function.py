"""A plain function from a batch of frames to scores: Keras, JAX, scikit-learn, a remote service."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any
from uuid import uuid4

import numpy as np

from semcont.core.canvas import Canvas
from semcont.core.errors import Declined, InputError, brief
from semcont.models.runtime import Native, Runtime, probes
from semcont.models.stated import Stated

_CLOSED = "a function shows neither its layers nor its gradients; give the model as ONNX or as a torch module"


def is_keras(model: Any) -> bool:
    """On Keras' torch backend it is a torch module too, but one that takes its channels last."""
    return any(kind.__module__.startswith(("keras.", "tf_keras.")) for kind in type(model).__mro__)


def stated_by(function: Any) -> Stated:
    """What a Keras model or a scikit-learn estimator knows, be it the function or the owner of that method."""
    owner = getattr(function, "__self__", function)
    shape = owner.input_shape if is_keras(owner) and hasattr(owner, "input_shape") else ()
    has_size = len(shape) == 4 and all(isinstance(side, int) for side in shape[1:3])
    names = [str(name) for name in getattr(owner, "classes_", ())]
    return Stated(size=tuple(shape[1:3]) if has_size else None, labels=names or None)


class FunctionRuntime(Runtime):
    def __init__(self, function: Callable[[np.ndarray], Any], canvas: Canvas, of_values: bool) -> None:
        """`canvas.channels` is tried first, then colour and grey."""
        self._function, self.notes = function, []
        self._one_at_a_time = threading.Lock()  # it may keep state as it runs
        self.edition = uuid4().hex  # nothing tells when its code has changed, so no map outlives this loading
        self.canvas, scores = self._first_run(canvas)
        if scores.dtype.kind in "biu" and not of_values:
            words = "The function returns whole numbers, not scores. Have it return a score per class (predict_proba)."
            raise InputError(words, "no_classifier")
        self.digest = hashlib.sha256(scores.tobytes()).hexdigest()
        # Larger batches than a network's, since each call may be slow to begin.
        self.batch_size = int(np.clip(2**21 // (canvas.size[0] * canvas.size[1]), 8, 256))

    def _first_run(self, canvas: Canvas) -> tuple[Canvas, np.ndarray]:
        failures = []
        for channels in dict.fromkeys((canvas.channels, 3, 1)):
            try:
                return Canvas(canvas.size, channels), self._scores(probes(canvas.size, channels)[:1])
            except InputError:
                raise
            except Exception as error:
                failures.append(error)
        words = (
            f"The function fails on a batch of shape {(1, *canvas.frame_shape)} ({brief(failures[0])}). It gets "
            "float32 frames as (count, height, width, channels). Give the size that it takes as model.size."
        )
        raise InputError(words, "model_size", "model.size")

    def _scores(self, batch: np.ndarray) -> np.ndarray:
        with self._one_at_a_time:
            result = self._function(np.moveaxis(batch, 1, -1).copy())
            scores = np.array(result.detach().cpu().numpy() if hasattr(result, "detach") else result)
        if scores.dtype.kind not in "biuf" or scores.size / len(batch) not in (*scores.shape, 1):
            words = (
                f"For a batch of {len(batch)}, the function returns {scores.dtype} of shape {scores.shape}. "
                "Have it return a row of scores for each frame."
            )
            raise InputError(words, "no_classifier")
        return scores.reshape(len(batch), -1)

    def run(self, batch: Native) -> Native:
        return self._scores(batch).astype(np.float64)

    def moved(self, device: str, precision: str) -> Runtime:
        if precision != "float32":
            raise Declined("a function chooses its own device and precision")
        return self

    def need_gradients(self, of_pixels: bool = False) -> None:
        raise Declined(_CLOSED)

    def layers(self) -> list[str]:
        raise Declined(_CLOSED)

    def default_layer(self) -> str:
        raise Declined(_CLOSED)

    def attention(self) -> Any:
        raise Declined(_CLOSED)
