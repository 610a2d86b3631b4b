"""A sentence as an array of words.

A frame has a place for every word of its whole series, so that maps line up along the edits. A place whose word is
not in this sentence is empty.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

MAX_WORDS = 1000
# The text before the word, the word, the text after it, the word that it is being blended into, and how far.
Place = tuple[str, str, str, str, float]
EMPTY: Place = ("", "", "", "", 0)
TEXTS = ("before", "word", "after", "into")


@dataclass(frozen=True)
class TextForm:
    frame_shape = map_shape = (MAX_WORDS,)  # at most
    # Neither has an effect on words. Made alike, they show which explainers share a pool.
    sampling_defaults = MappingProxyType({"fill": "mean", "segmentation": "soft"})
    markers: tuple[str, ...] = ()  # the tokenizer's own, such as [SEP]. They are no words
    longest: int | None = None  # in tokens
    digest: str = ""  # of what counts them

    def length(self, text: str) -> int:
        """In tokens, or 0 where they cannot be counted."""
        return 0

    def fits(self, text: str) -> bool:
        return self.longest is None or self.length(text) <= self.longest

    def cut(self, text: str) -> str:
        """The part that the model reads."""
        return text


def frames_of(sentences: Sequence[Sequence[Place]]) -> np.ndarray:
    """(sentences, places), filled up with empty places."""
    longest = max(1, *map(len, sentences))
    rows = [[(*place, True) for place in (*one, *[EMPTY] * (longest - len(one)))] for one in sentences]
    widths = [max(1, *(len(str(place[field])) for row in rows for place in row)) for field in range(len(TEXTS))]
    texts = [(name, f"U{width}") for name, width in zip(TEXTS, widths, strict=True)]
    return np.array(rows, [*texts, ("share", "f8"), ("shown", "?")])


def pieces(frame: np.ndarray, mask: str | None, blended: bool = False) -> Iterable[tuple[str, str, str]]:
    """Each place's three texts. A hidden word gives way to the mask or, without one, goes with its space."""
    for before, word, after, into, _, shown in frame.tolist():
        if shown or not word:
            yield before, into if blended and into else word, after
        else:
            yield before, mask or "", after if mask or not after.isspace() else ""


def text_of(frame: np.ndarray, mask: str | None = None, blended: bool = False) -> str:
    return "".join(map("".join, pieces(frame, mask, blended))).rstrip()
