"""Asking the model itself how it treats each frame, to set the maps against.

A frame's probes are the explained class's log-odds on it, and then on copies with some parts hidden, the same ones in
every frame. An edit may leave the whole sentence's score alone, and yet change which words that score rests on.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.special import expit

from semcont.verdict.terms import Terms

_EACH = 48  # copies with half of the parts hidden, and as many with a few
# Correlations: of what a map foretells with the probes, and of the changes in both from frame to frame.
FORETELLS, FOLLOWS = 0.75, 0.22
_STILL = 1e-4  # of the probes' spread. A model that moves less has not moved


@lru_cache(maxsize=4)
def shown(places: int) -> np.ndarray:
    """(probes, places): what each probe leaves of a frame."""
    rng = np.random.default_rng(0)
    half = rng.random((places, _EACH // 2)).T < 0.5
    # Every part takes its turn, beside about one in sixteen of the others.
    few = (np.arange(places) % _EACH != np.arange(_EACH)[:, None] % places) & (rng.random((_EACH, places)) > 1 / 16)
    return np.vstack([np.ones(places, bool), half, ~half, few])


def views(probes: np.ndarray, terms: Terms) -> Iterator[tuple[slice, np.ndarray]]:
    """The ways in which an explainer may see the model: from near the input or from afar, on either scale.

    Each is some of the probes, and the scores on them. The last axis of `probes` is cut.
    """
    for some in (slice(1, 1 + _EACH), slice(1 + _EACH, None)) if probes.shape[-1] > 1 else (slice(None),):
        yield some, probes[..., some]
        if terms.are_log_odds:
            yield some, expit(probes[..., some])
