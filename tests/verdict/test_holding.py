"""The rule for one map."""

import numpy as np
import pytest

from semcont.verdict.holding import check, strongest
from semcont.verdict.merit import Mark
from semcont.verdict.terms import OF_CLASSES

MAP, EFFECTS = np.arange(4.0), np.array([2.0, -2.0])


def checked(fidelity, drop, values=MAP, **more):
    return check(values, Mark(fidelity, None, []), EFFECTS, 2 * drop, OF_CLASSES, **more)


@pytest.mark.parametrize(
    ("fidelity", "drop", "holds", "words"),
    [
        (0.5, 0.5, True, "lowers the score, and"),
        (0.8, 0, True, "not decisive"),
        (0.1, 1.5, True, "only loosely"),
        (0.5, 0, False, "partly fits"),
        (-0.1, 5, False, "lowers the score, but"),
        (0.25, 0.25, False, "little or nothing"),
    ],
)
def test_the_reason_says_which_figure_decided(fidelity, drop, holds, words):
    found = checked(fidelity, drop)
    assert found.trusted is holds and found.mark.fidelity == fidelity and words in found.reason
    assert found.reason.startswith("It holds here" if holds else "It does not hold here")


def test_hiding_what_lowers_a_value_raises_it():
    assert "raises" in checked(0.5, 0.5, sign=-1).reason


def test_a_flat_map_never_holds():
    assert checked(0, 9, np.ones(4)).trusted is False
    for found in (checked(None, 0, np.ones(4)), checked(None, 0, np.ones(1))):
        assert found.trusted is None and found.reason.startswith("It cannot be checked") and found.mark


def test_the_strongest_part_is_a_patch_and_no_speck():
    values = np.zeros((64, 64))
    values[8:24, 8:24], values[50, 50] = 1, 3
    part = strongest(values, False)
    assert part[16, 16] == 1 and part[50, 50] == 0 and part.mean() == pytest.approx(1 / 16, rel=0.1)


@pytest.mark.parametrize(("values", "part"), [([1, 3, 2], [0, 1, 0]), ([-1, -3], [1, 0]), ([2, 2, 0], [1, 1, 0])])
def test_among_few_places_it_is_the_highest(values, part):
    assert strongest(np.array(values), True).tolist() == part
