"""What every runtime that holds torch tensors shares."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np
import torch

from semcont.core.errors import Declined
from semcont.core.runtime import Batch, Native, Runtime, as_array, cpu_batch_size, each_input, main_input, rows_of
from semcont.core.task import Differentiable
from semcont.runtimes.outputs import agree, check_rounding

# One pass at a time: cuDNN's precision is a global, and a user's module may keep state as it runs.
ONE_PASS = threading.RLock()
# Any two operations at once can crash these (pytorch/pytorch#197805), so there the lock covers all work on tensors.
_ONE_THREAD_ONLY = {"mps"}
_ANY_ERROR = 1e9  # between inputs, for a precision that the user has asked for


@contextmanager
def full_precision() -> Iterator[None]:
    """cuDNN rounds to 10 bits by default. That error would pass for a change in the explanation."""
    convolutions = torch.backends.cudnn.conv  # type: ignore[attr-defined]
    with ONE_PASS:
        before, convolutions.fp32_precision = convolutions.fp32_precision, "ieee"
        try:
            yield
        finally:
            convolutions.fp32_precision = before


def _has(device: str, precision: str) -> bool:
    """Whether the hardware computes in this type. Emulated, it is slower than float32."""
    if device == "cpu":
        word = "bf16" if precision == "bfloat16" else "fp16"
        return any(there for name, there in torch.cpu.get_capabilities().items() if word in name)
    return precision == "float16" or device == "mps" or torch.cuda.is_bf16_supported(including_emulation=False)


def gradient(logits: Any, target: Differentiable, source: torch.Tensor) -> torch.Tensor:
    score = target.of(logits)
    slopes = torch.autograd.grad(score.sum(), source, allow_unused=True)[0] if score.requires_grad else None
    if slopes is None:
        raise Declined("no gradient leads from the class score to there")
    return slopes


class TensorRuntime(Runtime):
    module: torch.nn.Module
    _type = _type_for_samples = torch.float32
    _channels_last = False

    def logits(self, batch: Batch) -> torch.Tensor:
        raise NotImplementedError

    def exclusive(self) -> AbstractContextManager[object]:
        return ONE_PASS if self.device in _ONE_THREAD_ONLY else nullcontext()

    def run(self, batch: Batch) -> Native:
        with torch.no_grad(), full_precision():
            return self.logits(batch).detach()

    def _forward_in(self, kind: torch.dtype, batch: Batch) -> Native:
        with self.exclusive():
            if self._channels_last:
                batch = batch.contiguous(memory_format=torch.channels_last)
            if kind == torch.float32:
                return self.forward(batch)
            with torch.autocast(self.device, kind):
                return self.forward(batch).float()

    def forward_quickly(self, batch: Batch) -> Native:
        return self._forward_in(self._type, batch)

    def forward_samples(self, batch: Batch) -> Native:
        return self._forward_in(self._type_for_samples, batch)

    def _try_channels_last(self, sample: Batch) -> None:
        """It is the quicker layout, but for float32 on a GPU. Not every model can take it."""
        self._channels_last = not isinstance(sample, dict) and sample.ndim == 4
        if not self._channels_last:
            return
        try:
            quick = self.get(self._forward_in(torch.float32, self.put(sample)))
            self._channels_last = agree(self.outputs(sample), quick)
        except Exception:
            self._channels_last = False

    def _checked_type(self, precision: str, sample: Batch, tolerance: float) -> torch.dtype:
        if not _has(self.device, precision):
            raise Declined(f"this {self.device.upper()} does not have it")
        self._try_channels_last(sample)
        kind = getattr(torch, precision)
        check_rounding(self.outputs(sample), lambda: self.get(self._forward_in(kind, self.put(sample))), tolerance)
        return kind

    def tune_samples(self, precision: str, sample: Batch, tolerance: float) -> None:
        self._type_for_samples = self._checked_type(precision, sample, tolerance)

    def compiled(self, sample: Batch) -> Runtime:
        if self.device != "cuda":
            raise Declined("it runs in torch")
        return self

    def tune(self, precision: str) -> None:
        if self.device == "cpu":
            self._try_channels_last(self.sample)
        if precision != "float32":
            self._type = self._type_for_samples = self._checked_type(precision, self.sample, _ANY_ERROR)

    def input_gradients(self) -> Callable[[Batch, Differentiable], np.ndarray]:
        def compute(batch: Batch, target: Differentiable) -> np.ndarray:
            with torch.enable_grad(), full_precision():
                source = main_input(batch).detach().requires_grad_()
                whole = batch | {next(iter(batch)): source} if isinstance(batch, dict) else source
                rows = [slice(None)] if self.batches else [slice(row, row + 1) for row in range(len(source))]
                parts = (each_input(rows_of(whole, some), torch.clone) for some in rows)  # a layer may work in place
                return self.get(gradient(torch.cat([self.logits(part) for part in parts]), target, source))

        return compute

    def fit_batch_size(self) -> None:
        on_gpu = int(np.clip(2**24 // self.places, 8, 2048))
        self.batch_size = cpu_batch_size(self.places) if self.device == "cpu" else on_gpu
        self.overlap = 1 if self.device == "cpu" else 4  # so that a GPU never waits for segmenting or fitting

    def put(self, batch: Batch) -> Batch:
        with self.exclusive():
            return each_input(batch, lambda one: one if torch.is_tensor(one) else torch.tensor(one, device=self.device))

    def get(self, array: Native) -> np.ndarray:
        with self.exclusive():
            return as_array(array)

    def join(self, parts: list[Native]) -> Native:
        return torch.cat(parts)

    def take(self, table: Native, columns: Native) -> Native:
        return table[:, columns]

    def back_off(self, error: Exception) -> bool:
        # MPS reports it as a plain RuntimeError.
        if "out of memory" not in str(error) or self.batch_size == 1:
            return False
        self.batch_size //= 2
        return True
