"""Classification. The scores are each class's log-odds, which keep moving when a probability saturates."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy.special import log_expit, log_softmax, logit, logsumexp

from semcont.core.errors import Declined, InputError, Note
from semcont.core.task import Outputs, Target, Task, finite
from semcont.verdict.terms import OF_CLASSES

_EIGHT_BITS = 0.03  # how far rounding to them can move a sum of probabilities
_RIVAL_RANKS = (0.25, 0.5, 1)  # among the other classes, from the likeliest. A runner-up may rightly have the same map
_LEAST = np.finfo(np.float32).tiny
_AS_LOGITS = Note(
    "The model's outputs were read as the logits of rival classes, and put through a softmax. "
    "If an input can be of several classes at once, set model.returns=multilabel. "
    "If they are quantities, as in a regression, set model.returns=value.",
    "softmax_assumed",
    "model.returns",
)
_AS_PROBABILITIES = Note(
    "The model's outputs keep to 0..1, so each was read as a probability of its own. "
    "If they are logits, set model.returns=logits.",
    "independent_assumed",
    "model.returns",
)


class Classes(Task):
    """An input has one class, so they share a softmax."""

    name = "logits"
    aliases: ClassVar[Sequence[str]] = ("auto", "probabilities")
    terms, shown_as = OF_CLASSES, "probabilities"
    has_classes = reads_logits = True
    swing = 1

    def __init__(self, of_logits: bool = True, notes: Sequence[Note] = ()) -> None:
        self.of_logits, self.notes, self.identity = of_logits, notes, [self.name, of_logits]

    def fitted(self, outputs: Outputs) -> Task:
        task = _recognised(outputs)
        if (count := outputs.raw.shape[1]) > 1:
            # Encoders give 128, 384, 768 and the like. Classes seldom come in such numbers.
            task.is_in_doubt = _AS_LOGITS in task.notes and count >= 128 and count % 64 == 0
            return task
        lone = OneLabel(task.of_logits, task.notes)
        lone.is_in_doubt = task.of_logits and outputs.returns == "auto" and outputs.activation != "sigmoid"
        return lone

    def _logits(self, raw: np.ndarray) -> np.ndarray:
        if self.of_logits:
            return finite(np.where(np.isneginf(raw), -1e4, raw))  # the log of a probability that underflowed
        if finite(raw).min() < 0:
            raise _no_probabilities()
        return self._from_probabilities(raw.astype(np.float64))

    def _from_probabilities(self, raw: np.ndarray) -> np.ndarray:
        return np.log(raw.clip(_LEAST))

    def mean(self, raw: np.ndarray) -> np.ndarray:
        return self._mean_of_logits(self._logits(raw)) if self.of_logits else super().mean(raw)

    def _mean_of_logits(self, logits: np.ndarray) -> np.ndarray:
        return logsumexp(log_softmax(logits, axis=2), axis=1)

    def scores(self, raw: np.ndarray) -> np.ndarray:
        raw = self._logits(raw)
        is_top = np.arange(raw.shape[1]) == raw.argmax(axis=1, keepdims=True)
        shifted = raw - raw.max(axis=1, keepdims=True)
        weights = np.exp(shifted)
        # Subtracting the top class from the total would cancel to zero, so its rivals are summed apart.
        rivals_of_top = logsumexp(np.where(is_top, -np.inf, shifted), axis=1, keepdims=True)
        rivals_of_others = np.log(np.where(is_top, 1, weights.sum(axis=1, keepdims=True) - weights))
        return shifted - np.where(is_top, rivals_of_top, rivals_of_others)

    def columns(self, raw: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
        """At a fraction of the cost of `scores`, where classes are many."""
        if any(target.against is not None for target in targets):
            return super().columns(raw, targets)
        return np.column_stack([target.sign * self._column(raw, target.output) for target in targets])

    def score(self, scores: np.ndarray, target: Target) -> np.ndarray:
        """Against another class, the log-odds between just those two: the difference of their logits."""
        return target.of(scores if target.against is None else log_expit(scores))

    def _column(self, raw: np.ndarray, output: int) -> np.ndarray:
        rivals = self._logits(raw)
        own = rivals[:, output].copy()
        rivals[:, output] = -np.inf
        top = rivals.max(axis=1)
        rivals -= top[:, None]
        return own - top - np.log(np.exp(rivals, out=rivals).sum(axis=1))

    def logit(self, target: Target) -> Target:
        if not self.of_logits:
            raise Declined("the model returns probabilities and its logits cannot be reached; export it without them")
        return target

    def predicted(self, scores: np.ndarray, usual: int = 0) -> np.ndarray:
        return scores.argmax(axis=1)

    def keeps(self, scores: np.ndarray, own: int) -> bool:
        return bool((scores.argmax(axis=1) == own).all())

    def rivals(self, scores: np.ndarray, own: int) -> list[Target]:
        others = [int(index) for index in np.argsort(-scores, kind="stable") if index != own]
        return [Target(others[place]) for place in sorted({round(rank * (len(others) - 1)) for rank in _RIVAL_RANKS})]

    def leading(self, scores: np.ndarray) -> Sequence[int]:
        return np.argsort(-scores)[:3].tolist()

    def stating(self, label: str, shown: float) -> str:
        return f"{label} {shown:.1%}"


class Labels(Classes):
    """An input may have several at once, so each has its own sigmoid."""

    name, aliases = "multilabel", ()

    def _from_probabilities(self, raw: np.ndarray) -> np.ndarray:
        if raw.max() > 1.001:
            raise _no_probabilities()
        return logit(raw.clip(_LEAST, 1 - 2.0**-25))  # halfway from 1 to the float32 below it

    def _mean_of_logits(self, logits: np.ndarray) -> np.ndarray:
        return logsumexp(log_expit(logits), axis=1) - logsumexp(log_expit(-logits), axis=1)

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return self._logits(raw)

    def score(self, scores: np.ndarray, target: Target) -> np.ndarray:
        return target.of(scores)

    def _column(self, raw: np.ndarray, output: int) -> np.ndarray:
        return self.scores(raw)[:, output]


class OneLabel(Labels):
    """A single output becomes two classes: its absence, then its presence."""

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return self._logits(raw) * [-1, 1]

    def logit(self, target: Target) -> Target:
        return Target(0, super().logit(target).sign * (1 if target.output else -1))


def _recognised(outputs: Outputs) -> Classes:
    raw, activation, told, are_bounded = outputs[:4]
    several = raw.shape[1] > 1
    if activation in ("softmax", "sigmoid"):
        if several and (activation, told) in (("softmax", "multilabel"), ("sigmoid", "logits")):
            words = f"The model ends in a {activation} of its own, so model.returns cannot be {told}. Leave it unset."
            raise InputError(words, "setting_misfit", "model.returns")
        return Classes() if activation == "softmax" else Labels()
    if told == "logits":
        return Classes()
    if told == "multilabel":
        return Labels(of_logits=not are_bounded())
    totals = raw.sum(axis=1)
    if several and raw.min() >= 0 and any(np.allclose(totals / whole, 1, atol=_EIGHT_BITS) for whole in (1, 100)):
        return Classes(of_logits=False)
    if told == "probabilities":
        return Labels(of_logits=False)
    with np.errstate(all="ignore"):
        if several and np.allclose(logsumexp(raw, axis=1), 0, atol=1e-3):
            return Classes()  # log-probabilities
    if are_bounded():
        return Labels(of_logits=False, notes=[_AS_PROBABILITIES])
    return Classes(notes=[_AS_LOGITS] if several else [])


def _no_probabilities() -> InputError:
    words = "The model's outputs leave 0..1, so they are not probabilities. Set model.returns=logits."
    return InputError(words, "no_probabilities", "model.returns")
