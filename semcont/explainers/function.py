"""Anyone's explainer, given as a plain function or as finished maps."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.explainer import Explainer


def _tidy_name(text: str, taken: Collection[str], known: Collection[str], keep_case: bool = False) -> str:
    """A name that is safe in any file, and that cannot be mistaken for one `taken` in this run, or `known`.

    Programs rely on an ASCII name being in lower case. Any other keeps its letters as they are.
    """
    printable = "".join(char if char.isprintable() else "_" for char in text)
    name = re.sub(r"[^A-Za-z0-9\x80-\U0010ffff]+", "_", printable).strip("_")[:40] or "maps"
    if name.isascii() and not keep_case:
        name = name.lower()
    if name in taken or name.lower() in known or name.lower().startswith("control_") or name[0].isdecimal():
        name = f"own_{name}"
    free, number = name, 1
    while free in taken or free in known:
        number += 1
        free = f"{name}_{number}"
    return free


def named_maps(
    maps: Sequence[tuple[str, np.ndarray]], taken: Collection[str], known: Collection[str]
) -> tuple[dict[str, np.ndarray], list[Note]]:
    """A user's maps by the names that they have in a run, and a note on each that changed by more than its case."""
    texts = {text for text, _ in maps}
    named: dict[str, np.ndarray] = {}
    notes = []
    for text, values in maps:
        has_twin = any(other != text and other.lower() == text.lower() for other in texts)
        name = _tidy_name(text, [*taken, *named], known, keep_case=has_twin)
        named[name] = values
        if name.lower() != text.lower():
            notes.append(Note(f"The maps '{text}' are called {name} in the results.", "maps_renamed"))
    return named, notes


def from_function(function: Callable[..., Any], taken: Collection[str], known: Collection[str]) -> Explainer:
    inner = getattr(function, "func", function)  # of a partial
    own_name = _tidy_name(getattr(inner, "__name__", type(function).__name__), taken, known)
    signature = inspect.signature(function)
    seeded = "seed" in signature.parameters
    try:
        signature.bind(None, None, None, **{"seed": 0} if seeded else {})
    except TypeError:
        raise InputError(
            f"The explainer '{own_name}' must take (predict, frame, target), and may take a seed.",
            "explainer_signature",
        ) from None

    class Function(Explainer):
        name = title = own_name
        cached = False  # nothing tells when its code has changed

        def explain(self, predict: Callable[..., Any], frame: Any, target: int, seed: int) -> Any:
            return function(predict, frame, target, **{"seed": seed} if seeded else {})

    return Function()
