"""A torch module whose altered pictures run in onnxruntime, which is the faster on a CPU."""

import gc
import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr

import numpy as np
import onnx
import torch

from semcont.core.cache import exports
from semcont.core.digests import key
from semcont.core.errors import Declined, InputError, brief
from semcont.core.memory import release
from semcont.core.model import Attention
from semcont.models.onnx.runtime import OnnxRuntime
from semcont.models.outputs import agree
from semcont.models.runtime import AtLayer, Native, Runtime
from semcont.models.settings import ModelSettings
from semcont.models.torch.device import ONE_PASS
from semcont.models.torch.runtime import TorchRuntime

log = logging.getLogger(__name__)


class _Scores(torch.nn.Module):
    def __init__(self, original: TorchRuntime) -> None:
        super().__init__()
        self.module, self._pick = original.module, original.pick

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return self._pick(self.module(batch)).reshape(batch.shape[0], -1)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter prints a whole graph when it fails, and the user has not asked for any export."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)


def _export(original: TorchRuntime) -> bytes:
    """Empty if it cannot be done. torch.export refuses a branch on the picture, where tracing would fix one side."""
    example = original.put(original.sample[: 1 + original.batches])
    batch = ({0: torch.export.Dim("batch")},) if original.batches else None
    try:
        with ONE_PASS, _quietly():
            program = torch.onnx.export(_Scores(original).eval(), (example,), dynamic_shapes=batch, verbose=False)
        assert program is not None
        return program.model_proto.SerializeToString()
    except Exception as error:
        log.debug("The model cannot be exported", exc_info=error)
        return b""


def _graph(original: TorchRuntime) -> onnx.ModelProto:
    """A failure is remembered too, since it takes as long."""
    cache = exports()
    name = key(original.digest, repr(original.canvas), original.output, torch.__version__)
    if (kept := cache.get(name)) is None:
        cache.put(name, kept := [np.frombuffer(_export(original), np.uint8)])
        gc.collect()  # the exporter's graphs hold the weights, in cycles
    release()
    if not kept[0].size:
        raise Declined("it cannot be exported to ONNX")
    return onnx.load_from_string(kept[0].tobytes())


class Exported(Runtime):
    """The frames themselves, and all gradients, stay with the module. Raises Declined unless the two agree."""

    def __init__(self, original: TorchRuntime, sample: np.ndarray) -> None:
        self._original = original
        self.canvas, self.digest, self.notes = original.canvas, original.digest, original.notes
        self.ending, self.output, self.batches = original.ending, original.output, original.batches
        # Where the module's last step was left on, so is the export's.
        settings = ModelSettings(returns="value" if original.ending == "unknown" else "auto")
        try:
            self._copy = OnnxRuntime(_graph(original), settings, lambda: self.canvas.size)
        except InputError as error:
            raise Declined(f"its export does not run ({brief(error)})") from None
        self._copy.batches = original.batches
        if not agree(original.outputs(sample), self._copy.outputs(sample)):
            raise Declined("its export gives other outputs")
        self.batch_size, self.workers, self.overlap = self._copy.batch_size, self._copy.workers, self._copy.overlap

    def run(self, batch: Native) -> Native:
        return self._original.get(self._original.run(self._original.put(batch)))

    def forward_quickly(self, batch: Native) -> Native:
        return self._copy.forward_quickly(batch)

    def forward_samples(self, batch: Native) -> Native:
        return self._copy.forward_samples(batch)

    def tune_samples(self, precision: str, sample: np.ndarray, tolerance: float) -> None:
        self._copy.tune_samples(precision, sample, tolerance)

    def drop_graph(self) -> None:
        """Once it is tuned, since the module gives the gradients."""
        self._copy.model = onnx.ModelProto()
        release()

    def layers(self) -> list[str]:
        return self._original.layers()

    def default_layer(self) -> str:
        return self._original.default_layer()

    def layer_gradients(self, layer: str) -> AtLayer:
        compute = self._original.layer_gradients(layer)
        return lambda batch, target: compute(self._original.put(batch), target)

    def input_gradients(self) -> Callable[[Native, int], np.ndarray]:
        compute = self._original.input_gradients()
        return lambda batch, target: compute(self._original.put(batch), target)

    def attention(self) -> Callable[[Native], Attention]:
        compute = self._original.attention()
        return lambda batch: compute(self._original.put(batch))
