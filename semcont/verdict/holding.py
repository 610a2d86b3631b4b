"""Whether one map holds on its own input. docs/trust.md has the rule."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from semcont.verdict.distances import is_flat
from semcont.verdict.merit import Mark
from semcont.verdict.terms import Terms

_BAR = 0.6  # for a map's fidelity and its drop together
_STRONGEST = 1 / 16  # of a map's places
_BLUR, _EDGE = 1 / 32, 1 / 100  # of each side: for the map, and for the edge of its strongest part

# By whether it holds, and whether its fidelity and its drop each reach half of the bar.
_REASONS = {
    (
        True,
        True,
        True,
    ): "It holds here: hiding its strongest part {moves}, and as a whole it fits how the model reacts.",
    (True, True, False): "It holds here: as a whole it fits how the model reacts when parts are hidden. Its strongest "
    "part alone is not decisive.",
    (True, False, True): "It holds here for its strongest part: hiding that {moves}. The rest of it fits the model "
    "only loosely.",
    (False, True, False): "It does not hold here: it partly fits how the model reacts, but its strongest part does "
    "little or nothing for the {score}.",
    (False, False, True): "It does not hold here: hiding its strongest part {moves}, but as a whole it fits poorly "
    "how the model reacts.",
    (False, False, False): "It does not hold here: its strongest part does little or nothing for the {score}, and as "
    "a whole it fits poorly how the model reacts.",
}


class Check(NamedTuple):
    trusted: bool | None  # None where it cannot be told
    reason: str  # a sentence or two, in plain words
    mark: Mark | None = None


UNCHECKED = Check(None, "It was not checked.")


def strongest(values: np.ndarray, has_few_places: bool) -> np.ndarray:
    """A mask that is 1 on a map's highest places. Unless they are few, it is a soft patch: speckle upsets a model."""
    sides = np.array(values.shape) * (not has_few_places)
    blurred = ndimage.gaussian_filter(values.astype(np.float64), _BLUR * sides)
    highest = (blurred > np.quantile(blurred, 1 - _STRONGEST)) | (blurred == blurred.max())
    return ndimage.gaussian_filter(highest.astype(np.float32), _EDGE * sides)


def check(values: np.ndarray, mark: Mark, effects: np.ndarray, fall: float, terms: Terms, sign: int = 1) -> Check:
    """`effects` are the probes'. The target's score, which has that `sign`, has a `fall` without the strongest part."""
    if values.size == 1:
        return Check(None, "It cannot be checked: the input has only one part.", mark)
    if mark.fidelity is None:
        words = f"It cannot be checked: the {terms.score} is the same whichever half of the input is hidden."
        return Check(None, words, mark)
    if is_flat(values):
        return Check(False, "It does not hold here: it is flat, though some parts matter more than others.", mark)
    drop = fall / float(np.sqrt(np.mean(effects**2)))
    holds = mark.fidelity > 0 and mark.fidelity + drop >= _BAR
    reason = _REASONS[holds, mark.fidelity >= _BAR / 2, drop >= _BAR / 2]
    moves = f"{'lowers' if sign > 0 else 'raises'} the {terms.score}"
    return Check(holds, reason.format(moves=moves, score=terms.score), mark)
