"""Anyone's explainer, given as a plain function."""

import inspect
import re
from collections.abc import Callable, Collection
from typing import Any

from semcont.errors import InputError
from semcont.explainers.explainer import Explainer


def tidy_name(text: str, taken: Collection[str]) -> str:
    """A name for a user's maps that is safe in any file, and that cannot be mistaken for one of `taken`."""
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:40] or "maps"
    if name in taken or name.startswith("control_") or not name[0].isalpha():
        name = f"own_{name}"
    return next(new for new in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if new not in taken)


def from_function(function: Callable[..., Any], taken: Collection[str]) -> Explainer:
    own_name = tidy_name(getattr(getattr(function, "func", function), "__name__", type(function).__name__), taken)
    signature = inspect.signature(function)
    seeded = "seed" in signature.parameters
    try:
        signature.bind(None, None, None, **{"seed": 0} if seeded else {})
    except TypeError:
        raise InputError(
            f"The explainer '{own_name}' must take (predict, frame, target), and may take a seed."
        ) from None

    class Function(Explainer):
        name = title = own_name
        cached = False  # nothing tells when its code has changed

        def explain(self, predict: Callable[..., Any], frame: Any, target: int, seed: int) -> Any:
            return function(predict, frame, target, **{"seed": seed} if seeded else {})

    return Function()
