"""What every runtime that holds torch tensors shares."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from semcont.classifiers.classifier import Native, Runtime, cpu_batch_size
from semcont.classifiers.outputs import logit
from semcont.errors import Declined


@contextmanager
def full_precision() -> Iterator[None]:
    """cuDNN rounds to 10 bits by default. That error would pass for a change in the explanation."""
    convolutions = torch.backends.cudnn.conv  # type: ignore[attr-defined]
    before, convolutions.fp32_precision = convolutions.fp32_precision, "ieee"
    try:
        yield
    finally:
        convolutions.fp32_precision = before


def gradient(logits: Any, target: int, source: torch.Tensor) -> torch.Tensor:
    score: Any = logit(logits, target)
    if not score.requires_grad:
        raise Declined("no gradient leads from the class score to there")
    return torch.autograd.grad(score.sum(), source)[0]


class TensorRuntime(Runtime):
    def logits(self, batch: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def forward(self, batch: Native) -> Native:
        with torch.no_grad(), full_precision():
            return self.logits(batch)

    def input_gradients(self) -> Callable[[Native, int], np.ndarray]:
        def compute(batch: torch.Tensor, target: int) -> np.ndarray:
            source = batch.detach().requires_grad_()
            with torch.enable_grad(), full_precision():
                # A copy, since the first layer may work in place.
                return self.get(gradient(self.logits(source.clone()), target, source))

        return compute

    def fit_batch_size(self) -> None:
        pixels = self.canvas.size[0] * self.canvas.size[1]
        on_gpu = int(np.clip(2**24 // pixels, 8, 2048))
        self.batch_size = cpu_batch_size(self.canvas.size) if self.device == "cpu" else on_gpu

    def put(self, array: np.ndarray) -> Native:
        return torch.tensor(array, device=self.device)

    def get(self, array: Native) -> np.ndarray:
        return array.detach().cpu().numpy()

    def take(self, table: Native, columns: Native) -> Native:
        return table[:, columns]

    def back_off(self, error: Exception) -> bool:
        # MPS reports it as a plain RuntimeError.
        if "out of memory" not in str(error) or self.batch_size == 1:
            return False
        self.batch_size //= 2
        return True
