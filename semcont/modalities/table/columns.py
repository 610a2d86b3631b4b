"""Finding the model's columns in her table, and reading their cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from semcont.core.errors import InputError
from semcont.core.tables import first_few, plain, quoted
from semcont.modalities.cells import dates, numbers
from semcont.modalities.sheets import Sheet
from semcont.modalities.table.row import Column, TableForm

if TYPE_CHECKING:
    from pandas import Series

_POOL = 5000  # rows that the columns are described by
_FEW_NUMBERS, _MOST_LEVELS = 12, 1000
_MOSTLY = 0.9  # of a column's cells, for it to be one of numbers
_LONGEST = 500  # letters in a cell


class Others(NamedTuple):
    """As much of a table as a model needs to know, and little enough to send to a worker."""

    sheet: Sheet  # with only some rows
    spread: np.ndarray  # the numbers of those that are spread evenly over it. The rest have its extremes

    @classmethod
    def of(cls, sheet: Sheet) -> "Others":
        cells = sheet.cells
        spread, rare = cells.index[spread_over(len(cells), _POOL)].to_numpy(), list[int]()
        for _, column in cells.items() if len(cells) > _POOL else ():
            if column.dtype.kind in "iuf" and column.notna().any():
                rare += [column.idxmin(), column.idxmax()]
            elif column[spread].nunique() <= _MOST_LEVELS:
                rare += column.drop_duplicates().index[:_MOST_LEVELS].tolist()
        return cls(replace(sheet, cells=cells.loc[np.union1d(spread, rare).astype(int)]), spread)


def spread_over(count: int, most: int) -> np.ndarray:
    """One from each of so many equal stretches, since a file is often sorted by class."""
    if count <= most:
        return np.arange(count)
    bounds = np.arange(most + 1) * count // most
    return np.random.default_rng(0).integers(bounds[:-1], bounds[1:])


def _bare(title: str) -> str:
    """Exporters turn spaces and brackets into underscores."""
    return re.sub(r"[\W_]+", "", plain(title))


def titles_for(wanted: Sequence[str], sheet: Sheet) -> list[str]:
    """Each is a title, in any letter case, or else a number from 1."""
    titles, alike = list(sheet.cells), dict[str, list[str]]()
    for title in titles:
        alike.setdefault(_bare(title), []).append(title)
    numbered = {str(number): [title] for number, title in enumerate(titles, 1)}
    found = {one: [one] if one in sheet.cells else alike.get(_bare(one)) or numbered.get(one, []) for one in wanted}
    found = {one: [*some, *(f"{t} (2)" for t in some if f"{t} (2)" in sheet.cells)] for one, some in found.items()}
    if unclear := [one for one, some in found.items() if len(some) != 1]:
        problem = "more than one column" if found[unclear[0]] else "no column"
        words = (
            f"{sheet.name[0].upper()}{sheet.name[1:]} has {problem} {first_few(unclear)}. It has {listed(titles)}. "
            "Rename them, or set table.columns to the model's columns, in its order."
        )
        raise InputError(words, "no_such_column", "table.columns")
    return [found[one][0] for one in wanted]


def listed(titles: Sequence[str]) -> str:
    return ", ".join(map(quoted, titles[:12])) + (f" and {len(titles) - 12} more" if titles[12:] else "")


def holds_text(column: "Series", decimal: str) -> bool:
    if column.dtype.name == "category" or column.dtype.kind in "mM":
        return True
    return bool(np.isfinite(numbers(column, decimal)).sum() < _MOSTLY * column.notna().sum())


def cells_in(column: "Series", is_text: bool, decimal: str, spellings: Mapping[str, str]) -> np.ndarray:
    """Numbers or texts, with NaN for what is missing. A text that the model knows gets the model's spelling."""
    if not is_text:
        return np.where(np.isinf(found := numbers(column, decimal)), np.nan, found)
    codes, values = column.factorize()
    texts = [f"{one:.0f}" if isinstance(one, float) and one.is_integer() else str(one).strip() for one in values]
    if max(map(len, texts), default=0) > _LONGEST:
        words = f"The column {quoted(str(column.name))} holds long texts, and no categories. Explain it as text."
        raise InputError(words, "text_too_long")
    known = set(spellings.values())
    spelt = [one if one in known else spellings.get(plain(one)) or _as_date(one, known) or one for one in texts]
    return np.array([*(one or np.nan for one in spelt), np.nan], object)[codes]


def _as_date(text: str, known: set[str]) -> str | None:
    """A date that the model knows in another spelling, if it can be only one."""
    if not (known and re.fullmatch(r"\d{1,4}[-./ ]\w{1,9}[-./ ]\d{1,4}( 00:00:00)?", text)):
        return None
    days = known & {str(np.datetime64(int(way[0]), "s"))[:10] for way in dates([text])}
    if len(days) > 1:
        raise InputError(
            f"The date {quoted(text)} can be read in two ways. Write it as {min(days)}.", "ambiguous_dates"
        )
    return next(iter(days), None)


def described(name: str, cells: np.ndarray, is_text: bool) -> Column:
    if is_text:
        levels, counts = np.unique([one for one in cells if isinstance(one, str)], return_counts=True)
        return Column(name, True, tuple(levels[np.argsort(-counts, kind="stable")][:_MOST_LEVELS].tolist()))
    values = cells[~np.isnan(cells)]
    levels, is_whole = np.unique(values), bool((values % 1 == 0).all())
    # Codes such as 10, 20 and 30 have nothing between them. In a small table every column has few values.
    are_codes = is_whole and len(levels) <= min(_FEW_NUMBERS, len(values) / 4)
    figures = (values.min(), values.max(), values.mean(), values.std() or 1) if values.size else (0, 0, 0, 1)
    low, high, middle, spread = map(float, figures)
    return Column(name, False, tuple(levels.tolist()) * are_codes, low, high, middle, spread, is_whole)


def row_of(sheet: Sheet, number: int, form: TableForm) -> np.ndarray:
    """Its frame. Raises InputError if it lacks a value that the model needs."""
    row, cells = sheet.cells.loc[[number]], []
    for column, title in zip(form.columns, titles_for(form.wanted, sheet), strict=True):
        (cell,) = cells_in(row[title], column.is_text, sheet.decimal, form.spellings)
        if cell != cell and row[title].notna().all() and (typed := str(row[title].iloc[0]).strip()):
            words = f"Row {number} has {quoted(typed)} for {quoted(title)}, which is no number. Correct it."
            raise InputError(words, "not_a_number")
        if cell != cell and not column.takes_missing:
            words = f"Row {number} has no value for {quoted(title)}, and the model takes no missing values."
            raise InputError(words, "missing_value", "model.missing")
        cells.append(cell)
    return form.framed([cells])[0]
