"""Whether a mark that a model has learnt shows in its class's average."""

from typing import Any

import numpy as np
from scipy import ndimage

import semcont
from benchmarks.built.scenes import SIDE
from benchmarks.built.shortcuts import Shortcut, shortcuts
from benchmarks.built.truth import pointing
from semcont.core.drawing import unpacked
from semcont.questions.explain.record import Gallery

_SETTINGS = {"model.scale": "unit", "model.size": SIDE, "model.returns": "logits"}


def _found(gallery: Gallery, shortcut: Shortcut) -> tuple[bool, bool, int]:
    """Whether the class's average peaks on the mark, whether words point to a place, and for how many other classes."""
    label = next(one.label for one in gallery if one.target == shortcut.label)
    others = sum(bool(one.finding) for one in gallery.averages if one.label != label)
    if not (average := next((one for one in gallery.averages if one.label == label), None)):
        return False, False, others
    values = unpacked(vars(average.panel)).values
    assert values is not None
    hit, _ = pointing(ndimage.zoom(values, SIDE / len(values), order=1), shortcut.mark)
    return hit >= 0.5, bool(average.finding), others


def main(held_out: bool) -> None:
    """Where `choose` trusts no explainer, that is a miss."""
    ways: dict[str, list[tuple[bool, bool, int]]] = {"the winner of choose": [], "no explainer named": []}
    chosen, usual = ways.values()
    for shortcut in shortcuts(held_out):
        model: dict[str, Any] = {"model": shortcut.model, "settings": _SETTINGS, "device": "cpu"}
        answer = semcont.choose(**model, images=shortcut.pictures[:12])
        new = shortcut.pictures[12:]
        chosen.append(
            _found(semcont.explain(answer, images=new, device="cpu"), shortcut) if answer.use else (False, False, 0)
        )
        usual.append(_found(semcont.explain(**model, images=new), shortcut))
        print(
            f"  The mark wins over {shortcut.reliance:.0%} of the other pictures. "
            f"Shown by {answer.use}: {chosen[-1][0]}; with no explainer named: {usual[-1][0]}.",
            flush=True,
        )
    for way, rows in ways.items():
        hits, said, others = np.sum(rows, axis=0)
        print(
            f"With {way}, the average peaks on the mark for {hits} of {len(rows)} models. Words point to a place for "
            f"{said} of those classes, and for {others} without a mark."
        )
