"""Picking one of a network's outputs, and comparing two ways of running it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from semcont.core.errors import Declined, InputError, brief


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


def agree(first: np.ndarray, second: np.ndarray, tolerance: float = 1e-4) -> bool:
    """Whether two ways of running a model gave the same outputs, up to rounding."""
    scale = np.abs(first[np.isfinite(first)]).max(initial=0)
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=tolerance * scale)


def check_rounding(exact: np.ndarray, rounded: Callable[[], np.ndarray], tolerance: float) -> None:
    """Raises Declined unless 16 bits move the outputs by little, beside how far those differ between inputs."""
    try:
        errors = rounded() - exact
    except Exception as error:
        raise Declined(f"the model fails in it ({brief(error)})") from None
    # An error that all inputs share changes no map.
    if not errors.var(axis=0).sum() <= tolerance**2 * exact.var(axis=0).sum() or not agree(exact, exact + errors, 0.1):
        raise Declined("in it, the model gives other outputs")
