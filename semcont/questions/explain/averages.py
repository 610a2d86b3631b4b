"""Where the model looks on average, for each label."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from semcont.core.drawing import unpacked
from semcont.questions.choose.record import Panel
from semcont.questions.explain.record import Average, Explanation


def averages(explanations: Iterable[Explanation]) -> list[Average]:
    """The commonest label first. One map has no average, and one that failed its check would only blur it."""
    groups: dict[tuple[Any, ...], list[Explanation]] = {}
    for one in explanations:
        if one.trusted is not False and one.span[0] < one.span[1]:
            groups.setdefault((one.target, one.label), []).append(one)
    found = []
    for members in sorted((group for group in groups.values() if group[1:]), key=len, reverse=True):
        drawings = _centred(members)
        first = next(drawings)
        mean, finding = first.average(chain([first], drawings))
        if mean.values.size:
            panel = Panel.of(mean, "", (0, float(mean.values.max())))
            found.append(Average(label=members[0].label, maps=len(members), panel=panel, finding=finding))
    return found


def _centred(explanations: Iterable[Explanation]) -> Iterator[Any]:
    """With zero for no effect, and read one at a time."""
    for one in explanations:
        drawing = unpacked(vars(one.panel))
        assert drawing.values is not None
        yield drawing if one.is_signed else replace(drawing, values=drawing.values - np.median(drawing.values))
