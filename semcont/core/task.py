"""One kind of output: how it becomes scores, what a target and its rivals are, and the words for all that."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from semcont.core.errors import Declined, InputError, Note
from semcont.verdict.terms import Terms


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


class Task:
    """A task needs only `name`, `terms` and `scores`. By default its scores are quantities that do not compete."""

    name: ClassVar[str]  # as model.returns
    terms: ClassVar[Terms]
    aliases: ClassVar[Sequence[str]] = ()  # other values of model.returns that choose it
    has_classes: ClassVar[bool] = False  # the highest score names a class, which may be right or wrong
    reads_logits: ClassVar[bool] = False  # so a network's last softmax or sigmoid is taken off
    takes_any_shape: ClassVar[bool] = False  # of output, laid out in a row. Else it must be a score for each target
    shown_as: ClassVar[str] = "values"  # the name of the scores as they are shown, in a trace and in trace.npz
    notes: Sequence[Note] = ()  # on what it assumed
    is_in_doubt = False  # the outputs may as well be another task's, so the user is asked
    identity: Any = None  # what else decides its scores, as JSON
    labels: list[str] | None = None  # where it names its scores itself
    feeds: Mapping[str, np.ndarray] = {}  # further inputs of the network, the same for every row

    # From outputs to scores.

    def fitted(self, outputs: Outputs) -> "Task":
        """The task for a network that gives these."""
        return self

    def about(self, reference: np.ndarray) -> Self:
        """The task for a series from this frame, where its targets are what the model finds there."""
        return self

    def reduced(self, outputs: Any) -> Any:
        """A first step, on each batch as it leaves the network, for outputs that are large or differ in length."""
        return outputs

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

    def logit(self, target: Target) -> Target:
        """The output whose gradient stands for the target's."""
        raise Declined(f"its {self.terms.score} has no gradient")

    # Targets.

    def predicted(self, scores: np.ndarray, usual: int = 0) -> np.ndarray:
        """The output to explain on each row, if each frame goes by its own."""
        return np.full(len(scores), usual)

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


def finite(raw: np.ndarray) -> np.ndarray:
    """In float64."""
    if not np.isfinite(raw).all():
        words = "The model returned NaN or infinite scores. Check that it gets inputs like those it was trained on."
        raise InputError(words, "scores_not_finite")
    return raw.astype(np.float64)
