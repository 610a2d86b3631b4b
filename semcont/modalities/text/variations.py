"""The variations of text."""

from collections.abc import Iterator
from itertools import cycle
from typing import Annotated

import numpy as np
import regex
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.series import Series
from semcont.core.settings import OfTheInput, ShownFirst
from semcont.core.tables import quoted
from semcont.core.variation import BaseVariation
from semcont.modalities.text.controls import sentiment
from semcont.modalities.text.editing import Edit, Editing
from semcont.modalities.text.sentence import frames_of
from semcont.modalities.text.synonyms import Synonyms, in_case_of, listed
from semcont.modalities.text.words import TextReference

_KEYS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def _slip(word: str, rng: np.random.Generator) -> str:
    """Two letters swapped, one dropped, one doubled, or the key beside it. The first letter stays."""
    letters = regex.findall(r"\X", word)
    if len(letters) < 3:
        return word + letters[-1]
    at = int(rng.integers(1, len(letters)))
    head, letter, tail = "".join(letters[:at]), letters[at], letters[at + 1 :]
    beside = [row[row.index(letter) - 1] if row[0] != letter else row[1] for row in _KEYS if letter in row]
    ways = ["".join([head, new, *tail]) for new in ("", 2 * letter, *beside)]
    if tail and tail[0] != letter:
        ways.append("".join([head, tail[0], letter, *tail[1:]]))
    return ways[rng.integers(len(ways))]


class Typos(Editing):
    """Mistype one word after another."""

    name = "typos"
    doing = "Adding typos to {}"
    axis = "Typos"

    def edits(self, reference: TextReference, rng: np.random.Generator) -> Iterator[Edit]:
        words = reference.words
        seen = {(number, word) for number, word in enumerate(words)}
        # A slip in a number would change what the text says.
        for number in cycle(
            at for at in rng.permutation(len(words)).tolist() if not regex.fullmatch(r"[\d.,:-]+", words[at])
        ):
            word = _slip(words[number], rng)
            while (number, word) in seen:  # a second typo must not undo the first
                word = _slip(word, rng)
            seen.add((number, word))
            words[number] = word
            yield Edit(number, word)


class Filler(Editing):
    """Insert words that say nothing."""

    name = "filler"
    doing = "Adding filler words to {}"
    axis = "Words added"
    nothing = "There are no words to insert. Give some as filler.words."
    words: str = Field(
        "actually, basically, anyway, then, here, somehow, now, um, overall, also",
        title="Filler words",
        max_length=2000,
        description="The words to insert, in your text's language.",
    )

    def edits(self, reference: TextReference, rng: np.random.Generator) -> Iterator[Edit]:
        places = reference.places
        spaced = [number for number in range(1, len(places)) if places[number - 1][2][-1:].isspace()]
        gaps = spaced or list(range(1, len(places))) or [0]
        space = " " if spaced or gaps == [0] else ""
        for number, word in zip(
            cycle(rng.permutation(gaps).tolist()), cycle(rng.permutation(listed(self.words)).tolist())
        ):
            yield Edit(number, word, space)


class Blend(BaseVariation):
    """Move one word's embedding into another's, such as good into bad."""

    name = "blend"
    doing = "Blending a word of {} into another"
    changes_class, input_noun = True, "text"
    end: float = Field(1, gt=0, le=1, description="The second word's share in the last frame.")
    word: Annotated[str | None, ShownFirst, OfTheInput] = Field(
        None, title="Word to move", description="If unset, the one with the strongest sentiment."
    )
    into: Annotated[str | None, ShownFirst, OfTheInput] = Field(
        None, max_length=200, description="If unset, bad for a good word, and good for a bad one."
    )

    def pair(self, reference: TextReference) -> tuple[int, str]:
        """The word's number, and what it becomes."""
        words = [word.casefold() for word in reference.words]
        # An adverb cannot stand where good or bad does.
        strongest = max(words, key=lambda word: abs(sentiment(word)) / (10 if word.endswith("ly") else 1))
        wanted = (self.word or strongest).strip().casefold()
        if wanted not in words:
            raise InputError(
                f"The text has no word {quoted(wanted)}. Give one of its own as blend.word.",
                "no_such_word",
                "blend.word",
            )
        if not (sentiment(wanted) or (self.word and self.into)):
            raise InputError(
                "Say which word moves into which, with blend.word and blend.into.",
                "needs_second_word",
                "blend.word",
                "blend.into",
            )
        number = words.index(wanted)
        into = (self.into or "").strip() or in_case_of(
            reference.words[number], "bad" if sentiment(wanted) > 0 else "good"
        )
        if into.casefold() == wanted:
            raise InputError(
                "A word cannot be blended into itself. Change blend.into.", "needs_second_word", "blend.into"
            )
        return number, into

    def series(self, reference: TextReference, steps: int) -> Series:
        (number, into), places = self.pair(reference), reference.places
        before, word, after = places[number][:3]

        def render(theta: float) -> np.ndarray:
            return frames_of([[*places[:number], (before, word, after, into, theta), *places[number + 1 :]]])[0]

        return self.sampled(reference, render, steps, axis=f"From {word} to {into}")


VARIATIONS: dict[str, type[BaseVariation]] = {kind.name: kind for kind in (Typos, Synonyms, Filler, Blend)}
