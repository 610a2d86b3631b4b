"""What runs a network, whatever library it was made for."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Literal

import numpy as np

from semcont.core.canvas import Canvas
from semcont.core.errors import Note
from semcont.core.model import Attention, Native

# The network's last step. A softmax or a sigmoid has been taken off, so that its logits are what comes out.
Ending = Literal["softmax", "sigmoid", "linear", "unknown"]
# From a batch of one and a class to a layer's (C, h, w) features, and the gradient of the class's logit there.
AtLayer = Callable[[Native, int], tuple[np.ndarray, np.ndarray]]


def probes(size: tuple[int, int], channels: int) -> np.ndarray:
    """Five unlike (C, H, W) pictures in 0..1."""
    rng = np.random.default_rng(0)
    coarse = rng.random((5, channels, 4, 4))
    blocks = coarse[:, :, np.arange(size[0]) * 4 // size[0]][..., np.arange(size[1]) * 4 // size[1]]
    levels = np.array([1.0, 0.3, 0.8, 0.55, 0.95])[:, None, None, None]
    return (levels * (0.85 * blocks + 0.15 * rng.random(blocks.shape))).astype(np.float32)


class Runtime:
    """Runs a network on scaled (N, C, H, W) batches."""

    canvas: Canvas
    digest: str  # of the network's content
    edition = ""  # what else tells two networks apart, where no digest can
    weight_bytes = 0
    ending: Ending = "unknown"
    output: str | None = None  # the name of the one that is used
    device = "cpu"
    batches = False  # pictures go through together only once that has been shown to change nothing
    batch_size: int
    workers = 1  # how many batches to run at once
    overlap = 1  # how many frames to explain at once
    notes: list[Note]

    @property
    def sample(self) -> np.ndarray:
        """A batch that the network takes, to compare two ways of running it."""
        return probes(self.canvas.size, self.canvas.channels)

    def exclusive(self) -> AbstractContextManager[object]:
        """To be held for any work on the device."""
        return nullcontext()

    def put(self, array: np.ndarray) -> Native:
        return array

    def get(self, array: Native) -> np.ndarray:
        return array

    def take(self, table: Native, columns: Native) -> Native:
        """`table[:, columns]`. NumPy's own indexing would put the rows last in memory, and slow all that follows."""
        return np.take(table, columns, axis=1)

    def join(self, parts: list[Native]) -> Native:
        return np.concatenate(parts)

    def run(self, batch: Native) -> Native:
        """(N, K) outputs, from one pass."""
        raise NotImplementedError

    def forward(self, batch: Native) -> Native:
        """(N, K) outputs, each as that picture alone gives it."""
        with self.exclusive():
            if self.batches:
                return self.run(batch)
            return self.join([self.run(batch[row : row + 1]) for row in range(len(batch))])

    def forward_quickly(self, batch: Native) -> Native:
        """`forward`, for altered pictures."""
        return self.forward(batch)

    def forward_samples(self, batch: Native) -> Native:
        """`forward`, for random samples, whose rounding averages out."""
        return self.forward_quickly(batch)

    def tune_samples(self, precision: str, sample: np.ndarray, tolerance: float) -> None:
        """Have `forward_samples` use 16 bits. Raises Declined, and stays as it was, if that fails `check_rounding`."""
        raise NotImplementedError

    def drop_graph(self) -> None:
        """Let go of what was needed only to compile the network."""

    def moved(self, device: str, precision: str) -> "Runtime":
        """The network in a runtime that can offer these. Raises Declined if there is none."""
        return self

    def tune(self, precision: str) -> None:
        """Make `forward_quickly` quick. Raises Declined, and stays in float32, if the precision cannot be had."""

    def outputs(self, batch: np.ndarray) -> np.ndarray:
        return self.get(self.forward(self.put(batch)))

    def back_off(self, error: Exception) -> bool:
        """Shrink `batch_size` if that may cure the error."""
        return False

    def stem(self) -> Callable[[np.ndarray], np.ndarray]:
        """A function from one picture to what the network's first layer of weights is given. Either may raise."""
        raise NotImplementedError

    def need_gradients(self, of_pixels: bool = False) -> None:
        """Raises Declined if the network's gradients would be wrong."""

    def layers(self) -> list[str]:
        """The feature maps that Grad-CAM can use, first to last."""
        raise NotImplementedError

    def default_layer(self) -> str:
        raise NotImplementedError

    def layer_gradients(self, layer: str) -> AtLayer:
        """The gradient is (C, h, w)."""
        raise NotImplementedError

    def mean_layer_gradients(self, layer: str) -> AtLayer:
        """The gradient is (C,): its mean over each channel."""
        at_each_place = self.layer_gradients(layer)

        def compute(batch: Native, target: int) -> tuple[np.ndarray, np.ndarray]:
            features, gradients = at_each_place(batch, target)
            return features, gradients.mean(axis=(1, 2), dtype=np.float64)

        return compute

    def input_gradients(self) -> Callable[[Native, int], np.ndarray]:
        """A function from a batch and a class to the gradient of that class's logit, shaped as the batch."""
        raise NotImplementedError

    def attention(self) -> Callable[[Native], Attention]:
        """A function from a batch of one."""
        raise NotImplementedError


def cpu_batch_size(size: tuple[int, int], multiple: int = 1) -> int:
    """Small batches stay in the processor's cache, and beat large ones."""
    wanted = int(np.clip(2**17 // (size[0] * size[1]), 4, 64))
    return multiple * max(1, wanted // multiple)
