"""What the engine and the explainers see of a model, whatever it takes as input."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit

from semcont.core.doubts import Doubt
from semcont.core.errors import Declined, Note
from semcont.core.settings import Settings
from semcont.verdict.terms import value_text

# A NumPy array, or a torch tensor on the model's device. Masking code uses only what both have.
Native = Any
# Builds some rows of a long list of inputs, so that the whole list is never in memory.
Batches = Callable[[slice], Native]
# From a frame and a class to a layer's feature maps, and the gradient of the class's logit there.
LayerGradients = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]
# float32 arithmetic moves a logit by about this share of its size. A smaller change is no change.
ROUNDING = 1e-5


def opposite(target: int) -> int:
    """A regression has no other class to set a map against. In its place stands the same value, turned negative."""
    return -1 - target


def column(scores: np.ndarray, target: int) -> np.ndarray:
    """Of (N, K) scores. `target` may be an opposite."""
    return scores[:, target] if target >= 0 else -scores[:, opposite(target)]


def output_name(labels: Sequence[str] | None, index: int, count: int, of_values: bool) -> str:
    if index < 0:
        return f"what lowers {output_name(labels, opposite(index), count, of_values)}"
    if labels:
        return labels[index]
    if of_values:
        return f"value {index}" if count > 1 else "the value"
    return f"class {index}"


class Attention(NamedTuple):
    layers: list[np.ndarray]  # first to last: how much each token takes from each, as a mean over the heads
    grid: np.ndarray  # the token at each place of a map


class Form(Protocol):
    """What a model takes. Its modality brings every input to this form."""

    @property
    def frame_shape(self) -> tuple[int, ...]: ...

    @property
    def map_shape(self) -> tuple[int, ...]: ...


class Model:
    """A model needs only `form`, `classes` and `log_odds`. It declares more by replacing the rest."""

    form: Form
    classes: int
    of_values: bool = False  # a regression. Its classes are its outputs, and its log-odds their values
    is_bare: bool = False  # it has one output, and nothing tells whether that is a logit, as which it is read
    labels: list[str] | None = None
    notes: Sequence[Note] = ()
    groups: Sequence[Settings] = ()  # the settings that it was loaded with, every automatic choice made
    doubts: Sequence[Doubt] = ()  # it must not be explained while it has any
    decided: Mapping[str, Any] = {}  # the settings that the user's inputs gave, and the commit of a hub model
    hint: Callable[[], Any]  # that of the input which it was loaded with
    digest = ""  # of the network's content
    device = "cpu"
    precision = "float32"
    rounded = "Random samples"  # what runs at that precision
    overlap = 1  # how many frames to explain at once
    _watch: Callable[[], None] | None = None

    @property
    def batch_size(self) -> int:
        return 64

    @property
    def identity(self) -> str:
        """A digest of all that decides the scores, but for the device's rounding."""
        return self.digest

    @property
    def settled(self) -> dict[str, Any]:
        """The choices made as it loaded that a series, repeated by itself, must be given."""
        return {**self.decided, **({"model.returns": "value"} if self.of_values else {})}

    @property
    def fingerprint(self) -> str | None:
        """A digest of all that decides the scores. Without one, no map is cached."""
        return None

    def log_odds(self, frames: np.ndarray, altered: bool = False) -> np.ndarray:
        """(N, K), for N frames. Those that an explainer has altered may take a quicker way."""
        raise NotImplementedError

    def stream(self, make: Batches, count: int, classes: Sequence[int], sampled: bool = False) -> np.ndarray:
        """(count, len(classes)): the log-odds of inputs that are built a batch at a time, as `put_frames` lays them.

        Those that are `sampled` at random run at `precision`, since their rounding averages out.
        """
        batches = [slice(first, min(count, first + self.batch_size)) for first in range(0, count, self.batch_size)]
        scores = np.concatenate([self.log_odds(make(rows), altered=True) for rows in batches])
        return np.column_stack([column(scores, target) for target in classes])

    def about(self, reference: np.ndarray) -> Self:
        """The model for a series from this frame. A speech recogniser's outputs are the words that it hears there."""
        return self

    def watched(self, watch: Callable[[], None]) -> Self:
        """A copy that calls `watch` before each batch, which may raise to stop a long stream."""
        other = copy.copy(self)
        other._watch = watch
        return other

    def forgetful(self) -> Self:
        """One that runs an input again though it has scored it before, so that it can be timed."""
        return self

    def leading(self, log_odds: np.ndarray) -> list[tuple[str, float]]:
        """The three likeliest classes, or the first three values."""
        if self.of_values:
            return [(self.label(index), value) for index, value in enumerate(log_odds[:3])]
        return [(self.label(index), expit(log_odds[index])) for index in np.argsort(-log_odds)[:3]]

    def answer(self, log_odds: np.ndarray) -> str:
        """Those, in a line."""
        if self.of_values:
            return "; ".join(f"{label} is {value_text(value)}" for label, value in self.leading(log_odds))
        return "; ".join(f"{label} {probability:.1%}" for label, probability in self.leading(log_odds))

    def in_float32(self) -> "Model | None":
        """The same model with its random samples unrounded, if it has rounded them and no other input."""
        return None

    def put(self, array: np.ndarray) -> Native:
        """On the model's device."""
        return array

    def put_frames(self, frames: np.ndarray) -> Native:
        """On the model's device, and in its order of axes."""
        return self.put(frames)

    def take(self, table: Native, columns: Native) -> Native:
        """`table[:, columns]`."""
        return table[:, columns]

    def layers(self) -> list[str]:
        """The feature maps that a CAM can use, first to last."""
        raise Declined("the model shows no feature maps")

    def default_layer(self) -> str:
        return self.layers()[-1]

    def layer_gradients(self, layer: str, each_place: bool = False) -> LayerGradients:
        """The gradient is its mean over each feature map, unless `each_place`."""
        raise Declined("the model shows no feature maps")

    def embedded(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For an input that is no numbers: its tokens' embeddings, those of a blank one, and each token's place.

        The place is that in a map, or -1 for a token that belongs to none.
        """
        raise Declined("the model gives no gradients")

    def input_gradients(self) -> Callable[[np.ndarray, int], np.ndarray]:
        """A function from frames, or their embeddings, and a class to the gradient there of that class's logit."""
        raise Declined("the model gives no gradients")

    def attention(self) -> Callable[[np.ndarray], Attention]:
        """A function from a frame."""
        raise Declined("the model has no attention")

    def label(self, index: int) -> str:
        return output_name(self.labels, index, self.classes, self.of_values)


def outline(model: Model) -> Model:
    """What a model says of itself, without the means to run it."""
    bare = Model()
    for name in ("form", "classes", "of_values", "labels", "notes", "groups", "device"):
        setattr(bare, name, getattr(model, name))
    bare.digest = model.identity
    return bare
