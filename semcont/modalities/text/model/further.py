"""What an ONNX text model takes besides its text: inputs that are known by their names, and those that she states."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import prod

import numpy as np

from semcont.core.errors import InputError
from semcont.models import held
from semcont.runtimes.outputs import agree

Values = Mapping[str, Sequence[float]]
Shape = Sequence[int | None]
_ROLES = {
    "ids": r"(input|input_word|token|word|text)_?ids?|ids|tokens",
    "mask": r"((attention|attn|input)_?)?masks?",
    "types": r"(token_?type|input_?type|segment|type)(_?ids?|s)?",
    "positions": r"(position|pos)(_?ids?|s)",
    "lengths": r"((seq|sequence|text|input|token)_?)?len(gth)?s?",
}
_MIXED = (0, 1)  # a value that is the same for every token can cancel out, as an attention mask's does
_TRIED: tuple[Sequence[float], ...] = ([0], [1], _MIXED, [40])


def role_of(name: str) -> str | None:
    """TensorFlow's exporter writes attention_mask as serving_default_attention_mask:0, and torch's may add .1."""
    bare = re.sub(r"^serving_default_|[:.]\d+$", "", name.lower())
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, bare)), None)


def filled(numbers: Sequence[float], row: Shape, tokens: int) -> np.ndarray:
    """A side of any length is that of the tokens, unless she gave numbers for several places along it."""
    sides, size = list(row), prod(filter(None, row))
    if None in sides:
        sides[sides.index(None)] = len(numbers) // size if len(numbers) > size and numbers is not _MIXED else tokens
    return np.resize(numbers, [side or 1 for side in sides])


def stated(text: str | None, rows: Mapping[str, Shape], types: Mapping[str, np.dtype]) -> dict[str, list[float]]:
    """The values in model.inputs, for the further inputs whose shapes for one text are `rows`."""
    given = held.by_name(text, list(rows))
    for name, numbers in given.items():
        row = rows[name]
        size = prod(filter(None, row))
        fits = len(numbers) in (1, size) or (None in row and len(numbers) % size == 0)
        if not fits or (types[name].kind != "f" and (np.array(numbers).astype(types[name]) != numbers).any()):
            words = f"The model's input '{name}' takes {size} of type {types[name]}. Give those as {held.KEY}."
            raise InputError(words, "input_misfit", held.KEY)
    return given


def needed(names: list[str], scores_at: Callable[[Values], np.ndarray]) -> list[str]:
    """Those of these inputs on which the scores depend."""

    def matters(moved: Sequence[str]) -> bool:
        results = []
        for numbers in _TRIED:
            with suppress(Exception):  # as an index beyond its table does
                results.append(scores_at({name: numbers if name in moved else [0] for name in names}))
        return len(results) < 2 or not all(agree(results[0], other, 1e-6) for other in results[1:])

    # One input may count only where another is not zero.
    return [name for name in names if matters([name])] or (names if names and matters(names) else [])
