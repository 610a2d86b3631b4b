"""An onnxruntime session that takes any number of rows, whatever the graph's batch size."""

import numpy as np
import onnx
import onnxruntime

from semcont.classifiers import onnx_graph
from semcont.classifiers.outputs import agree

onnxruntime.disable_telemetry_events()
Feeds = dict[str, np.ndarray]


def open_session(model: onnx.ModelProto, threads: int = 0) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    options.intra_op_num_threads = threads  # 0 is every core
    # Idle workers would spin, taking cores from masking and from other sessions.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])


class Session:
    """Rows in, (N, K) out. Rows go in together only once `try_batching` has shown that to be safe."""

    def __init__(self, model: onnx.ModelProto, fixed: int | None, batch_axis: bool = True, threads: int = 0) -> None:
        self._session = open_session(model, threads)
        self.inputs = [value.name for value in onnx_graph.inputs(model)]
        self._fixed = fixed
        self._batch_axis = batch_axis
        self.batches = False

    def _call(self, feeds: Feeds) -> np.ndarray:
        return self._session.run(None, {name: np.ascontiguousarray(feeds[name]) for name in self.inputs})[0]

    def _one(self, feeds: Feeds, row: int) -> np.ndarray:
        copies = self._fixed or 1
        pick = [row] * copies if self._batch_axis else row
        return self._call({name: rows[pick] for name, rows in feeds.items()}).reshape(copies, -1)[0]

    def _together(self, feeds: Feeds, count: int) -> np.ndarray:
        if self._fixed is None:
            return self._call(feeds).reshape(count, -1)
        picks = np.resize(np.arange(count), (-(-count // self._fixed), self._fixed))
        parts = [self._call({name: rows[pick] for name, rows in feeds.items()}) for pick in picks]
        return np.concatenate(parts).reshape(picks.size, -1)[:count]

    def run(self, feeds: Feeds) -> np.ndarray:
        count = len(feeds[self.inputs[0]])
        return self._together(feeds, count) if self.batches else np.stack([self._one(feeds, i) for i in range(count)])

    def try_batching(self, feeds: Feeds) -> None:
        """A graph may accept a batch yet mix its rows, so compare with running them one at a time."""
        alone = self.run(feeds)
        if self._batch_axis and self._fixed != 1:
            try:
                self.batches = agree(alone, self._together(feeds, len(alone)))
            except Exception:
                self.batches = False
