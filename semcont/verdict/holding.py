"""Whether one map holds on its own input. docs/rules.md has the rule."""

from typing import NamedTuple

from semcont.verdict.merit import Mark
from semcont.verdict.terms import Terms

_LEAST_FIDELITY = 0.35


class Check(NamedTuple):
    trusted: bool | None  # None where it cannot be told
    reason: str  # a sentence or two, in plain words
    mark: Mark | None = None


UNCHECKED = Check(None, "It was not checked.")


def check(mark: Mark, terms: Terms) -> Check:
    if mark.fidelity is None:
        return Check(None, f"It cannot be checked: hiding parts of the input does not move the {terms.score}.", mark)
    if mark.fidelity < _LEAST_FIDELITY:
        return Check(False, "It does not hold here: the model reacts to other parts than those that it marks.", mark)
    return Check(True, "It holds here: the model reacts to the parts that it marks.", mark)
