"""What a modality does between its frames and a network: scaling pixels, tokenising, resampling."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from semcont.core.runtime import Batch, Native, as_array

Forward = Callable[[Batch], Native]  # one pass of the network


class Form(Protocol):
    """What a model takes. Its modality brings every input to this form.

    It may have `sampling_defaults`: values by field that suit it, for the explainers that draw samples.
    """

    @property
    def frame_shape(self) -> tuple[int, ...]: ...

    @property
    def map_shape(self) -> tuple[int, ...]: ...


class FixedShape(NamedTuple):
    frame_shape: tuple[int, ...]
    map_shape: tuple[int, ...]


class Alternatives(NamedTuple):
    """A batch in which each input comes in several forms. Its scores are their mean."""

    inputs: Native
    each: int


class Preprocessor:
    """By default, the network takes the frames as they are."""

    batch_size: int | None = None  # of inputs, if it cuts them into the network's batches itself
    may_feed_a_forest = False
    on_device = False  # inputs are perturbed on the network's device, and else in NumPy
    identity: Any = None  # what it does to an input, as JSON
    context: Any = None  # a digest of the user's other data that hidden parts are filled from, if any
    advice = "Check its size and export."  # for when the network fails

    def __init__(self, form: Any, probes: np.ndarray) -> None:
        """`probes` are a few unlike inputs, whose outputs show what kind those are."""
        self.form, self.probes = form, probes

    @property
    def sample(self) -> Batch:
        """A batch for the network."""
        return self.batch(self.probes)

    def neutral(self) -> list[np.ndarray]:
        """Sets of probes that owe nothing to the user's inputs, to know the model by. It may refuse some."""
        return [self.probes[:2]]

    def extremes(self) -> Batch | None:
        """A batch that is far too strong, on which a logit leaves 0..1 and a probability does not."""
        return None

    def inputs(self, frames: np.ndarray) -> np.ndarray:
        """Frames as `Features` perturb them."""
        return frames

    def batch(self, inputs: Native) -> Batch:
        return inputs

    def run(self, inputs: Native, forward: Forward, is_rounded: bool) -> Native:
        """A row of outputs for each input. `is_rounded` tells whether `forward` works in 16 bits."""
        return forward(self.batch(inputs))

    def under(self, settings: Any) -> Self:
        """One for the same network, with other model settings."""
        return self

    def about(self, reference: np.ndarray) -> Self:
        """One for the gradients near this frame."""
        return self

    def uncached(self) -> Self:
        """One that runs an input again though it has done so before, so that it can be timed."""
        return self

    def need_gradients(self) -> None:
        """Raises Declined if no gradient leads back through it."""

    def gradients(self, points: np.ndarray, compute: Callable[[Batch], np.ndarray]) -> np.ndarray:
        """At some points of the modality's `Space`. `compute` gives the gradient at a batch's main input."""
        return compute(self.batch(self.inputs(points)))


def by_length(inputs: Sequence[Any], room: int, run: Callable[[list[Any]], Native]) -> np.ndarray:
    """Batches hold inputs of one length, so that none is padded, and about `room` values in all."""
    numbers: dict[int, list[int]] = {}
    for number, one in enumerate(inputs):
        numbers.setdefault(len(one), []).append(number)
    rows: dict[int, np.ndarray] = {}
    for length, alike in numbers.items():
        for batch in np.array_split(alike, min(len(alike), -(-len(alike) * max(1, length) // room))):
            rows |= zip(batch.tolist(), as_array(run([inputs[number] for number in batch])), strict=True)
    return np.array([rows[number] for number in range(len(inputs))])
