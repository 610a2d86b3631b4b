"""Maps of a sentence that never ask the model."""

from functools import cache

import numpy as np

from semcont.core.paths import ASSETS


@cache
def sentiments() -> dict[str, float]:
    """VADER's English lexicon (Hutto and Gilbert, 2014), from -4 to 4."""
    lines = (ASSETS / "vader/lexicon.tsv").read_text(encoding="utf-8").splitlines()
    return {word: float(score) for word, score in (line.split("\t") for line in lines)}


def sentiment(word: str) -> float:
    return sentiments().get(word.lower(), 0)


def length(frame: np.ndarray, index: int) -> np.ndarray:
    return (1 - frame["share"]) * np.strings.str_len(frame["word"]) + frame["share"] * np.strings.str_len(frame["into"])


def position(frame: np.ndarray, index: int) -> np.ndarray:
    """The later, the higher."""
    is_there = frame["word"] != ""
    return is_there * np.cumsum(is_there) / is_there.sum()


def lexicon(frame: np.ndarray, index: int) -> np.ndarray:
    blends = frame[["word", "into", "share"]].tolist()
    return np.array([(1 - share) * sentiment(word) + share * sentiment(into) for word, into, share in blends])


CONTROLS = {"control_length": length, "control_position": position, "control_lexicon": lexicon}
