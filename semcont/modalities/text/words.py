"""Cutting text into the words that its reader sees, in any script. Spaces and punctuation lie between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import regex

from semcont.core.errors import InputError, Note, count
from semcont.modalities.text.sentence import MAX_WORDS, Place, TextForm, frames_of

MAX_CHARACTERS, _LONGEST = 20_000, 200
# These scripts have no spaces, so each of their characters counts as a word, as each emoji does.
_ALONE = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Extended_Pictographic}\p{Regional_Indicator}]"
_LETTERS = rf"(?:(?!{_ALONE}|\p{{Katakana}})\w)+"
_WORD = rf"(?={_ALONE})\X|[\p{{Katakana}}\u30fc]+|{_LETTERS}(?:(?:['\u2019-]|(?<=\d)[.,:](?=\d)){_LETTERS})*"
_SEPARATORS = ("[SEP]", "</s>", "<sep>")  # a function does not say which is its own
_ANY_MODEL = TextForm()


@lru_cache(maxsize=8)
def _pattern(markers: tuple[str, ...]) -> regex.Pattern[str]:
    whole = "|".join(map(regex.escape, sorted({*markers, *_SEPARATORS}, key=len, reverse=True)))
    return regex.compile(f"(?P<marker>{whole})|{_WORD}")


def split(text: str, markers: tuple[str, ...] = ()) -> list[Place]:
    """Joined, the places give the text again. A marker lies between words, so it is never edited or hidden."""
    spans = [found.span() for found in _pattern(markers).finditer(text) if not found["marker"]]
    if not spans:
        return [(text, "", "", "", 0)]
    starts = [start for start, _ in spans[1:]] + [len(text)]
    return [
        ("" if number else text[:start], text[start:stop], text[stop:following], "", 0)
        for number, ((start, stop), following) in enumerate(zip(spans, starts, strict=True))
    ]


@dataclass(frozen=True)
class TextReference:
    places: list[Place]
    notes: tuple[Note, ...] = ()
    limit: TextForm = _ANY_MODEL  # that its edits must keep within

    @property
    def frame(self) -> np.ndarray:
        return frames_of([self.places])[0]

    @property
    def words(self) -> list[str]:
        return [place[1] for place in self.places]


def joined(places: Iterable[Place]) -> str:
    return "".join("".join(place[:3]) for place in places)


def checked(text: str, form: TextForm = _ANY_MODEL, truncate: bool = False, what: str = "The text") -> TextReference:
    if not (text := text.strip()):
        raise InputError(f"{what} is empty. Give a sentence.", "empty_text")
    if regex.search(r"[\0\p{Surrogate}]", text):
        raise InputError(f"{what} holds bytes that are no text. Type or save it as UTF-8.", "not_text")
    kept = form.cut(text) if truncate and not form.fits(text) else text
    places = split(kept[:MAX_CHARACTERS], form.markers)
    if len(kept) > MAX_CHARACTERS or len(places) > MAX_WORDS:
        if not truncate:
            raise _too_long(f"{what} is over the limit of {MAX_WORDS:,} words or {MAX_CHARACTERS:,} characters.")
        places = places[: max(1, min(MAX_WORDS, len(places) - 1))]  # the last may be half a word
    if not (truncate or form.fits(text)):
        raise _too_long(f"{what} takes {form.length(text):,} tokens, and the model reads at most {form.longest:,}.")
    if not places[0][1]:
        raise InputError(f"{what} has no words, only signs. Give a sentence.", "empty_text")
    if max(len(piece) for place in places for piece in place[:3]) > _LONGEST:
        words = f"{what} has a word, or a run of signs, of over {_LONGEST} characters. Shorten that."
        raise InputError(words, "text_too_long")
    notes = [Note(f"cut to {count(len(places), 'word')}", "text_cut")] if joined(places) != text else []
    return TextReference(places, tuple(notes), _ANY_MODEL if truncate else form)


def _too_long(problem: str) -> InputError:
    return InputError(
        f"{problem} Give a shorter one, or set text.truncate=true to cut it.", "text_too_long", "text.truncate"
    )
