"""An ONNX graph in bfloat16, through OpenVINO, which is about twice as fast as onnxruntime on a CPU that has it."""

import sys
import threading
from dataclasses import replace
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from onnx import ModelProto

from semcont.core.errors import Declined, brief
from semcont.core.runtime import Batch
from semcont.runtimes.devices import cores
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Feeds, Layout
from semcont.runtimes.onnx.session import Passes

_CONVERTER = "openvino.tools.ovc"
_IMPORTING = threading.Lock()


@cache
def _core() -> Any:
    # OpenVINO's converter reports to Intel as it is imported. Nothing here needs it, and OpenVINO loads without it.
    with _IMPORTING:
        is_ours = sys.modules.setdefault(_CONVERTER, None) is None  # type: ignore[arg-type]
        try:
            import openvino
        except ImportError:
            raise Declined("OpenVINO is not installed") from None
        finally:
            if is_ours:
                del sys.modules[_CONVERTER]
    return openvino.Core()


def check_offered() -> None:
    if "BF16" not in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        raise Declined("this CPU does not have it")


class Bfloat16(Passes):
    """With inputs of one shape, every pass has `rows` rows, so that rounding never depends on the size of a batch."""

    def __init__(self, model: ModelProto, layout: Layout, sample: Batch, rows: int) -> None:
        has_one_shape = not isinstance(sample, dict)
        layout = replace(layout, batch=layout.batch or rows) if has_one_shape else layout
        super().__init__([value.name for value in graph.inputs(model)], layout)
        options = {
            "INFERENCE_PRECISION_HINT": "bf16",
            "NUM_STREAMS": cores() if has_one_shape else 1,
            "ENABLE_CPU_PINNING": False,
        }
        try:
            network = _core().read_model(model.SerializeToString())
            if has_one_shape:
                network.reshape(list(layout.feed_first(sample)[layout.name].shape))
            self._compiled = _core().compile_model(network, "CPU", options | {"INFERENCE_NUM_THREADS": cores()})
        except RuntimeError as error:
            raise Declined(f"OpenVINO cannot run the model ({brief(error)})") from None
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def _call(self, feeds: Feeds) -> np.ndarray:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._compiled.create_infer_request()
        result = request.infer({name: np.asarray(feeds[name], order="C") for name in self.inputs}, share_inputs=True)[0]
        self._idle.put(request)
        return result
