"""Picking one of a network's outputs, and comparing two ways of running it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from semcont.core.errors import Declined, InputError, brief
from semcont.core.runtime import Native, library_of
from semcont.core.task import Shapes

# A detector that thins its own boxes is made to list them down to this score, and its lists are brought to one length.
LEAST_SCORE, MOST_LISTED = 0.001, 2000


def named_outputs(result: Any) -> dict[str, Native]:
    """The arrays that a module or a function returns. torchvision's detectors give a dict of lists for each input."""
    if hasattr(result, "shape"):
        return {"output": result}
    if hasattr(result, "_asdict"):
        result = result._asdict()
    if isinstance(result, tuple | list) and result and all(isinstance(one, Mapping) for one in result):
        names = [name for name, part in result[0].items() if len(getattr(part, "shape", ())) in (1, 2)]
        return {name: library_of(result[0][name]).stack([_filled(one[name]) for one in result]) for name in names}
    parts = (
        enumerate(result) if isinstance(result, tuple | list) else result.items() if hasattr(result, "items") else ()
    )
    return {str(name): part for name, part in parts if hasattr(part, "shape")}


def _filled(listed: Native) -> Native:
    shape = max(0, MOST_LISTED - len(listed)), *listed.shape[1:]
    zeros = listed.new_zeros(shape) if hasattr(listed, "new_zeros") else np.zeros(shape, listed.dtype)
    return library_of(listed).concatenate([listed[:MOST_LISTED], zeros])


def shapes_in(outputs: Mapping[str, Native], count: int) -> Shapes:
    """For one input, of those outputs that have a row for each of `count`."""
    return {name: tuple(one.shape[1:]) for name, one in outputs.items() if tuple(one.shape[:1]) == (count,)}


def joined(result: Any, shapes: Shapes) -> Native:
    """(N, M): some of the outputs of a module or a function, one after another."""
    outputs = named_outputs(result)
    rows = [outputs[name].reshape(outputs[name].shape[0], -1) for name in shapes]
    return library_of(rows[0]).concatenate(rows, 1) if rows[1:] else rows[0]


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
