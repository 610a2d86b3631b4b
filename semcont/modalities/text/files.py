"""A file of texts as rows of cells. It tells a table from plain sentences, whose commas separate nothing."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from semcont.core import table_files
from semcont.core.errors import InputError
from semcont.core.files import MB, refusing
from semcont.core.table_files import WHOLE_LINES, WORKBOOKS
from semcont.core.tables import MAX_HEADER_ROWS, Rows, quoted
from semcont.modalities.text import titles
from semcont.modalities.text.settings import WHOLE_LINE, TextSettings

_TABLES = (".csv", ".tsv")
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".odt", ".pages", ".pdf", ".json", ".jsonl")
SUFFIXES = (".txt", ".rtf", *_TABLES, *WORKBOOKS, *_UNREAD)
_MAX_BYTES = 16 * MB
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
        return Sheet(table_files.read_rows(path, "text file", _MAX_BYTES, settings.sheet, "text.sheet"))
    if settings.sheet:
        raise InputError(
            f"{where} is no Excel file, so it has no sheets. Leave out text.sheet.", "no_sheet", "text.sheet"
        )
    if suffix in _UNREAD:
        raise _unread(where)
    text = table_files.read_text(path, "text file", _MAX_BYTES).replace("\ufeff", "")
    if text.lstrip().startswith("{\\rtf"):
        with refusing(f"{where} cannot be read as RTF", "Save it as plain text, in UTF-8.", "not_text"):
            # Characters beyond the first 65,536, such as emoji, come as two halves.
            text = rtf_to_text(text).encode("utf-16", "surrogatepass").decode("utf-16")
    elif _MARKUP.match(text):
        raise _unread(where)
    lines, is_table = table_files.lines_of(text, where), suffix in _TABLES
    if settings.column == WHOLE_LINE:
        return Sheet(_one_column(lines, is_table), is_plain=True)
    separator = table_files.separator_of(lines)
    if _is_sure_table(lines, separator, settings.column):
        return Sheet(table_files.split_rows(lines, separator, where))
    # Where the user names a column, or calls the file a table, even rows are enough to ask.
    may_be_table = settings.column or is_table or not table_files.is_punctuation(separator, lines)
    if may_be_table and _is_even(table_files.first_rows(lines, separator)):
        return Sheet(table_files.split_rows(lines, separator, where), is_plain=True, may_be_sentences=True)
    return Sheet(_one_column(lines, is_table), is_plain=not is_table)


def sheets_in(path: Path) -> dict[str, Rows]:
    return table_files.sheets_in(path, "text file", _MAX_BYTES)


def has_title(path: Path, settings: TextSettings) -> bool:
    """Whether `settings.column` stands where a header may."""
    top = read(path, settings).rows[:MAX_HEADER_ROWS]
    return any(titles.is_named(cell, settings.column) for row in top for cell in row)


def _unread(where: str) -> InputError:
    words = f"{where} is of a kind that cannot be read. Save it as .xlsx, as CSV, or as .txt with a text on each line."
    return InputError(words, "not_text")


def _one_column(lines: list[str], is_table: bool) -> Rows:
    """A spreadsheet puts quotation marks around some cells. Those that a writer typed belong to the sentence."""
    lines = [line for line in lines if line.strip().strip(" \t,;|")]
    typed = [[line.strip()] for line in lines]
    try:
        cells = table_files.parse(lines, WHOLE_LINES)
    except csv.Error:
        return typed
    as_typed = {row[0] for row in typed}
    unquoted = [row[0] for row in cells if row[0] not in as_typed]
    only_where_needed = all(re.search('[,;"\n]', cell) for cell in unquoted) and not any(
        row[0] in as_typed and '"' in row[0] for row in cells
    )
    has_title = any(titles.is_of_texts(row[0]) for row in cells[:MAX_HEADER_ROWS])
    return cells if is_table or has_title or only_where_needed else typed


def _is_sure_table(lines: list[str], separator: str, column: str | None) -> bool:
    """Whether the separator parts cells beyond doubt, and is not the punctuation of sentences."""
    rows = table_files.first_rows(lines, separator)
    is_beside_quotes = any(f'"{separator}' in line or f'{separator}"' in line for line in lines[:1000])
    is_no_prose = separator in "\t|" or (is_beside_quotes and not table_files.is_punctuation(separator, lines))
    return _has_header(rows, column) or (_is_even(rows) and (is_no_prose or _has_column_of_codes(rows)))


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


def _has_column_of_codes(rows: Rows) -> bool:
    """As in the typed lines "1, It was good" and "It was good, positive"."""
    rows = [row for row in rows if row[1:]]
    if all(row[0][-1:].isdigit() and " " in row[0] and row[1][:1].isdigit() for row in rows):  # "We paid 1,000"
        return False
    first, last = ([row[place] for row in rows] for place in (0, -1))
    is_count = all(map(str.isdigit, first)) and len(set(first)) == len(first) > 1
    return is_count or all(map(titles.is_label, last))
