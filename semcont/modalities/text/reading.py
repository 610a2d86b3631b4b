"""Sentences from a file or a list: many references, or one ready-made series."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from semcont.core import folders
from semcont.core.errors import InputError, Note
from semcont.core.request import Request
from semcont.core.series import Series
from semcont.core.sources import ListSettings, Source
from semcont.modalities.text.columns import texts_in
from semcont.modalities.text.files import SUFFIXES
from semcont.modalities.text.sentence import EMPTY, frames_of
from semcont.modalities.text.settings import TextSettings
from semcont.modalities.text.words import MAX_CHARACTERS, checked
from semcont.verdict.aligning import columns_of

_NAME = 40  # characters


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
    keys = [f"text.{field}" for field in ("column", "sheet", "header_rows") if getattr(settings, field) is not None]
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


def by_name(many: Any, settings: Mapping[str, Any], notes: list[Any]) -> dict[str, Any]:
    own = TextSettings.parse(settings)
    lines, more = texts_in(Path(many), own) if isinstance(many, str) else (many, _unused(own))
    notes += more
    if isinstance(lines, dict):
        return lines
    return {f"{number}. {shortened(line)}": sentence(line) for number, line in enumerate(lines, 1)}


def shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _NAME else f"{line[:_NAME].rstrip()}\u2026"


class TextSeries(Source):
    def __init__(self, request: Request) -> None:
        self._given, self._settings = request.series, ListSettings.parse(request.settings)
        self._reading = TextSettings.parse(request.settings)
        self.groups = (self._settings, self._reading)

    @cached_property
    def _read(self) -> tuple[list[str], list[Note]]:
        if len(self._given) == 1 and os.path.isabs(self._given[0]):
            return texts_in(Path(self._given[0]), self._reading)
        return list(self._given), _unused(self._reading)

    def extent(self) -> tuple[int, int]:
        return len(self._read[0]), 0

    def hint(self) -> str:
        return next(iter(self._read[0]), "")[:MAX_CHARACTERS]

    def series(self, form: Any) -> Series:
        lines, notes = self._read
        thetas, axis = self._settings.thetas_for(len(lines))
        read = [
            checked(line, form, self._reading.truncate, f"Sentence {number}") for number, line in enumerate(lines, 1)
        ]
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
        frames = frames_of([[own.get(column, EMPTY) for column in range(count)] for own in by_column])
        return Series(
            frames, thetas, axis, changes_class=self._settings.changes_class, notes=tuple(notes), by_edits=True
        )
