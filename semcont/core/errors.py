"""What semcont tells a user: notes on a result, and the two failures that are not bugs."""

import re
from collections.abc import Iterable
from typing import Self


class Note(str):
    """Words for the user. A program reads `code`, never the words.

    `settings` are the keys that the words name, such as image.fit, so that each face can name them in its own way.
    """

    code: str
    settings: tuple[str, ...]

    def __new__(cls, words: str, code: str = "", *settings: str) -> Self:
        note = super().__new__(cls, words)
        note.code, note.settings = code, settings
        return note


class InputError(ValueError):
    """A mistake in what the user gave. The message names the cause and the remedy."""

    def __init__(self, words: object = "", code: str = "", *settings: str) -> None:
        super().__init__(words)
        self.note = Note(str(words), code, *settings)


class Declined(Exception):
    """An explainer cannot serve this model. The other explainers still run."""


def brief(error: BaseException) -> str:
    """A library's error as one line, to quote inside a message of ours."""
    text = " ".join(re.sub(r"\x1b\[[\d;]*m", "", str(error)).split()) or type(error).__name__
    return text.rstrip(".") if len(text) <= 240 else text[:240] + "..."


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number:,} {noun}s"


def either(names: Iterable[str], joint: str = "or") -> str:
    *others, last = names
    return f"{', '.join(others)} {joint} {last}" if others else last
