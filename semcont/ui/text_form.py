"""The fields for text: a sentence and its variation, a series of sentences, or many to test on."""

import os
from contextlib import suppress
from pathlib import Path

import streamlit as st

from semcont.core.errors import InputError
from semcont.core.sources import ListSettings
from semcont.core.tables import Column
from semcont.modalities.text.columns import example, table_in
from semcont.modalities.text.files import sheets_in
from semcont.modalities.text.reading import sentence
from semcont.modalities.text.settings import WHOLE_LINE, TextSettings
from semcont.modalities.text.words import MAX_CHARACTERS
from semcont.ui import variation_form
from semcont.ui.form import Draft
from semcont.ui.text import label_of
from semcont.ui.typed import typed_in

ONE, TYPED, FILE = "One sentence", "A series that I type", "A series in a file"
_A_LINE_EACH = "A sentence on each line."
_A_FILE = "A sentence on each line, or a CSV or Excel file with the texts in one of its columns."
_MOST = 50 * MAX_CHARACTERS


def _lines(draft: Draft, label: str, start: object) -> list[str]:
    typed = "\n".join(start) if isinstance(start, list | tuple) and not any(map(os.path.isabs, start)) else ""
    text = typed_in(st.text_area, draft.fields, label, typed, height=180, max_chars=_MOST, help=_A_LINE_EACH)
    # Tidied, so that no line is taken for a path on the server.
    return [sentence(line.strip()) for line in text.splitlines() if line.strip()]


def _truncate(draft: Draft) -> None:
    draft.adjust(draft.fields.group(TextSettings, only=["truncate"]))


def _file(draft: Draft, start: object) -> list[str]:
    paths = draft.fields.upload("Text file", "lines", start, help=_A_FILE)
    if paths:
        with suppress(InputError):  # it is told once all the form is drawn
            _where_in_it(draft, paths[0])
    return paths


def _where_in_it(draft: Draft, path: str) -> None:
    """Asks only what the file leaves open."""
    if len(sheets := list(sheets_in(Path(path)))) > 1:
        _pick(draft, "sheet", dict(zip(sheets, sheets, strict=True)), sheets[0], path)
    scope = (path, draft.request.settings.get("text.sheet"))
    place = st.container()  # the column is asked first, though it depends on what follows
    with st.expander("More about the file"):
        draft.adjust(draft.fields.group(TextSettings, only=["header_rows"], scope=scope))
        was_whole = draft.fields.initial.settings.get("text.column") == WHOLE_LINE
        if not sheets and st.toggle(
            "Each line is one text", **draft.fields.widget("whole lines", was_whole, False, scope)
        ):
            draft.adjust({"text.column": WHOLE_LINE})
            return
    columns, _, likeliest = table_in(Path(path), TextSettings.parse(draft.request.settings))
    if len(columns) > 1:
        shown = {_key(column, columns): f"{column.title or column.number}: {example(column)}" for column in columns}
        with place:
            _pick(draft, "column", shown, _key(likeliest[0], columns) if len(likeliest) == 1 else None, scope)


def _key(column: Column, columns: list[Column]) -> str:
    """Its title, unless another column has that too."""
    return column.key if [one.key for one in columns].count(column.key) == 1 else str(column.number)


def _pick(draft: Draft, field: str, shown: dict[str, str], usual: str | None, scope: object) -> None:
    key = f"text.{field}"
    start = draft.fields.initial.settings.get(key)
    state = draft.fields.widget(key, start if start in shown else usual, usual, scope)
    label = label_of(field, TextSettings.model_fields[field])
    if chosen := st.selectbox(label, list(shown), None, shown.__getitem__, placeholder="Choose one", **state):
        draft.adjust({key: chosen})
    else:
        draft.missing = draft.missing or f"Choose the {field} that holds the texts."


def show(draft: Draft) -> None:
    fields, initial = draft.fields, draft.fields.initial
    is_file = initial.series is not None and any(map(os.path.isabs, initial.series))
    how = fields.choice(
        "Text", "text", [ONE, TYPED, FILE], ONE if initial.series is None else FILE if is_file else TYPED
    )
    if how == ONE:
        draft.choose(input=typed_in(st.text_area, fields, "Sentence", initial.input or ""))
        words = set(draft.request.input.split())
        fields.tie("input", draft.request.input, lambda last: 2 * len(words & set(last.split())) > len(words))
        draft.missing = draft.missing or (None if words else "Type a sentence in the sidebar.")
        _truncate(draft)
        variation_form.show(draft)
        return
    series = _lines(draft, "Sentences", initial.series) if how == TYPED else _file(draft, initial.series)
    draft.choose(series=series)
    _truncate(draft)
    draft.adjust(fields.group(ListSettings, scope=fields.tie("series", (how, *series[:1]), lambda last: not last[1:])))
    if len(series) < (2 if how == TYPED else 1):
        draft.missing = "Give the sentences in the sidebar, each an edit of the one before."


def many(draft: Draft) -> None:
    fields, given = draft.fields, draft.fields.initial.input
    if (
        fields.choice("Sentences", "texts", ["Typed", "In a file"], "In a file" if isinstance(given, str) else "Typed")
        == "Typed"
    ):
        draft.choose(input=_lines(draft, "Your sentences", given))
    else:
        draft.choose(input=next(iter(_file(draft, given if isinstance(given, str) else None)), ""))
    _truncate(draft)
    if not draft.request.input:
        draft.missing = "Give some sentences. A dozen is good."
