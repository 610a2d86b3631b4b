"""A table's columns, the settings that choose among them, and comparing cells. `table_files` reads the rows."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.settings import Settings

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 1_000_000, 2000, 10_000_000
MAX_HEADER_ROWS = 20
_Text = Annotated[str | None, Field(coerce_numbers_to_str=True, max_length=200)]
Rows = list[list[str]]


class LabelSettings(Settings):
    name = "labels"
    column: _Text = Field(
        None, title="Column of names", description="Its title, its number from 1, or 'all' for the whole line."
    )
    order: _Text = Field(
        None, title="Order of classes", description="The title or number of the column to sort by, or 'rows'."
    )
    header_rows: int | None = Field(
        None, ge=0, le=MAX_HEADER_ROWS, description="How many rows above the first class to leave out."
    )


class TruthSettings(Settings):
    name = "truth"
    column: _Text = Field(None, title="Column of true classes", description="Its title, or its number from 1.")
    values: Literal["auto", "names", "indices"] = Field(
        "auto", title="Numbers are", description="Whether a number is the name of a class or its index from 0."
    )
    yes: _Text = Field(None, title="Yes means", description="In a column of yes and no, or 1 and 0, the class of yes.")


@dataclass(frozen=True)
class Column:
    number: int  # from 1
    title: str  # empty without a header
    cells: list[str]

    @property
    def key(self) -> str:
        """How a setting names this column."""
        return self.title if re.fullmatch(r"[^\W\d]\w{0,39}", self.title) else str(self.number)

    def __str__(self) -> str:
        return f"column {quoted(self.title) if self.title else self.number}"


def cell_of(row: list[str], place: int) -> str:
    return row[place] if place < len(row) else ""


def columns_of(rows: Rows, header: list[str], where: str) -> list[Column]:
    """The columns that have a title or hold anything."""
    width = max(map(len, [header, *rows]))
    if len(rows) * width > MAX_CELLS or width > MAX_COLUMNS:
        raise InputError(
            f"{where} has {len(rows):,} rows of up to {width:,} cells, which is too many. Keep the columns needed.",
            "table_too_large",
        )
    columns = (Column(at + 1, cell_of(header, at), [cell_of(row, at) for row in rows]) for at in range(width))
    return [column for column in columns if column.title or any(column.cells)]


def find_column(columns: list[Column], wanted: str, setting: str, where: str) -> Column:
    titled = [column for column in columns if column.title and plain(column.title) == plain(wanted)]
    found = titled or [column for column in columns if str(column.number) == wanted.strip()]
    if len(found) != 1:
        raise InputError(
            f"{where} has {'more than one' if found else 'no'} column {quoted(wanted)} to use. "
            f"Set {setting} to a title or a number, such as: {', '.join(column.key for column in columns[:8])}.",
            "no_such_column",
            setting,
        )
    return found[0]


def plain(text: str) -> str:
    """Without what a spreadsheet or a typist changes: case, spaces, a leading quote, zeros around a number."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("\u200b", "").casefold().split()).removeprefix("'")
    if number := re.fullmatch(r"(-?)([0-9]+)([.,]0+)?", text):
        return number[1] + (number[2].lstrip("0") or "0")
    return text


def words_of(text: str) -> str:
    """For comparing names and titles, in which an underscore stands for a space."""
    return plain(text.replace("_", " "))


def quoted(text: str) -> str:
    """A piece of the user's file, short enough for a message."""
    return f"'{text}'" if len(text) <= 40 else f"'{text[:40]}...'"


def first_few(texts: Iterable[str]) -> str:
    texts = list(texts)
    return ", ".join(map(quoted, texts[:3])) + (", ..." if len(texts) > 3 else "")
