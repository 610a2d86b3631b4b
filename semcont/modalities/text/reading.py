"""Sentences from a file or a list: many references, or one ready-made series."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import folders
from semcont.core.errors import InputError, Note
from semcont.core.sources import Listed
from semcont.modalities.text.columns import texts_in
from semcont.modalities.text.files import SUFFIXES, has_title, sheets_in
from semcont.modalities.text.sentence import EMPTY, frames_of
from semcont.modalities.text.settings import TextSettings
from semcont.modalities.text.words import MAX_CHARACTERS, checked
from semcont.verdict.aligning import columns_of

_NAME = 40  # characters
_OF_A_FILE = ("text.column", "text.sheet", "text.header_rows")


def sentence(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f"A {type(given).__name__} is no text. Give a sentence.", "not_text")
    # Sources that begin as a path does are taken for files. The space is dropped again as it is read.
    return f" {given}" if os.path.isabs(given) else str(given)


def is_file_of_texts(series: Any) -> bool:
    paths = folders.paths_in(series)
    return len(paths) == 1 and str(paths[0]).lower().endswith(SUFFIXES)


def _unused(settings: TextSettings) -> list[Note]:
    """For texts that are in no file."""
    keys = [key for key in _OF_A_FILE if settings.flat()[key] is not None]
    return [
        Note(f"The setting {key} has no effect, since the texts are in no file.", "unused_setting", key) for key in keys
    ]


def series(given: Any) -> tuple[str, ...]:
    if is_file_of_texts(given) or isinstance(given, str | os.PathLike):
        return (folders.absolute(folders.paths_in(given)[0]),)
    return tuple(map(sentence, given))


def texts(given: Any) -> Any:
    if isinstance(given, str | os.PathLike):
        return folders.absolute(given)
    if isinstance(given, Mapping):
        return {str(name): sentence(one) for name, one in given.items()}
    return list(map(sentence, given))


def one_or_more(given: Any) -> Any:
    is_a_sentence = isinstance(given, str) and not is_file_of_texts(given) and not os.path.isfile(given)
    return texts([given] if is_a_sentence else given)


def by_name(many: Any, settings: Mapping[str, Any], notes: list[Any], model: Any = None) -> dict[str, Any]:
    own = TextSettings.parse(settings)
    lines, more = texts_in(Path(many), own) if isinstance(many, str) else (many, _unused(own))
    notes += more
    if isinstance(lines, dict):
        return lines
    return {f"{number}. {shortened(line)}": sentence(line) for number, line in enumerate(lines, 1)}


def carried_over(settings: Mapping[str, Any], before: Any, now: Any) -> dict[str, Any]:
    """A sheet's name or a column's title means the same in another file that has it. A number need not."""
    path = folders.absolute(now) if isinstance(now, str | os.PathLike) else None
    if path and path == before:
        return dict(settings)
    own, kept = TextSettings.parse(settings), {key: one for key, one in settings.items() if key not in _OF_A_FILE}
    if path:
        with suppress(InputError):  # it is raised again when the texts are read
            if own.sheet in sheets_in(Path(path)):
                kept["text.sheet"] = own.sheet
            if own.column and has_title(Path(path), TextSettings(sheet=kept.get("text.sheet"), column=own.column)):
                kept["text.column"] = own.column
    return kept


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _NAME else f"{line[:_NAME].rstrip()}\u2026"


class TextSeries(Listed):
    """Sentences, or one file of them. Their words are aligned, so that each has one place in all frames."""

    @cached_property
    def _read(self) -> tuple[list[str], list[Note]]:
        given, settings = self.request.series, TextSettings.parse(self.request.settings)
        is_file = len(given) == 1 and os.path.isabs(given[0])
        return texts_in(Path(given[0]), settings) if is_file else (list(given), _unused(settings))

    def inputs(self) -> list[Any]:
        return self._read[0]

    def hint(self) -> str:
        return next(iter(self.inputs()), "")[:MAX_CHARACTERS]

    def frames(self, form: Any) -> tuple[np.ndarray, list[Note]]:
        (lines, notes), truncate = self._read, TextSettings.parse(self.request.settings).truncate
        read = [checked(line, form, truncate, f"Sentence {number}") for number, line in enumerate(lines, 1)]
        sentences = [one.places for one in read]
        if cut := [str(number) for number, one in enumerate(read, 1) if one.notes]:
            notes = [*notes, Note(f"These sentences were too long, and were cut: {folders.some(cut)}.", "text_cut")]
        try:
            columns, count = columns_of([[place[1] for place in one] for one in sentences])
        except ValueError as error:
            raise InputError(
                f"The sentences are too unlike: {error}. Give edits of one text.", "text_too_long"
            ) from None
        by_column = (dict(zip(*pair, strict=True)) for pair in zip(columns, sentences, strict=True))
        return frames_of([[own.get(column, EMPTY) for column in range(count)] for own in by_column]), notes
