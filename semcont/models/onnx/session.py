"""An onnxruntime session that takes any number of rows, whatever the graph's batch size."""

import math

import numpy as np
import onnx
import onnxruntime

from semcont.models.onnx import graph

onnxruntime.disable_telemetry_events()
Feeds = dict[str, np.ndarray]


def open_session(model: onnx.ModelProto, threads: int = 0) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    options.intra_op_num_threads = threads  # 0 is every core
    # Idle workers would spin, taking cores from masking and from other sessions.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    # It keeps a copy of the whole file, only to fall back to another provider.
    session.disable_fallback()
    session._model_bytes = None
    return session


class Passes:
    """Rows in, (N, K) out, from passes of as many rows as the graph takes."""

    def __init__(self, inputs: list[str], fixed: int | None, batch_axis: bool) -> None:
        self.inputs = inputs
        self._fixed = fixed
        self._batch_axis = batch_axis

    def _call(self, feeds: Feeds) -> np.ndarray:
        raise NotImplementedError

    def together(self, feeds: Feeds) -> np.ndarray:
        count = len(feeds[self.inputs[0]])
        if not self._batch_axis:
            rows = [self._call({name: rows[index] for name, rows in feeds.items()}) for index in range(count)]
            return np.stack(rows).reshape(count, -1)
        if self._fixed is None:
            return self._call(feeds).reshape(count, -1)
        # The last pass is filled up with repeats.
        picks = np.resize(np.arange(count), (math.ceil(count / self._fixed), self._fixed))
        parts = [self._call({name: rows[pick] for name, rows in feeds.items()}) for pick in picks]
        return np.stack(parts).reshape(picks.size, -1)[:count]

    def alone(self, feeds: Feeds) -> np.ndarray:
        count = len(feeds[self.inputs[0]])
        return np.concatenate([self.together({name: rows[[i]] for name, rows in feeds.items()}) for i in range(count)])


class Session(Passes):
    def __init__(self, model: onnx.ModelProto, fixed: int | None, batch_axis: bool = True, threads: int = 0) -> None:
        super().__init__([value.name for value in graph.inputs(model)], fixed, batch_axis)
        self._session = open_session(model, threads)

    def _call(self, feeds: Feeds) -> np.ndarray:
        return self._session.run(None, {name: np.ascontiguousarray(feeds[name]) for name in self.inputs})[0]
