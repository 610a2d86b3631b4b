"""Whatever a model returns becomes each class's log-odds, which keep moving when a probability saturates."""

from typing import Literal

import numpy as np
from scipy.special import logsumexp

from semcont.errors import InputError

# softmax: logits or log-probabilities of rival classes. sigmoid: logits of independent classes.
# probabilities: already squashed, by something that could not be taken off.
Kind = Literal["softmax", "sigmoid", "probabilities"]
# float32 arithmetic moves a logit by about this share of its size. A smaller change is no change.
ROUNDING = 1e-5


def recognise(raw: np.ndarray) -> Kind:
    """The kind of (N, K) outputs whose last operation is not a known activation."""
    if raw.shape[1] == 1:
        return "sigmoid"
    # The tolerance allows for probabilities rounded to 8 bits.
    return "probabilities" if raw.min() >= 0 and np.allclose(raw.sum(axis=1), 1, atol=0.03) else "softmax"


def _logits(raw: np.ndarray, kind: Kind) -> np.ndarray:
    raw = raw.astype(np.float64)
    if np.isnan(raw).any() or np.isposinf(raw).any():
        raise InputError(
            "The model returned NaN or infinite scores. Check its scaling (model.scale), or export it again."
        )
    if kind == "probabilities":
        if raw.min() < 0 or raw.max() > 1.001:
            raise InputError("The model's outputs leave 0..1, so they are not probabilities. Set model.returns=logits.")
        if raw.shape[1] == 1:
            raw = np.hstack([1 - raw, raw])
        raw = np.log(raw.clip(np.finfo(np.float32).tiny))
    raw[np.isneginf(raw)] = -1e4  # the log of a probability that underflowed
    return raw


def class_log_odds(raw: np.ndarray, kind: Kind, target: int) -> np.ndarray:
    """One column of `log_odds`, at a fraction of the cost where classes are many."""
    if kind == "sigmoid" or raw.shape[1] == 1:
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
    if raw.shape[1] == 1:
        return np.hstack([-raw, raw])
    if kind == "sigmoid":
        return raw
    is_top = np.arange(raw.shape[1]) == raw.argmax(axis=1, keepdims=True)
    shifted = raw - raw.max(axis=1, keepdims=True)
    weights = np.exp(shifted)
    # Subtracting the top class from the total would cancel to zero, so its rivals are summed apart.
    rivals = np.log(np.where(is_top, 1, weights.sum(axis=1, keepdims=True) - weights))
    return shifted - np.where(is_top, logsumexp(np.where(is_top, -np.inf, shifted), axis=1, keepdims=True), rivals)


def logit(raw: np.ndarray, target: int) -> np.ndarray:
    """The target's own logit, from NumPy or torch outputs before their activation."""
    return raw[:, target] if raw.shape[1] > 1 else raw[:, 0] * (1 if target else -1)


def agree(first: np.ndarray, second: np.ndarray, tolerance: float = 1e-4) -> bool:
    """Whether two ways of running a model gave the same outputs, up to rounding."""
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=tolerance * scale)
