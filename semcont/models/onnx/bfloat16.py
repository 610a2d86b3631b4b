"""An ONNX graph in bfloat16, through OpenVINO, which is about twice as fast as onnxruntime on a CPU that has it."""

import sys
import threading
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np
from onnx import ModelProto

from semcont.core.errors import Declined, brief
from semcont.models.devices import cores
from semcont.models.onnx.input import Layout
from semcont.models.onnx.session import Feeds, Passes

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
    """Every pass has `rows` rows, so that a sample's rounding never depends on the size of its batch."""

    def __init__(self, model: ModelProto, layout: Layout, picture: np.ndarray, rows: int) -> None:
        super().__init__([layout.name], layout.batch or rows, "N" in layout.axes)
        shape = layout.feed_one(picture)[layout.name].shape
        options = {"INFERENCE_PRECISION_HINT": "bf16", "NUM_STREAMS": cores(), "ENABLE_CPU_PINNING": False}
        try:
            network = _core().read_model(model.SerializeToString())
            network.reshape(list(shape) if layout.batch else [rows, *shape[1:]])
            self._compiled = _core().compile_model(network, "CPU", options | {"INFERENCE_NUM_THREADS": cores()})
        except RuntimeError as error:
            raise Declined(f"OpenVINO cannot run the model ({brief(error)})") from None
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def _call(self, feeds: Feeds) -> np.ndarray:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._compiled.create_infer_request()
        result = request.infer(np.ascontiguousarray(feeds[self.inputs[0]]), share_inputs=True)[0]
        self._idle.put(request)
        return result
