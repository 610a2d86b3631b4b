"""Whatever a model returns becomes each class's log-odds, which keep moving when a probability saturates."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, cast

import numpy as np
from scipy.special import expit, logsumexp, softmax
from scipy.special import logit as odds_of

from semcont.core.errors import Declined, InputError, Note, brief
from semcont.core.model import column

# softmax: logits or log-probabilities of rival classes. sigmoid: logits of independent classes.
# rivals, independent: their probabilities, squashed by something that could not be taken off.
# value: a regression's quantities, which stay as they are.
Kind = Literal["softmax", "sigmoid", "rivals", "independent", "value"]
_EIGHT_BITS = 0.03  # how far rounding to them can move a sum of probabilities
_ASSUMED = {
    "softmax": "The model's outputs were read as the logits of rival classes, and put through a softmax. "
    "If an input can be of several classes at once, set model.returns=multilabel. "
    "If they are quantities, as in a regression, set model.returns=value.",
    "independent": "The model's outputs keep to 0..1, so each was read as a probability of its own. "
    "If they are logits, set model.returns=logits.",
}


def recognise(raw: np.ndarray, ending: str, told: str, bounded: bool) -> tuple[Kind, list[Note]]:
    """What (N, K) outputs are, and a note if that is assumed. `bounded` outputs never leave 0..1."""
    if told == "value":
        return "value", []
    several = raw.shape[1] > 1
    if ending in ("softmax", "sigmoid"):
        if several and (ending, told) in (("softmax", "multilabel"), ("sigmoid", "logits")):
            words = f"The model ends in a {ending} of its own, so model.returns cannot be {told}. Leave it unset."
            raise InputError(words, "setting_misfit", "model.returns")
        return cast(Kind, ending), []
    as_logits: Kind = "softmax" if several else "sigmoid"
    if told == "logits":
        return as_logits, []
    if told == "multilabel":
        return "independent" if bounded else "sigmoid", []
    totals = raw.sum(axis=1)
    if several and raw.min() >= 0 and any(np.allclose(totals / whole, 1, atol=_EIGHT_BITS) for whole in (1, 100)):
        return "rivals", []
    if told == "probabilities":
        return "independent", []
    with np.errstate(all="ignore"):
        if several and np.allclose(logsumexp(raw, axis=1), 0, atol=1e-3):
            return "softmax", []  # log-probabilities
    kind: Kind = "independent" if bounded else as_logits
    return kind, [Note(_ASSUMED[kind], f"{kind}_assumed", "model.returns")] if kind in _ASSUMED else []


def is_bare(raw: np.ndarray, ending: str, told: str, kind: Kind) -> bool:
    """One output, which may be a class's logit as well as a quantity."""
    return raw.shape[1] == 1 and kind == "sigmoid" and told == "auto" and ending != "sigmoid"


def chosen_output(outputs: Mapping[Any, Any], wanted: str | None) -> Any:
    """Of a module's or a function's several."""
    named = {str(name): one for name, one in outputs.items()}
    name = wanted or (next(iter(named)) if len(named) == 1 else "logits")
    if name not in named:
        problem = f"has no output '{wanted}'" if wanted else "has several outputs"
        words = f"The model {problem}. Set model.output to the one to explain: {', '.join(named)}."
        raise InputError(words, "several_outputs", "model.output")
    return named[name]


def undoes(ending: str, logits: np.ndarray, scores: np.ndarray, tolerance: float = 1e-4) -> bool:
    """Whether (N, K) logits, put through this ending, are the model's scores or their exponentials."""
    if ending not in ("softmax", "sigmoid"):
        return True
    if logits.shape != scores.shape:
        return False
    with np.errstate(all="ignore"):
        chances = softmax(logits, axis=1) if ending == "softmax" else expit(logits)
        return any(np.allclose(chances, read, rtol=0, atol=tolerance) for read in (scores, np.exp(scores)))


def _logits(raw: np.ndarray, kind: Kind) -> np.ndarray:
    raw = raw.astype(np.float64)
    is_infinite = np.isinf(raw) if kind == "value" else np.isposinf(raw)
    if np.isnan(raw).any() or is_infinite.any():
        words = "The model returned NaN or infinite scores. Check that it gets inputs like those it was trained on."
        raise InputError(words, "scores_not_finite")
    if kind in ("rivals", "independent"):
        if raw.min() < 0 or (kind == "independent" and raw.max() > 1.001):
            words = "The model's outputs leave 0..1, so they are not probabilities. Set model.returns=logits."
            raise InputError(words, "no_probabilities", "model.returns")
        least = np.finfo(np.float32).tiny
        if kind == "rivals":
            return np.log(raw.clip(least))
        return odds_of(raw.clip(least, 1 - 2.0**-25))  # halfway from 1 to the float32 below it
    raw[np.isneginf(raw)] = -1e4  # the log of a probability that underflowed
    return raw


def class_log_odds(raw: np.ndarray, kind: Kind, target: int) -> np.ndarray:
    """One column of `log_odds`, at a fraction of the cost where classes are many."""
    if kind == "value":
        return column(_logits(raw, kind), target).copy()
    if kind in ("sigmoid", "independent") or raw.shape[1] == 1:
        return log_odds(raw, kind)[:, target].copy()
    rivals = _logits(raw, kind)
    own = rivals[:, target].copy()
    rivals[:, target] = -np.inf
    top = rivals.max(axis=1)
    rivals -= top[:, None]
    return own - top - np.log(np.exp(rivals, out=rivals).sum(axis=1))


def log_odds(raw: np.ndarray, kind: Kind) -> np.ndarray:
    """(N, K) float64. A single output becomes two classes: its absence, then its presence."""
    raw = _logits(raw, kind)
    if kind == "value":
        return raw
    if raw.shape[1] == 1:
        return np.hstack([-raw, raw])
    if kind in ("sigmoid", "independent"):
        return raw
    is_top = np.arange(raw.shape[1]) == raw.argmax(axis=1, keepdims=True)
    shifted = raw - raw.max(axis=1, keepdims=True)
    weights = np.exp(shifted)
    # Subtracting the top class from the total would cancel to zero, so its rivals are summed apart.
    rivals_of_top = logsumexp(np.where(is_top, -np.inf, shifted), axis=1, keepdims=True)
    rivals_of_others = np.log(np.where(is_top, 1, weights.sum(axis=1, keepdims=True) - weights))
    return shifted - np.where(is_top, rivals_of_top, rivals_of_others)


def logit(raw: np.ndarray, target: int) -> np.ndarray:
    """The target's own logit, from NumPy or torch outputs before their activation."""
    if raw.shape[1] > 1:
        return raw[:, target]
    return raw[:, 0] if target else -raw[:, 0]


def agree(first: np.ndarray, second: np.ndarray, tolerance: float = 1e-4) -> bool:
    """Whether two ways of running a model gave the same outputs, up to rounding."""
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=tolerance * scale)


def check_rounding(exact: np.ndarray, rounded: Callable[[], np.ndarray], tolerance: float) -> None:
    """Raises Declined unless 16 bits move the outputs by little, beside how far those differ between pictures."""
    try:
        errors = rounded() - exact
    except Exception as error:
        raise Declined(f"the model fails in it ({brief(error)})") from None
    # An error that all pictures share changes no map.
    if not errors.var(axis=0).sum() <= tolerance**2 * exact.var(axis=0).sum() or not agree(exact, exact + errors, 0.1):
        raise Declined("in it, the model gives other outputs")
