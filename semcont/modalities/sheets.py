"""The one reader of tables of numbers, for signals and for tables. pandas reads the cells.

It cannot find a header below a title, or tell a decimal comma, so `headers` first looks at the top of the file.
"""

import csv
import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field

from semcont.core import table_files
from semcont.core.errors import InputError
from semcont.core.files import MB, check_file, refusing
from semcont.core.settings import Settings
from semcont.core.table_files import WHOLE_LINES, WORKBOOKS
from semcont.core.tables import MAX_HEADER_ROWS, Rows, quoted
from semcont.modalities.cells import MISSING, is_number
from semcont.modalities.headers import decimal_of, header_of

if TYPE_CHECKING:
    from pandas import DataFrame

SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOKS)
MAX_BYTES, MAX_ROWS, MAX_COLUMNS = 512 * MB, 5_000_000, 100_001
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".sav", ".mat", ".json", ".pkl")
_SUMMARY = re.compile(r"((grand )?totaa?ls?|sum(me|a)?|gesamt|mean|average|median):?|```", re.IGNORECASE)
_TOP_LINES, _TOP_LETTERS = 400, 4 * MB
_WIDE = 20_000  # letters in a line, beyond which `separator_of` does not look
Text = Annotated[str | None, Field(coerce_numbers_to_str=True, max_length=100_000)]


class SheetSettings(Settings):
    row: int | None = Field(None, ge=0, description="Which row to explain. They count from 0, after the header.")
    sheet: Text = Field(None, description="Of an Excel file that has several: its name, or its number from 1.")
    header_rows: int | None = Field(
        None, ge=0, le=MAX_HEADER_ROWS, description="How many rows lie above the data. The last of them has the titles."
    )
    decimal: Literal["auto", "point", "comma"] = Field("auto", description="The mark before a number's decimals.")


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    cells: "DataFrame"  # with a text as each column's title, and each row's number as its index
    digest: str
    source: str | None = None
    has_header: bool = True
    decimal: str = "."

    @classmethod
    def of(cls, given: "DataFrame", source: str | None = None) -> Self:
        from pandas.util import hash_pandas_object

        has_header = list(given.columns) != list(range(given.shape[1]))
        cells = given.reset_index(drop=True).set_axis(
            _titled(list(map(str, given.columns)) * has_header, given), axis=1
        )
        with refusing("The DataFrame cannot be read", "Keep only numbers and texts in it.", "not_a_table"):
            content = hash_pandas_object(cells, index=False).to_numpy().tobytes() + str(list(cells)).encode()
        return cls(cells, hashlib.sha256(content).hexdigest(), source, has_header)

    @property
    def name(self) -> str:
        return quoted(Path(self.source).name) if self.source else "the table"

    def only(self, numbers: Sequence[int]) -> Self:
        return replace(self, cells=self.cells.loc[self.cells.index.intersection(numbers)])


def _titled(header: Sequence[str], cells: "DataFrame") -> list[str]:
    """A title for each column, and no two alike."""
    titles: dict[str, None] = {}
    for place in range(cells.shape[1]):
        own = (header[place].strip() if place < len(header) else "") or f"column {place + 1}"
        titles[next(one for n in count(1) if (one := own if n == 1 else f"{own} ({n})") not in titles)] = None
    return list(titles)


def read(path: Path, settings: SheetSettings) -> Sheet:
    if path.suffix.lower() in _UNREAD:
        raise InputError(f"{quoted(path.name)} is of a kind that is not read. Save it as CSV or .xlsx.", "not_a_table")
    check_file(path, "table", MAX_BYTES)
    stat = path.stat()
    how = settings.prefix(), settings.sheet, settings.header_rows, settings.decimal
    return _read(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns), *how)


@lru_cache(maxsize=2)  # a form reads its file again whenever a field changes
def _read(path: Path, stamp: Any, group: str, sheet: str | None, header_rows: int | None, decimal: str) -> Sheet:
    where = quoted(path.name)
    if table_files.is_workbook(path):
        rows = table_files.read_rows(path, "table", MAX_BYTES, sheet, f"{group}.sheet")
        csv.writer(buffer := io.StringIO(), delimiter=";", lineterminator="\n").writerows(rows)
        text, separator = buffer.getvalue(), ";"
    else:
        text, separator = table_files.read_text(path, "table", MAX_BYTES, of_names=True).lstrip("\ufeff"), ""
    text = text if "\n" in text[:_TOP_LETTERS] else text.replace("\r", "\n")
    if text.count("\n") > MAX_ROWS + _TOP_LINES:
        raise InputError(f"{where} has over {MAX_ROWS:,} rows. Keep only those that are needed.", "table_too_large")

    lines = text[:_TOP_LETTERS].split("\n", _TOP_LINES)
    lines = lines if len(text) <= _TOP_LETTERS and len(lines) <= _TOP_LINES else lines[:-1] or lines
    separator = separator or _separator(lines, where)
    starts, rows = _top(lines, separator, where)
    header, above = header_of(rows, header_rows) if rows else ([], 0)
    if not (data := rows[above:]):
        raise InputError(f"{where} has no rows of data. Give a file that does.", "empty_file")
    if (width := max(map(len, [header, *data]))) > MAX_COLUMNS:
        raise InputError(f"{where} has over {MAX_COLUMNS:,} columns. Keep those needed.", "table_too_large")
    if header and {len(row) for row in data} == {len(header) + 1} and data[0][-1]:  # R gives the rows' names no title
        header = ["", *header]
    mark = {"point": ".", "comma": ","}.get(decimal) or decimal_of(data, separator, where, f"{group}.decimal")

    body = text[starts[above] :].encode()
    with refusing(f"{where} is no table", "Give every row the same number of cells.", "not_a_table"):
        cells = _cells(body, separator, mark, width)
    has_use = cells.notna().any().to_numpy() | [place < len(header) and bool(header[place]) for place in range(width)]
    cells = cells.set_axis(_titled(header, cells), axis=1).loc[:, has_use]
    digest = hashlib.sha256(body + repr((header, mark)).encode()).hexdigest()
    return Sheet(_without_footer(cells), digest, str(path), bool(header), mark)


def _separator(lines: list[str], where: str) -> str:
    kept = [line for line in table_files.lines_of("\n".join(lines), where) if line.strip()] or [""]
    if len(last := max(kept, key=len)) > _WIDE:
        return next(one for one in ("\t", ";", ",", " ", "") if one in last) or ","
    later = kept[len(kept) // 2 :]
    words = [line.split() for line in later]
    if all(len(cells) == len(words[0]) > 1 and all(map(is_number, cells[:20])) for cells in words):
        return "\t" if "\t" in later[0] else " "
    # One column with decimal commas, if some numbers have none or the title has none.
    if all(map(is_number, map(str.strip, later))) and len({line.count(",") for line in kept}) > 1:
        return WHOLE_LINES
    return table_files.separator_of(later if len(later) > MAX_HEADER_ROWS else kept)


def _top(lines: list[str], separator: str, where: str) -> tuple[list[int], Rows]:
    """The rows that hold anything, and the letter at which each begins."""
    starts, rows, done, ends = list[int](), Rows(), 0, [0]
    for line in lines:
        ends.append(ends[-1] + len(line) + 1)
    bare = (" ".join(line.split()) if separator == " " else line for line in lines)
    reader = csv.reader((f"{line.rstrip(chr(13))}\n" for line in bare), delimiter=separator, skipinitialspace=True)
    with refusing(f"{where} is no table", "Close each quotation mark.", "not_a_table"):
        for row in reader:
            is_hint = not rows and lines[done].lstrip('"').startswith("sep=")
            if any(cells := [cell.strip() for cell in row]) and not is_hint:
                starts.append(ends[done])
                rows.append(cells)
            done = reader.line_num
    return starts, rows


def _cells(body: bytes, separator: str, decimal: str, width: int) -> "DataFrame":
    import pandas as pd

    def parsed(content: bytes) -> "DataFrame":
        return pd.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if separator == " " else separator,
            decimal="." if decimal == separator else decimal,
            names=range(width),
            na_values=MISSING,
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )

    cells = parsed(body)
    if cells.isna().all(axis=1).any():  # an empty row is left out, and one of NA is not
        cells = parsed(re.sub(rb'(?m)^[ \t;,|"]*(\r?\n|\Z)', b"", body))
    if not isinstance(cells.index, pd.RangeIndex):
        raise ValueError("a row has more cells than those above it")
    return cells


def _without_footer(cells: "DataFrame") -> "DataFrame":
    """Such as a row of totals, or "Source: our own count"."""
    while len(cells) > 1 and isinstance(first := cells.iloc[-1, 0], str):
        is_a_remark = cells.shape[1] > 2 and " " in first and cells.iloc[-1, 1:].isna().all()
        is_a_sum = _SUMMARY.fullmatch(first.strip()) and not (cells.iloc[:-1, 0] == first).any()
        if not (is_a_remark or is_a_sum):
            break
        cells = cells.iloc[:-1]
    return cells
