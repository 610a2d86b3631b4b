"""Scoring explanations that were made elsewhere, of anything."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import logit

from semcont.core.errors import InputError
from semcont.core.series import MAX_FRAMES
from semcont.engine.settings import Scoring
from semcont.verdict.aligning import columns_of
from semcont.verdict.continuity import Continuity, continuity
from semcont.verdict.explanations import Explanations
from semcont.verdict.trajectory import firsts, points_along

MAX_EXPLAINERS = 1000
MAX_MAP_VALUES = 10_000_000


def score_arrays(
    maps: Mapping[str, Any],
    thetas: Any = None,
    *,
    probabilities: Any = None,
    repeats: Mapping[str, Any] | None = None,
    changes_class: bool = False,
    normalisation: str = "minmax",
    window: float | None = None,
    tokens: Sequence[Sequence[str]] | None = None,
    target: int | None = None,
) -> Continuity:
    """Score explanations of anything. Each of `maps` is (N, ...), with the reference's first.

    `probabilities` are the explained class's, one per input; or (N, K), of which `target` is that class. `repeats`
    are the reference's maps under other seeds. With each input's `tokens`, a map has a value for each of its own.
    """
    scoring = Scoring.parse({"scoring.normalisation": normalisation, "scoring.window": window})
    if not isinstance(maps, Mapping) or not maps:
        raise InputError("Give the maps as a dict from a name to an array, such as {'mine': attributions}.", "bad_maps")
    if len(maps) > MAX_EXPLAINERS:
        raise InputError(f"At most {MAX_EXPLAINERS} explainers are scored at once. Give fewer.", "too_many_maps")
    if tokens is not None:
        maps, repeats = _aligned(maps, repeats or {}, tokens)
    stacks = {name: _numbers(values, f"The maps of '{name}'") for name, values in maps.items()}
    count = len(next(iter(stacks.values())))
    if not 2 <= count <= MAX_FRAMES or any(len(stack) != count or stack.ndim < 2 for stack in stacks.values()):
        raise InputError(
            f"Give each explainer the same number of maps, from 2 to {MAX_FRAMES}, along the first axis.", "bad_maps"
        )
    again = {name: _numbers(values, f"The repeats of '{name}'") for name, values in (repeats or {}).items()}
    for name, stack in again.items():
        if name not in stacks or stack.shape[1:] != stacks[name].shape[1:]:
            raise InputError(
                f"The repeats of '{name}' match no maps. Give a stack of arrays, each shaped as its maps.",
                "bad_repeats",
            )
    thetas = _numbers(range(count) if thetas is None else thetas, "The thetas", count).astype(np.float64)
    odds, predicted = (None, None) if probabilities is None else _odds(probabilities, count, target, changes_class)

    def explanations(name: str) -> Explanations:
        points = points_along(stacks[name], thetas, odds)
        if tokens is not None and odds is not None:
            points = [replace(point, by_edits=True) for point in points]
        return Explanations(stacks[name], points, again.get(name))

    return continuity(
        {name: explanations(name) for name in stacks},
        thetas,
        odds,
        predicted=predicted,
        window=scoring.window,
        normalisation=scoring.normalisation,
        changes_class=changes_class,
        distinct=None if tokens is None else firsts(tuple(map(str, one)) for one in tokens),
    )


def _odds(
    probabilities: Any, count: int, target: int | None, changes_class: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """The explained class's log-odds and, if all classes are given, each input's likeliest."""
    chances, predicted = _numbers(probabilities, "The probabilities").astype(np.float64), None
    if chances.min() < 0 or chances.max() > 1:
        raise InputError("The probabilities leave 0..1. Give probabilities, not logits.", "bad_probabilities")
    if chances.ndim == 2 and len(chances) == count:
        predicted = chances.argmax(axis=1) if chances.shape[1] > 1 else None
        if target is not None and target not in range(chances.shape[1]):
            raise InputError(f"There is no class {target!r}. Give an index below {chances.shape[1]}.", "no_such_class")
        chances = chances[:, chances[-1 if changes_class else 0].argmax() if target is None else target]
    return logit(_numbers(chances, "The probabilities", count)).clip(-750, 40), predicted


def _aligned(
    maps: Mapping[str, Any], repeats: Mapping[str, Any], tokens: Sequence[Sequence[str]]
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Both with a column for every token of any input, and zero where one is not there."""
    if len(tokens) > MAX_FRAMES or any(isinstance(one, str) for one in tokens):
        raise InputError(f"Give the tokens as a list of words for each input, of at most {MAX_FRAMES}.", "bad_tokens")
    try:
        columns, width = columns_of([list(map(str, one)) for one in tokens])
    except ValueError as error:
        raise InputError(f"The inputs are too unlike: {error}. Give edits of one text.", "bad_tokens") from None

    def spread(what: str, rows: Any, places: Sequence[list[int]]) -> np.ndarray:
        if len(rows) != len(places):
            raise InputError(
                f"{what} are {len(rows)}, for {len(places)} lists of tokens. Give one for each.", "bad_tokens"
            )
        table = np.zeros((len(places), width))
        for number, (row, own) in enumerate(zip(rows, places, strict=True)):
            if np.shape(row) != (len(own),):
                words = f"{what} have shape {np.shape(row)} for input {number}, which has {len(own)} tokens."
                raise InputError(f"{words} Give a number for each token.", "bad_tokens")
            table[number, own] = row
        return table

    return (
        {name: spread(f"The maps of '{name}'", rows, columns) for name, rows in maps.items()},
        {name: spread(f"The repeats of '{name}'", rows, columns[:1] * len(rows)) for name, rows in repeats.items()},
    )


def _numbers(values: Any, what: str, count: int | None = None) -> np.ndarray:
    """An array of numbers is not copied, since it may fill much of the memory."""
    try:
        array = np.atleast_1d(np.asarray(values))
        if array.dtype.kind not in "buif":
            array = array.astype(np.float64)
    except (ValueError, TypeError, RuntimeError):
        raise InputError(
            f"{what} are not one array of numbers. Bring the parts to one shape, or give their tokens.", "not_an_array"
        ) from None
    if count and array.shape != (count,):
        raise InputError(f"{what} have shape {array.shape}. Give {count} numbers, one per map.", "wrong_count")
    if len(array) > MAX_FRAMES or array[:1].size > MAX_MAP_VALUES:
        raise InputError(
            f"{what} have shape {array.shape}. Give from 2 to {MAX_FRAMES} along the first axis, "
            f"of at most {MAX_MAP_VALUES:,} values each.",
            "maps_too_large",
        )
    if not array.size or not all(np.isfinite(row).all() for row in array):
        raise InputError(f"{what} are empty, or hold NaN or infinite values. Replace those.", "maps_not_finite")
    return array
