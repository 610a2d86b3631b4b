"""The values at which a model's further inputs are held, such as a patient's age beside her scan."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from semcont.core.errors import InputError

KEY = "model.inputs"


def parsed(text: str | None) -> dict[str, list[float]]:
    """From "age=40; site=0,1". Numbers without a name are filed under the empty one."""
    found = {}
    for part in filter(str.strip, re.split(r"[;,\s]+(?=[^\s,;=]+\s*=)", text or "")):
        name, _, numbers = part.rpartition("=")
        try:
            found[name.strip()] = [float(number) for number in re.findall(r"[^\s,;\[\]()]+", numbers)]
        except ValueError:
            found[name.strip()] = []
    if not all(values and np.isfinite(values).all() for values in found.values()):
        raise ValueError("give each input's name and numbers, such as age=40; site=0,1")
    return found


def as_text(value: Any) -> str | None:
    """A program may give a dict, or bare numbers."""
    if not isinstance(value, str | None):
        named = value if isinstance(value, Mapping) else {"": value}
        rows = {name: ",".join(map(str, np.ravel(numbers).astype(float))) for name, numbers in named.items()}
        value = "; ".join(f"{name}={row}" if name else row for name, row in rows.items())
    return value if parsed(value) else None


def by_name(text: str | None, names: Sequence[str]) -> dict[str, list[float]]:
    """`names` are the model's further inputs. Where it has just one, the text need not name it."""
    given = parsed(text)
    if len(names) == 1 and "" in given:
        given[names[0]] = given.pop("")
    if unknown := [name for name in given if name not in names]:
        problem = f"names '{unknown[0]}'" if unknown[0] else "has numbers without a name"
        own = f"Its further inputs are: {', '.join(names)}." if names else "It takes no further ones."
        raise InputError(f"{KEY} {problem}, which does not fit the model. {own}", "no_such_input", KEY)
    return given
