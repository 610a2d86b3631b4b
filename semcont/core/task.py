"""One kind of output: how it becomes scores, what a target and its rivals are, and the words for all that."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from semcont.core.errors import Declined, InputError, Note
from semcont.verdict.terms import Terms

Shapes = Mapping[str, tuple[int, ...]]  # of a network's outputs for one input, by name


class Differentiable(Protocol):
    """A number to take the gradient of. It can be hashed."""

    def of(self, rows: Any) -> Any:
        """(N,), from (N, M) outputs in NumPy or torch."""


class Selection(NamedTuple):
    """The outputs that a task reads, where they are more than a row of scores."""

    returns: str  # the task's name
    shapes: Shapes  # in the order in which they are joined
    locates: bool = False  # they tell where things are


class Target(NamedTuple):
    """What a map explains: what raises one of the scores or, with a sign of -1, what lowers it."""

    output: int
    sign: int = 1
    against: int | None = None  # another output, to ask "why this and not that?"

    def of(self, rows: Any) -> Any:
        """Its column of (N, K) NumPy or torch values."""
        own = rows[:, self.output]
        return self.sign * (own if self.against is None else own - rows[:, self.against])

    @property
    def opposite(self) -> "Target":
        return self._replace(sign=-self.sign)


class Outputs(NamedTuple):
    """What a network gives for a few inputs, for a task to recognise."""

    raw: np.ndarray  # (N, M)
    activation: str  # the network's last step: softmax or sigmoid, which were taken off; linear; or unknown
    returns: str  # what the user says that they are, or auto
    are_bounded: Callable[[], bool]  # whether they keep to 0..1 for any input
    shapes: Shapes  # of the parts of a row, if the task selected them
    named: int | None = None  # how many classes the model itself names
    labels: Callable[[], list[str] | None] = lambda: None  # the user's, for a model that does not show how many it has


class Task:
    """A task needs only `name`, `terms` and `scores`. By default its scores are quantities that do not compete."""

    name: ClassVar[str]  # as model.returns
    terms: ClassVar[Terms]
    aliases: ClassVar[Sequence[str]] = ()  # other values of model.returns that choose it
    has_classes: ClassVar[bool] = False  # the highest score names a class, which may be right or wrong
    has_own_targets: ClassVar[bool] = False  # each input has others, so a target's name is looked up on each
    # Two things in one frame both count if hiding either moves the gap between their scores this far.
    swing: ClassVar[float | None] = None  # None where two inputs have no two targets
    compares: ClassVar[bool] = False  # its scores tell how much an input is `like` some others
    reads_logits: ClassVar[bool] = False  # so a network's last softmax or sigmoid is taken off
    takes_any_shape: ClassVar[bool] = False  # of output, laid out in a row. Else it must be a score for each target
    shown_as: ClassVar[str] = "values"  # the name of the scores as they are shown, in a trace and in trace.npz
    notes: Sequence[Note] = ()  # on what it assumed
    of_logits = True  # else it gets probabilities, from a last step that could not be taken off
    is_in_doubt = False  # the outputs may as well be another task's, so the user is asked
    background: int | None = None  # a class that stands for nothing, and that a list of labels may leave out
    identity: Any = None  # what else decides its scores, as JSON
    labels: list[str] | None = None  # where it names its scores itself
    feeds: Mapping[str, np.ndarray] = {}  # further inputs of the network, the same for every row

    # From outputs to scores.

    @classmethod
    def select(cls, shapes: Shapes, plane: tuple[int, ...], is_told: bool) -> Sequence[str]:
        """Those of a network's outputs that it reads, if they are more than a row of scores.

        Unless the user or the model has told the task, only what is plainly its own.
        """
        return ()

    def shaped(self, shapes: Shapes, plane: tuple[int, ...], settings: Any) -> Self:
        """The task for the outputs that it selected, before the network is first asked. `settings` are the model's."""
        return self

    def fitted(self, outputs: Outputs) -> "Task":
        """The task for a network that gives these."""
        return self

    def about(self, reference: np.ndarray) -> Self:
        """The task for a series from this frame, where its targets are what the model finds there."""
        return self

    def like(self, names: Sequence[str], vectors: np.ndarray, identity: Any) -> Self:
        """The task that `compares` with some inputs, from their reduced outputs."""
        raise NotImplementedError

    def reduced(self, outputs: Any) -> Any:
        """A first step, on each batch as it leaves the network, for outputs that are large or differ in length."""
        return outputs

    def mean(self, raw: np.ndarray) -> np.ndarray:
        """From (N, forms, M) outputs, those (N, M) whose scores are shown as the mean of theirs."""
        return raw.mean(axis=1, dtype=np.float64)

    def scores(self, raw: np.ndarray) -> np.ndarray:
        """(N, K) in float64, from (N, M) outputs."""
        raise NotImplementedError

    def columns(self, raw: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
        """(N, len(targets))."""
        scores = self.scores(raw)
        return np.column_stack([self.score(scores, target) for target in targets])

    def score(self, scores: np.ndarray, target: Target) -> np.ndarray:
        """(N,), from (N, K) scores."""
        return target.of(scores)

    def logit(self, target: Target) -> Differentiable:
        """That whose gradient stands for the target's."""
        raise Declined(f"its {self.terms.score} has no gradient")

    # Targets.

    def usual(self, scores: np.ndarray) -> int:
        """The output to explain on an input with these scores, if none is asked for."""
        return int(self.predicted(scores[None])[0])

    def predicted(self, scores: np.ndarray, usual: int = 0) -> np.ndarray:
        """The output to explain on each row, if each frame goes by its own."""
        return np.full(len(scores), usual)

    def keeps(self, scores: np.ndarray, own: int) -> bool:
        """Whether the model still sees what it saw in the first of these frames. A value moves by degrees."""
        return True

    def rivals(self, scores: np.ndarray, own: int) -> list[Target]:
        """Targets whose maps must differ from that of `own`, on an input with these scores."""
        return [Target(own, -1)]

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        """The few outputs to show for an input."""
        return range(min(3, len(scores)))

    # Words.

    def label(self, labels: Sequence[str] | None, target: Target | int, count: int) -> str:
        output, sign, against = target if isinstance(target, Target) else Target(target)
        name = (
            labels[output] if labels else f"{self.terms.subject} {output}" if count > 1 else f"the {self.terms.subject}"
        )
        if against is not None:
            name = f"{name}, not {self.label(labels, against, count)}"
        return name if sign > 0 else f"what lowers {name}"

    def stating(self, label: str, shown: float) -> str:
        return f"{label} is {self.terms.text(shown)}"


def unknown_layout(shapes: Shapes, advice: str) -> InputError:
    found = ", ".join(f"'{name}' ({' x '.join(map(str, shape)) or 'one number'})" for name, shape in shapes.items())
    words = f"The model's outputs fit no layout that semcont knows. For one input it gives {found or 'no array'}."
    return InputError(f"{words} {advice}", "unknown_layout", "model.returns")


def finite(raw: np.ndarray) -> np.ndarray:
    """In float64."""
    if not np.isfinite(raw).all():
        words = "The model returned NaN or infinite scores. Check that it gets inputs like those it was trained on."
        raise InputError(words, "scores_not_finite")
    return raw.astype(np.float64)
