"""From a network and her table to the columns that it takes, and the rows that stand in for hidden ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from semcont.core.digests import digest
from semcont.core.errors import InputError, Note, count
from semcont.core.preprocessing import Preprocessor
from semcont.core.runtime import Batch, Runtime
from semcont.core.tables import plain, quoted
from semcont.modalities.sheets import Sheet
from semcont.modalities.table.columns import Others, cells_in, described, holds_text, listed, spread_over, titles_for
from semcont.modalities.table.model.takers import Taker, taker_of
from semcont.modalities.table.row import Column, TableForm, cells_of
from semcont.modalities.table.settings import MAX_FEATURES, TableModelSettings, TableSettings
from semcont.models.loading import Loader, Loading, Parts, first_runtime

_CELLS_AT_ONCE, _PROBES = 2**19, 6
_ADVICE = "Check that table.columns names its columns, in its order."


class Hint(NamedTuple):
    others: Others
    settings: TableSettings


class RowPreprocessor(Preprocessor):
    advice, may_feed_a_forest = _ADVICE, True

    def __init__(self, form: TableForm, taker: Taker) -> None:
        rows = form.background
        complete = rows[(rows == rows).all(axis=1)]
        super().__init__(form, (probes := complete if len(complete) else rows)[spread_over(len(probes), _PROBES)])
        self._taker, self.context = taker, digest(form.framed(rows))
        self.batch_size = max(1, _CELLS_AT_ONCE // rows.size)

    def inputs(self, frames: np.ndarray) -> np.ndarray:
        return cells_of(frames) if frames.dtype.names else frames  # as her own explainer gives them

    def batch(self, inputs: np.ndarray) -> Batch:
        return self._taker.batch(inputs)

    def neutral(self) -> list[np.ndarray]:
        has_text = any(one.is_text for one in self.form.columns)
        return [] if has_text else [np.arange(2.0 * len(self.form.columns)).reshape(2, -1) % 3]


def _wanted(taker: Taker, sheet: Sheet, settings: TableSettings) -> list[str]:
    titles = list(sheet.cells)
    if settings.columns:
        wanted = [one.strip() for one in settings.columns.split(",") if one.strip()]
    elif taker.names and sheet.has_header:
        wanted = list(taker.names)
    elif taker.takes_all or (not sheet.has_header and taker.count in (None, len(titles))):
        wanted = titles
    else:
        takes = count(taker.count, "column") if taker.count else "a row of numbers"
        which = f", {listed(taker.names)}" if taker.names else ", and does not say which"
        words = (
            f"The model takes {takes}{which}. Set table.columns to them, in the order that it was trained with, "
            f"from: {listed(titles)}."
        )
        raise InputError(words, "columns_unknown", "table.columns")
    if len(wanted) != (taker.count or len(wanted)):
        words = f"The model takes {count(taker.count or 0, 'column')}, and table.columns names {len(wanted)}."
        raise InputError(f"{words} Name each one, in the model's order.", "column_count", "table.columns")
    if len(wanted) > MAX_FEATURES:
        words = f"A row may have at most {MAX_FEATURES:,} columns. If they are a spectrum, give it as a signal."
        raise InputError(words, "table_too_large")
    if len(set(found := titles_for(wanted, sheet))) < len(found):
        raise InputError("table.columns names a column twice. Name each once.", "column_count", "table.columns")
    return wanted


def _are_texts(taker: Taker, sheet: Sheet, titles: Sequence[str]) -> list[bool]:
    own = [holds_text(sheet.cells[title], sheet.decimal) for title in titles]
    texts = list(taker.texts or (own if taker.takes_text else [False] * len(own)))
    for title, is_text, has_text in zip(titles, texts, own, strict=True):
        column = sheet.cells[title]
        if has_text and not is_text and np.isnan(cells := cells_in(column, False, sheet.decimal, {})).mean() > 0.5:
            example = quoted(str(column[column.notna() & np.isnan(cells)].iloc[0]))
            words = f"The model takes a number for {quoted(title)}, which holds texts such as {example}."
            raise InputError(f"{words} Code them as in training, or check table.columns.", "not_a_number")
    return texts


def _takes_missing(preprocessor: RowPreprocessor, runtime: Runtime, place: int) -> bool:
    row = preprocessor.probes[:1].copy()
    row[0, place] = np.nan
    try:
        with np.errstate(invalid="raise"):  # as when it is made a whole number
            return bool(np.isfinite(runtime.outputs(preprocessor.batch(row))).all())
    except Exception:
        return False


class TableLoader(Loader):
    settings = TableModelSettings

    def open(self, network: Any, loading: Loading) -> Parts:
        ((sheet, spread), settings), taker = loading.hint(), taker_of(network)
        wanted = _wanted(taker, sheet, settings)
        titles, spellings = titles_for(wanted, sheet), {plain(one): one for one in taker.categories}
        texts = dict(zip(titles, _are_texts(taker, sheet, titles), strict=True))
        cells = [cells_in(sheet.cells[title], is_text, sheet.decimal, spellings) for title, is_text in texts.items()]
        columns = list(map(described, titles, cells, texts.values()))
        rows = np.column_stack(cells)[sheet.cells.index.get_indexer(spread)]

        def form(columns: Sequence[Column], least: int = 2) -> TableForm:
            usable = rows[((rows == rows) | [one.takes_missing for one in columns]).all(axis=1)]
            if len(usable) < least:
                words = (
                    f"A hidden column takes its values from other rows, and {sheet.name} has no other without a "
                    "missing value. Give more rows, or another table as table.background."
                )
                raise InputError(words, "no_background", "table.background")
            return TableForm(columns, wanted, usable[spread_over(len(usable), settings.background_rows)], spellings)

        told = loading.settings.missing
        first = RowPreprocessor(form([one._replace(takes_missing=True) for one in columns], 1), taker)
        types = [_type_of(sheet.cells[title], is_text) for title, is_text in texts.items()]
        runtime = first_runtime([(way, first.sample) for way in taker.ways(titles, types)], loading, _ADVICE)[1]
        if told == "yes" or (told == "auto" and taker.may_take_missing):
            tries = (told == "yes" or _takes_missing(first, runtime, place) for place in range(len(columns)))
            columns = [one._replace(takes_missing=takes) for one, takes in zip(columns, tries, strict=True)]
        final = form(columns, 1 if settings.background else 2)
        words = f"A hidden column takes its values from {count(len(final.background), 'row')} of {sheet.name}."
        notes = [Note(words, "background_rows", "table.background")]
        if not (sheet.has_header or settings.columns):
            notes.append(Note("The table has no titles, so its columns are taken in their order.", "columns_in_order"))
        return Parts(RowPreprocessor(final, taker), runtime, loading.settings, notes=notes)


def _type_of(column: Any, is_text: bool) -> Any:
    """Numbers that were spelt with commas came as text."""
    return column.dtype if is_text or column.dtype.kind in "biuf" else np.dtype(np.float64)
