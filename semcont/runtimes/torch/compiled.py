"""A torch module whose perturbed inputs run in onnxruntime, which is the faster on a CPU."""

import gc
import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any

import numpy as np
import onnx
import torch

from semcont.core.cache import exports
from semcont.core.digests import key
from semcont.core.errors import Declined, InputError, brief
from semcont.core.memory import release
from semcont.core.runtime import AtLayer, Attention, Batch, Native, Recorder, Runtime, Wanted, each_input, rows_of
from semcont.core.task import Differentiable
from semcont.runtimes.onnx import graph
from semcont.runtimes.onnx.layout import Layout
from semcont.runtimes.onnx.runtime import OnnxRuntime
from semcont.runtimes.outputs import agree
from semcont.runtimes.torch.device import ONE_PASS

log = logging.getLogger(__name__)


class _Scores(torch.nn.Module):
    def __init__(self, original: Any) -> None:
        super().__init__()
        self.module, self._pick = original.module, original.pick
        self._names = list(original.sample) if isinstance(original.sample, dict) else None

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        result = self.module(**dict(zip(self._names, inputs, strict=True))) if self._names else self.module(*inputs)
        return self._pick(result).reshape(inputs[0].shape[0], -1)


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


def _export(original: Any) -> bytes:
    """Empty if it cannot be done. torch.export refuses a branch on the input, where tracing would fix one side."""
    scores, example = _Scores(original).eval(), original.put(rows_of(original.sample, slice(1 + original.batches)))
    rows = {0: torch.export.Dim("batch")} if original.batches else {}
    if names := list(example) if isinstance(example, dict) else None:
        inputs, open_axes = tuple(example.values()), tuple(rows | {1: torch.export.Dim.AUTO} for _ in names)
    else:
        inputs, open_axes = (example,), (rows,)
    try:
        with ONE_PASS, _quietly():
            program = torch.onnx.export(scores, inputs, input_names=names, dynamic_shapes=(open_axes,), verbose=False)
        assert program is not None
        return program.model_proto.SerializeToString()
    except Exception as error:
        log.debug("The model cannot be exported", exc_info=error)
        return b""


def _graph(original: Any) -> onnx.ModelProto:
    """A failure is remembered too, since it takes as long."""
    cache = exports()
    name = key(
        original.digest,
        repr(each_input(original.sample, np.shape)),
        original.batches,
        original.output or original.selection,
        torch.__version__,
    )
    if (kept := cache.get(name)) is None:
        cache.put(name, kept := [np.frombuffer(_export(original), np.uint8)])
        gc.collect()  # the exporter's graphs hold the weights, in cycles
    release()
    if not kept[0].size:
        raise Declined("it cannot be exported to ONNX")
    return onnx.load_from_string(kept[0].tobytes())


def _of_two_lengths(sample: Batch) -> list[Batch]:
    """An export may have the sample's length built in."""
    return [sample, each_input(sample, lambda rows: rows[:, :-1])] if isinstance(sample, dict) else [sample]


class Compiled(Runtime):
    """The frames themselves, and all gradients, stay with the module. Raises Declined unless the two agree."""

    def __init__(self, original: Any, sample: Batch) -> None:
        self._original = original
        self.sample, self.digest, self.notes = original.sample, original.digest, original.notes
        self.ending, self.output, self.batches = original.ending, original.output, original.batches
        self.selection, exported = original.selection, _graph(original)
        # Where the module's last step was left on, so is the export's.
        wanted = Wanted(logits=original.ending != "unknown", any_shape=True)
        try:
            self._copy = OnnxRuntime(exported, Layout.of(exported, graph.inputs(exported)[0].name), sample, wanted)
        except InputError as error:
            raise Declined(f"its export does not run ({brief(error)})") from None
        self._copy.batches = original.batches
        if not all(map(self._agrees, _of_two_lengths(sample))):
            raise Declined("its export gives other outputs")
        self.batch_size, self.workers, self.overlap = self._copy.batch_size, self._copy.workers, self._copy.overlap

    def _agrees(self, batch: Batch) -> bool:
        try:
            expected = self._original.outputs(batch)
        except Exception:
            return True  # it takes only one length
        with suppress(Exception):
            return agree(expected, self._copy.outputs(batch))
        return False

    def _fits_the_export(self, batch: Batch) -> bool:
        """A text model may get embeddings in place of its tokens."""
        return not isinstance(batch, dict) or batch.keys() == self.sample.keys()

    def run(self, batch: Batch) -> Native:
        return self._original.get(self._original.run(self._original.put(batch)))

    def forward_quickly(self, batch: Batch) -> Native:
        return self._copy.forward_quickly(batch) if self._fits_the_export(batch) else self.forward(batch)

    def forward_samples(self, batch: Batch) -> Native:
        return self._copy.forward_samples(batch) if self._fits_the_export(batch) else self.forward(batch)

    def tune_samples(self, precision: str, sample: Batch, tolerance: float) -> None:
        self._copy.tune_samples(precision, sample, tolerance)

    def drop_graph(self) -> None:
        """Once it is tuned, since the module gives the gradients."""
        self._copy.model = onnx.ModelProto()
        release()

    def layers(self) -> list[str]:
        return self._original.layers()

    def default_layer(self) -> str:
        return self._original.default_layer()

    def stages(self) -> list[str]:
        return self._original.stages()

    def recorder(self, layers: Sequence[str]) -> Recorder:
        record = self._original.recorder(layers)
        return lambda batch: record(self._original.put(batch))

    def layer_recorder(self, layer: str) -> Recorder:
        record = self._original.layer_recorder(layer)
        return lambda batch: record(self._original.put(batch))

    def layer_gradients(self, layer: str) -> AtLayer:
        compute = self._original.layer_gradients(layer)
        return lambda batch, target: compute(self._original.put(batch), target)

    def input_gradients(self) -> Callable[[Batch, Differentiable], np.ndarray]:
        compute = self._original.input_gradients()
        return lambda batch, target: compute(self._original.put(batch), target)

    def attention(self) -> Callable[[Native], Attention]:
        compute = self._original.attention()
        return lambda batch: compute(self._original.put(batch))
