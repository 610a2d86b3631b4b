"""An onnxruntime session that takes any number of rows, whatever the graph's batch size."""

import math

import numpy as np
import onnx
import onnxruntime

from semcont.core.runtime import rows_of
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Feeds, Layout

onnxruntime.disable_telemetry_events()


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

    def __init__(self, inputs: list[str], layout: Layout) -> None:
        self.inputs = inputs
        self._layout, self._fixed = layout, layout.batch

    def _call(self, feeds: Feeds) -> np.ndarray:
        raise NotImplementedError

    def together(self, feeds: Feeds) -> np.ndarray:
        count = len(feeds[self.inputs[0]])
        if self._fixed is None:
            return self._call(self._layout.one_pass(feeds)).reshape(count, -1)
        # The last pass is filled up with repeats.
        picks = np.resize(np.arange(count), (math.ceil(count / self._fixed), self._fixed))
        parts = [self._call(self._layout.one_pass(rows_of(feeds, pick))) for pick in picks]
        return np.stack(parts).reshape(picks.size, -1)[:count]

    def alone(self, feeds: Feeds) -> np.ndarray:
        count = len(feeds[self.inputs[0]])
        return np.concatenate([self.together(rows_of(feeds, [i])) for i in range(count)])


class Session(Passes):
    def __init__(self, model: onnx.ModelProto, layout: Layout, threads: int = 0) -> None:
        super().__init__([value.name for value in graph.inputs(model)], layout)
        self._session = open_session(model, threads)

    def _call(self, feeds: Feeds) -> np.ndarray:
        return self._session.run(None, {name: np.asarray(feeds[name], order="C") for name in self.inputs})[0]
