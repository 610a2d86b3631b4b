"""What every runtime that holds torch tensors shares."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from semcont.classifiers.classifier import Native, Runtime, cpu_batch_size


@contextmanager
def full_precision() -> Iterator[None]:
    """cuDNN rounds to 10 bits by default. That error would pass for a change in the explanation."""
    convolutions = torch.backends.cudnn.conv  # type: ignore[attr-defined]
    before, convolutions.fp32_precision = convolutions.fp32_precision, "ieee"
    try:
        yield
    finally:
        convolutions.fp32_precision = before


class TensorRuntime(Runtime):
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
