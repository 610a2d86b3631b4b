"""What runs a network, whatever library it was made for and whatever it takes."""

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from math import prod
from typing import Any, Literal, NamedTuple

import numpy as np

from semcont.core.errors import Declined, InputError, Note, brief
from semcont.core.task import Differentiable, Selection, Shapes

# A NumPy array, or a torch tensor on the model's device. Masking code uses only what both have.
Native = Any
# What a network takes, a row for each input. One array has rows of one shape, with channels first. A dict has the
# network's inputs by name, the main one first, and their lengths may differ from batch to batch.
Batch = Any
# The network's last step. A softmax or a sigmoid has been taken off, so that its logits are what comes out.
Ending = Literal["softmax", "sigmoid", "linear", "unknown"]
# From a batch of one and a target to a layer's (C, h, w) features, and the gradient of the target's logit there.
AtLayer = Callable[[Native, Differentiable], tuple[np.ndarray, np.ndarray]]


class Attention(NamedTuple):
    layers: list[np.ndarray]  # first to last: how much each token takes from each, as a mean over the heads
    grid: np.ndarray  # the token at each place of a map


class AttentionGradients(NamedTuple):
    rising: Attention  # each weight's gradient, where it is positive
    weighted: Attention  # that, times the weight


class Gradients(NamedTuple):
    """Of a target's logit, from one backward pass. What no gradient leads to is left out."""

    layers: dict[str, np.ndarray]  # (C, h, w)
    input: np.ndarray | None  # shaped as the main input
    attention: AttentionGradients | None


Backward = Callable[[Differentiable], Gradients]


class Recording(NamedTuple):
    """One forward pass of a batch of one."""

    outputs: np.ndarray  # (1, M)
    features: dict[str, np.ndarray]  # (C, h, w), by layer
    attention: Attention | None
    backward: Backward


Recorder = Callable[[Batch], Recording]


class Wanted(NamedTuple):
    """Which of a network's outputs to give, and how."""

    output: str | None = None  # its name, if there are several
    logits: bool = True  # without a last softmax or sigmoid
    any_shape: bool = False  # else it must hold one score for each class
    along_time: bool = False  # an input is a signal, whatever its shape, and so may be convolved along one axis
    # From their shapes, and an input's height and width if it has them, to those that are more than a row of scores.
    select: Callable[[Shapes, tuple[int, ...]], Selection | None] = lambda shapes, plane: None


class ModelFailed(InputError):
    def __init__(self, error: object, advice: str = "Check its size and export.") -> None:
        self.cause, self.advice = brief(error) if isinstance(error, Exception) else str(error), advice
        super().__init__(f"The model failed while running ({self.cause}). {advice}", "model_failed")

    def __reduce__(self) -> tuple[Any, ...]:
        return ModelFailed, (self.cause, self.advice)


def main_input(batch: Batch) -> Native:
    return next(iter(batch.values())) if isinstance(batch, dict) else batch


def each_input(batch: Batch, change: Callable[[Native], Native]) -> Batch:
    return {name: change(rows) for name, rows in batch.items()} if isinstance(batch, dict) else change(batch)


def rows_of(batch: Batch, rows: Any) -> Batch:
    return each_input(batch, lambda array: array[rows])


def as_array(values: Native) -> np.ndarray:
    return values.detach().cpu().numpy() if hasattr(values, "detach") else np.asarray(values)


def library_of(values: Native) -> Any:
    """NumPy or torch, for the functions that both have."""
    return sys.modules["torch"] if hasattr(values, "detach") else np


class Runtime:
    sample: Batch  # a few inputs that the network takes, in NumPy, to compare two ways of running it
    digest: str  # of the network's content
    # If `digest` rests on some outputs, which differ with the sample and the machine: a digest of the rest.
    structure: str | None = None
    edition = ""  # what else tells two networks apart, where no digest can
    weight_bytes = 0
    ending: Ending = "unknown"
    output: str | None = None  # the name of the one that is used
    selection: Selection | None = None  # its outputs, where they are more than a row of scores. They come joined in one
    device = "cpu"
    along_time = False
    batches = False  # inputs go through together only once that has been shown to change nothing
    batch_size: int
    workers = 1  # how many batches to run at once
    overlap = 1  # how many frames to explain at once
    notes: list[Note]

    @property
    def places(self) -> int:
        """Of one input, such as a picture's pixels."""
        return prod(main_input(self.sample).shape[2:])

    @property
    def takes_planes(self) -> bool:
        """Whether an input is (C, H, W), so that a feature map or a token has a place on it."""
        return not (isinstance(self.sample, dict) or self.along_time) and self.sample.ndim == 4

    @property
    def plane(self) -> tuple[int, ...]:
        """An input's height and width, if it has them."""
        return self.sample.shape[2:] if self.takes_planes else ()

    @property
    def locates(self) -> bool:
        return bool(self.selection and self.selection.locates)

    def need_places(self) -> None:
        if not (self.takes_planes or self.along_time):
            raise Declined("the model has no feature map that lies on its input")

    def exclusive(self) -> AbstractContextManager[object]:
        """To be held for any work on the device."""
        return nullcontext()

    def put(self, batch: Batch) -> Batch:
        return batch

    def get(self, array: Native) -> np.ndarray:
        return array

    def take(self, table: Native, columns: Native) -> Native:
        """`table[:, columns]`. NumPy's own indexing would put the rows last in memory, and slow all that follows."""
        return np.take(table, columns, axis=1)

    def join(self, parts: list[Native]) -> Native:
        return np.concatenate(parts)

    def run(self, batch: Batch) -> Native:
        """(N, M) outputs, from one pass."""
        raise NotImplementedError

    def forward(self, batch: Batch) -> Native:
        """(N, M) outputs, each as that input alone gives it."""
        with self.exclusive():
            if self.batches:
                return self.run(batch)
            return self.join([self.run(rows_of(batch, slice(row, row + 1))) for row in range(len(main_input(batch)))])

    def forward_quickly(self, batch: Batch) -> Native:
        """`forward`, for perturbed inputs."""
        return self.forward(batch)

    def forward_samples(self, batch: Batch) -> Native:
        """`forward`, for random samples, whose rounding averages out."""
        return self.forward_quickly(batch)

    def tune_samples(self, precision: str, sample: Batch, tolerance: float) -> None:
        """Have `forward_samples` use 16 bits. Raises Declined, and stays as it was, if that fails `check_rounding`."""
        raise NotImplementedError

    def compiled(self, sample: Batch) -> "Runtime":
        """The network in its fastest runtime on this device. Raises Declined if 16 bits would gain little there."""
        raise Declined("it cannot be compiled")

    def drop_graph(self) -> None:
        """Let go of what was needed only to compile the network."""

    def moved(self, device: str, precision: str) -> "Runtime":
        """The network in a runtime that can offer these. Raises Declined if there is none."""
        return self

    def tune(self, precision: str) -> None:
        """Make `forward_quickly` quick. Raises Declined, and stays in float32, if the precision cannot be had."""

    def outputs(self, batch: Batch) -> np.ndarray:
        return self.get(self.forward(self.put(batch)))

    def back_off(self, error: Exception) -> bool:
        """Shrink `batch_size` if that may cure the error."""
        return False

    def stem(self) -> Callable[[np.ndarray], np.ndarray]:
        """A function from one input to what the network's first layer of weights is given. Either may raise."""
        raise NotImplementedError

    def need_gradients(self, of_input: bool = False) -> None:
        """Raises Declined if the network's gradients would be wrong."""

    def layers(self) -> list[str]:
        """The feature maps that Grad-CAM can use, first to last."""
        raise NotImplementedError

    def default_layer(self) -> str:
        raise NotImplementedError

    def stages(self) -> list[str]:
        """The few layers that are worth a contest, first to last. The default is one."""
        return [self.default_layer()]

    def recorder(self, layers: Sequence[str]) -> Recorder:
        """Its passes reach these layers, the input and the attention at once."""
        raise Declined("the model shows no gradients")

    def layer_recorder(self, layer: str) -> Recorder:
        """Its passes reach one layer alone, so that going back to a late one costs next to nothing."""
        raise Declined("the model shows no gradients")

    def layer_gradients(self, layer: str) -> AtLayer:
        """The gradient is (C, h, w)."""
        raise NotImplementedError

    def mean_layer_gradients(self, layer: str) -> AtLayer:
        """The gradient is (C,): its mean over each channel."""
        at_each_place = self.layer_gradients(layer)

        def compute(batch: Native, target: Differentiable) -> tuple[np.ndarray, np.ndarray]:
            features, gradients = at_each_place(batch, target)
            return features, gradients.mean(axis=(1, 2), dtype=np.float64)

        return compute

    def input_gradients(self) -> Callable[[Batch, Differentiable], np.ndarray]:
        """A function from a batch and a target to the gradient of its logit, shaped as the main input."""
        raise NotImplementedError

    def attention(self) -> Callable[[Native], Attention]:
        """A function from a batch of one."""
        raise NotImplementedError


def cpu_batch_size(places: int, multiple: int = 1) -> int:
    """Small batches stay in the processor's cache, and beat large ones."""
    wanted = int(np.clip(2**17 // places, 4, 64))
    return multiple * max(1, wanted // multiple)
