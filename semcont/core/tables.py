"""The tables that people type or save, of class names, true classes and texts, and settings that read them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import chardet
from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.files import read_file, refusing
from semcont.core.settings import Settings

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 1_000_000, 2000, 10_000_000
MAX_HEADER_ROWS = 20
WHOLE_LINES = "\x1f"  # a separator that no text holds
# What editors and spreadsheets save. Among all the encodings there are, a few short words fit too many.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp932", "cp949", "gb18030", "big5"),
)
_SURE = 0.3  # of chardet's confidence. It reaches 0.25 as it takes a little Italian for Serbian
# Excel's hint, the rule under a Markdown header, and a Markdown fence.
NO_ROW = re.compile(r'"?sep=."?|[-+:| ]*---[-+:| ]*|```\w*')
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


def read_text(path: Path, what: str, limit: int, of_names: bool = False) -> str:
    """A file in a code page is read only where that is sure.

    A list `of_names` is too short for that. But names are only shown, so the commonest page is trusted there.
    """
    data = read_file(path, what, limit).rstrip(b"\x1a")  # DOS ends a file so
    guess = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=limit)
    encoding = (guess["encoding"] or "utf-8").lower()
    text = data.decode(encoding, errors="replace")
    if "\0" in text:
        raise InputError(f"'{path.name}' holds no plain text. Save it as CSV, in UTF-8.", "not_text")
    if encoding.startswith(("utf-16", "utf-32")) or _is_utf8(data):
        return text
    lines = data.splitlines()
    is_mixed = "\ufffd" in text or any(_is_utf8(line) for line in lines if not line.isascii())
    looks_western = text == data.decode("cp1252", "replace") and 2 * len(text.encode("ascii", "ignore")) > len(text)
    if not is_mixed and (guess["confidence"] >= _SURE or (of_names and looks_western)):
        return text
    number = next(number for number, line in enumerate(lines, 1) if not _is_utf8(line))
    words = (
        f"Line {number:,} of '{path.name}', {quoted(lines[number - 1].decode(errors='replace'))}, is not UTF-8, and "
        'which letters are meant cannot be told for sure. Save the file as UTF-8: in Excel, choose "CSV UTF-8".'
    )
    raise InputError(words, "not_utf8")


def _is_utf8(data: bytes) -> bool:
    return data.decode(errors="replace").encode() == data


def lines_of(text: str, where: str) -> list[str]:
    """The lines that hold anything, without the empty cells at their ends."""
    lines = re.sub("[\ufeff\u200b]", "", text).splitlines()
    if len(lines) > MAX_ROWS:
        raise InputError(f"{where} has over {MAX_ROWS:,} rows. Keep only those that are needed.", "table_too_large")
    filled = (line for line in lines if line.strip(' \t,;|"\xa0'))
    return [line.rstrip(" \t,;|\xa0") for line in filled if not NO_ROW.fullmatch(line.strip(" \t,;")[:200])]


def separator_of(lines: list[str], where: str) -> str:
    """The one that splits the most lines. A comma comes last, since names and decimals hold it too."""
    sample = [line[:1000] for line in lines[:100]]

    def splits(separator: str) -> int:
        return len([row for row in split_rows(sample, separator, where) if len(row) > 1])

    return max((WHOLE_LINES, "\t", ";", "|", ","), key=splits)


def split_rows(lines: list[str], separator: str, where: str) -> Rows:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    with refusing(f"{where} is no table", "Shorten the cell, or close its quotation mark.", "not_a_table"):
        return [[cell.strip() for cell in row] for row in reader]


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
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removeprefix("'")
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
