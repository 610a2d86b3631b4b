"""The one reader of tables: an Excel sheet, or text with any separator, as rows of text cells.

People's files have titles above the header and rows of unequal length, which pandas' readers refuse or misread. So
`csv` and openpyxl read the cells, and the caller, who knows what the table should hold, finds its header.
"""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import chardet

from semcont.core.errors import InputError
from semcont.core.files import MB, read_file, refusing
from semcont.core.tables import MAX_CELLS, MAX_ROWS, Rows, plain, quoted

WORKBOOKS = (".xlsx", ".xlsm")
WHOLE_LINES = "\x1f"  # a separator that no text holds
_MAX_UNPACKED = 128 * MB
# What editors and spreadsheets save. Among all the encodings there are, a few short words fit too many.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp932", "cp949", "gb18030", "big5"),
)
_SURE = 0.3  # of chardet's confidence. It reaches 0.25 as it takes a little Italian for Serbian
# Excel's hint, the rule under a Markdown header, and a Markdown fence.
_NO_ROW = re.compile(r'"?sep=.?"?|[-+:| ]*---[-+:| ]*|```\w*')


def read_rows(path: Path, what: str, limit: int, sheet: str | None = None, setting: str | None = None) -> Rows:
    """The rows that hold anything. `what` names the file in messages, and `setting` is the one that gave `sheet`."""
    where = quoted(path.name)
    if not is_workbook(path):
        lines = lines_of(read_text(path, what, limit, of_names=True), where)
        return split_rows(lines, separator_of(lines), where)
    sheets = sheets_in(path, what, limit)
    if not sheet and len(sheets) < 2:
        return next(iter(sheets.values()), [])
    named = {str(number): name for number, name in enumerate(sheets, 1)} | {plain(name): name for name in sheets}
    if name := named.get(plain(sheet or "")):
        return sheets[name]
    problem = f"has no sheet {quoted(sheet)}" if sheet else "has several sheets"
    remedy = f"Set {setting} to one of" if setting else "Keep only one of"
    words = f"{where} {problem}. {remedy}: {', '.join(map(quoted, list(sheets)[:8]))}."
    raise InputError(words, "sheet_ambiguous", *filter(None, [setting]))


def read_text(path: Path, what: str, limit: int, of_names: bool = False) -> str:
    """Refuses a file in a code page if chardet's guess is weak, since a wrong one changes letters silently.

    A list `of_names` is too short for a strong guess. Names are only shown, so Western letters are trusted there.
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
    """Empty lines stay, since they may be inside a quoted cell."""
    lines = re.split(r"\r\n|[\n\r]", text.replace("\ufeff", ""))
    if len(lines) > MAX_ROWS:
        raise _too_large(where)
    return [line for line in lines if not _NO_ROW.fullmatch(line.strip(" \t,;")[:200])]


def separator_of(lines: list[str]) -> str:
    """The one that gives the most rows of one width.

    `csv.Sniffer` and CleverCSV are misled by titles, and by the commas and apostrophes in sentences.
    """

    def fit(separator: str) -> tuple[int, bool]:
        widths = Counter(len(row) for row in first_rows(lines, separator) if row[1:])
        return max(widths.values(), default=0), not is_punctuation(separator, lines)

    # The first wins a tie. A comma comes last, since names and decimals hold it too.
    return max((WHOLE_LINES, "\t", ";", "|", ","), key=fit)


def is_punctuation(separator: str, lines: list[str]) -> bool:
    """Whether a comma or semicolon is used as in prose: before a space, or within a number."""
    if separator not in ",;":
        return False
    text = re.sub(r'"[^"]*"', "_", "\n".join(_sample(lines)))
    within_number = r"(?<=\d),(?=\d+([^\d,]|$))|(?<=\d),(?=\d{3}\b)" if separator == "," else "$^"
    having = [re.sub(within_number, "", line) for line in text.split("\n") if separator in line]
    return len([line for line in having if re.search(rf"{separator}\S", line)]) < 0.75 * len(having)


def _sample(lines: list[str]) -> list[str]:
    return [line[:20_000] for line in lines[:1000] if line.strip()]


def first_rows(lines: list[str], separator: str) -> Rows:
    """Enough to show what a file is. A quotation that never ends is no error yet."""
    try:
        return parse(_sample(lines), separator, strict=False)[:200]
    except csv.Error:
        return _filled(line.split(separator) for line in _sample(lines)[:200])


def parse(lines: Iterable[str], separator: str, strict: bool = True) -> Rows:
    """As standard CSV, in which a quoted cell may span lines. Raises `csv.Error`."""
    ended = (f"{line}\n" for line in lines)
    return _filled(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict))


def split_rows(lines: list[str], separator: str, where: str) -> Rows:
    with refusing(f"{where} is no table", "Close each quotation mark, or give it as an Excel file.", "not_a_table"):
        try:
            return parse(lines, separator)
        except csv.Error:
            # It was typed, and a cell begins with a quotation mark. That must not swallow the rows below.
            rows = _filled(line.split(separator) for line in lines)
            if len({len(row) for row in rows if row[1:]}) > 1:
                raise
            return [[re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in row] for row in rows]


def _filled(rows: Iterable[Iterable[str]]) -> Rows:
    stripped = ([cell.strip() for cell in row] for row in rows)
    return [row for row in stripped if any(row)]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in WORKBOOKS


def sheets_in(path: Path, what: str, limit: int) -> dict[str, Rows]:
    """The visible sheets that hold anything. A file that is not Excel's has none."""
    return _sheets(read_file(path, what, limit), quoted(path.name)) if is_workbook(path) else {}


@lru_cache(maxsize=1)  # a form reads its file again whenever a field changes
def _sheets(data: bytes, where: str) -> dict[str, Rows]:
    """Row by row. pandas and calamine allocate the whole grid, which one far cell makes larger than any memory."""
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
                if (cells := cells + 1 + len(row)) > MAX_CELLS:
                    raise _too_large(where)
                rows += _filled([["" if cell is None else unescape(str(cell)) for cell in row]])
            if rows:
                found[sheet.title] = rows
    return found


def _too_large(where: str) -> InputError:
    return InputError(f"{where} has too many rows or cells. Keep only those that are needed.", "table_too_large")
