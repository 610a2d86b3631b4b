"""What a file of texts holds, as rows of cells: an Excel sheet, a table with any separator, or plain lines."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from semcont.core import tables
from semcont.core.errors import InputError
from semcont.core.files import MB, read_file, refusing
from semcont.core.tables import MAX_HEADER_ROWS, WHOLE_LINES, Rows, quoted
from semcont.modalities.text import titles
from semcont.modalities.text.settings import WHOLE_LINE, TextSettings

_TABLES, WORKBOOKS = (".csv", ".tsv"), (".xlsx", ".xlsm")
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".odt", ".pages", ".pdf", ".json", ".jsonl")
SUFFIXES = (".txt", ".rtf", *_TABLES, *WORKBOOKS, *_UNREAD)
_MAX_BYTES, _MAX_UNPACKED = 16 * MB, 128 * MB
_SEPARATORS = ("\t", ";", "|", ",")
_SAMPLE = 200  # rows that show what a file is
_MARKUP = re.compile(
    r'\s*(<(\?xml|!doctype|html)|(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*"\s*[,\]]|%PDF)', re.IGNORECASE
)


class Sheet(NamedTuple):
    rows: Rows  # those that hold anything
    is_plain: bool = False  # lines of a text file, which seldom has a header
    may_be_sentences: bool = False  # each cut at a comma


def read(path: Path, settings: TextSettings) -> Sheet:
    where, suffix = quoted(path.name), path.suffix.lower()
    if suffix in WORKBOOKS:
        return Sheet(_chosen_sheet(sheets_in(path), settings.sheet, where))
    if settings.sheet:
        raise InputError(
            f"{where} is no Excel file, so it has no sheets. Leave out text.sheet.", "no_sheet", "text.sheet"
        )
    if suffix in _UNREAD:
        raise _unread(where)
    text = tables.read_text(path, "text file", _MAX_BYTES).replace("\ufeff", "")
    if text.lstrip().startswith("{\\rtf"):
        with refusing(f"{where} cannot be read as RTF", "Save it as plain text, in UTF-8.", "not_text"):
            # Characters beyond the first 65,536, such as emoji, come as two halves.
            text = rtf_to_text(text).encode("utf-16", "surrogatepass").decode("utf-16")
    elif _MARKUP.match(text):
        raise _unread(where)
    lines = [line for line in re.split(r"\r\n|[\n\r]", text) if not tables.NO_ROW.fullmatch(line.strip(" \t,;")[:200])]
    if len(lines) > tables.MAX_ROWS:
        raise _too_large(where)
    is_table, whole = suffix in _TABLES, settings.column == WHOLE_LINE
    separator, is_sure = (None, True) if whole else _separator(lines, is_table, settings.column)
    if separator is None:
        return Sheet(_one_column(lines, is_table), is_plain=whole or not is_table)
    with refusing(f"{where} is no table", "Close each quotation mark, or give it as an Excel file.", "not_a_table"):
        return Sheet(_table(lines, separator), is_plain=not is_sure, may_be_sentences=not is_sure)


def _unread(where: str) -> InputError:
    words = f"{where} is of a kind that cannot be read. Save it as .xlsx, as CSV, or as .txt with a text on each line."
    return InputError(words, "not_text")


def _too_large(where: str) -> InputError:
    return InputError(f"{where} has too many rows or cells. Keep only those that are needed.", "table_too_large")


def _filled(rows: Iterable[Iterable[str]]) -> Rows:
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row)]


def sheets_in(path: Path) -> dict[str, Rows]:
    """Those of an Excel file that can be seen and hold anything. Another file has none."""
    if path.suffix.lower() not in WORKBOOKS:
        return {}
    return _sheets(read_file(path, "text file", _MAX_BYTES), quoted(path.name))


@lru_cache(maxsize=1)  # a form reads its file again whenever a field changes
def _sheets(data: bytes, where: str) -> dict[str, Rows]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    found, cells = {}, 0
    damaged = refusing(f"{where} cannot be read", "Save it again as .xlsx, without a password.", "not_a_table")
    with damaged, warnings.catch_warnings(action="ignore"):  # of styles that it does not know
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNPACKED:
            raise _too_large(where)
        for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            rows: Rows = []
            for row in sheet.values if sheet.sheet_state == "visible" else ():
                if (cells := cells + 1 + len(row)) > tables.MAX_CELLS:
                    raise _too_large(where)
                rows += _filled([["" if cell is None else unescape(str(cell)) for cell in row]])
            if rows:
                found[sheet.title] = rows
    return found


def _chosen_sheet(sheets: dict[str, Rows], wanted: str | None, where: str) -> Rows:
    if not wanted and len(sheets) < 2:
        return next(iter(sheets.values()), [])
    named = {str(number): name for number, name in enumerate(sheets, 1)} | {tables.plain(name): name for name in sheets}
    if name := named.get(tables.plain(wanted or "")):
        return sheets[name]
    problem = f"has no sheet {quoted(wanted)}" if wanted else "has several sheets"
    words = f"{where} {problem}. Set text.sheet to the one with the texts: {', '.join(map(quoted, list(sheets)[:8]))}."
    raise InputError(words, "sheet_ambiguous", "text.sheet")


def _cells(lines: Iterable[str], separator: str, strict: bool = False) -> Iterable[list[str]]:
    """A quoted cell may go on over several lines."""
    return csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=strict)


def _table(lines: list[str], separator: str) -> Rows:
    try:
        return _filled(_cells(lines, separator, strict=True))
    except csv.Error:
        # Its writer did not quote, and a text begins with a quotation mark. That must not swallow the rows below.
        rows = _filled(line.split(separator) for line in lines)
        if len({len(row) for row in rows if row[1:]}) > 1:
            raise
        return rows


def _one_column(lines: list[str], is_table: bool) -> Rows:
    """A spreadsheet puts quotation marks around some cells. Those that a writer typed belong to her sentence."""
    typed = _filled([line] for line in lines if line.strip(" \t,;|"))
    try:
        cells = _filled(_cells((line for line in lines if line.strip(" \t,;|")), WHOLE_LINES, strict=True))
    except csv.Error:
        return typed
    as_typed = {row[0] for row in typed}
    unquoted = [row[0] for row in cells if row[0] not in as_typed]
    only_where_needed = all(re.search('[,;"\n]', cell) for cell in unquoted) and not any(
        row[0] in as_typed and '"' in row[0] for row in cells
    )
    has_title = any(titles.is_of_texts(row[0]) for row in cells[:MAX_HEADER_ROWS])
    return cells if is_table or has_title or only_where_needed else typed


def _separator(lines: list[str], is_table: bool, column: str | None) -> tuple[str | None, bool]:
    """None for sentences, whatever commas they hold. With whether it is sure to part cells."""
    sample = [line[:20_000] for line in lines[: 5 * _SAMPLE] if line.strip()]
    split = {}
    for separator in _SEPARATORS:
        try:
            split[separator] = _filled(_cells(sample, separator))[:_SAMPLE]
        except csv.Error:  # a quotation that never ends
            split[separator] = _filled(line.split(separator) for line in sample[:_SAMPLE])
    headed = [separator for separator, rows in split.items() if _has_header(rows, column)]
    even = [separator for separator, rows in split.items() if _is_even(rows)]
    parting = [one for one in even if _parts_cells(sample, one)]
    quoting = [one for one in parting if one in "\t|" or any(f'"{one}' in line or f'{one}"' in line for line in sample)]
    if sure := headed or [one for one in even if one in quoting or _has_column_of_codes(split[one])]:
        return sure[0], True
    # Where she names a column, or calls the file a table, even rows are enough to ask.
    return next(iter(parting or (even if column or is_table else [])), None), False


def _has_header(rows: Rows, column: str | None) -> bool:
    for place, row in enumerate(rows[:MAX_HEADER_ROWS]):
        below = rows[place + 1 :]
        is_followed = 2 * len([one for one in below if len(one) >= len(row)]) >= len(below) and (below or not place)
        if row[1:] and is_followed and titles.is_header(row, column):
            return True
    return False


def _is_even(rows: Rows) -> bool:
    """Whether nearly all rows below the titles have one number of cells, and more than one."""
    first = next((place for place, row in enumerate(rows[:MAX_HEADER_ROWS]) if row[1:]), len(rows))
    if first >= len(rows[first:]):
        return False
    ((width, count),) = Counter(map(len, rows[first:])).most_common(1)
    return width > 1 and count >= 0.75 * len(rows[first:])


def _parts_cells(lines: list[str], separator: str) -> bool:
    """In prose a space follows a comma or a semicolon, unless that stands within a number."""
    if separator in "\t|":
        return True
    within_number = r"(?<=\d),(?=\d+([^\d,]|$))|(?<=\d),(?=\d{3}\b)" if separator == "," else "$^"
    rows = re.sub(r'"[^"]*"', "_", "\n".join(lines)).split("\n")
    parted = [re.sub(within_number, "", row) for row in rows if separator in row]
    return len([row for row in parted if re.search(rf"{separator}\S", row)]) >= 0.75 * len(parted)


def _has_column_of_codes(rows: Rows) -> bool:
    """As in the typed lines "1, It was good" and "It was good, positive"."""
    rows = [row for row in rows if row[1:]]
    if all(row[0][-1:].isdigit() and " " in row[0] and row[1][:1].isdigit() for row in rows):  # "We paid 1,000"
        return False
    first, last = ([row[place] for row in rows] for place in (0, -1))
    is_count = all(map(str.isdigit, first)) and len(set(first)) == len(first) > 1
    return is_count or all(map(titles.is_label, last))
