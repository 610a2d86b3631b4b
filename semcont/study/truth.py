"""The true class of each series' last frame, from a table, and the confusion case that follows from it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bs4 import UnicodeDammit

from semcont.classifiers.labels import split_rows
from semcont.errors import InputError
from semcont.files import MB, read_file
from semcont.study.plan import Member, some

MAX_TRUTH_BYTES = 32 * MB
CASES = ("true positive", "false positive", "false negative", "true negative")
_TRUTH_HEADER = re.compile(r"truth|true|actual|\bgt\b")
_CLASS_HEADER = re.compile(r"class|label|category|target")
_YES_NO = {"no": 0, "false": 0, "yes": 1, "true": 1}
Rows = list[list[str]]


def confusion_case(truth: int, predicted: int, positive: int) -> str:
    called = "positive" if predicted == positive else "negative"
    return f"{'true' if (truth == positive) == (predicted == positive) else 'false'} {called}"


def read_truth(
    path: Path, members: Sequence[Member], labels: Sequence[str] | None, classes: int
) -> tuple[dict[str, int], list[str]]:
    """Classes by series name, and notes. Knowing the series and the classes settles which column is which."""
    where = f"'{path.name}'"
    data = read_file(path, "truth file", MAX_TRUTH_BYTES)
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{where} holds no plain text. Save it as CSV, in UTF-8.")
    names, lines = _Names(members), text.strip("\x1a").splitlines()
    tables = [split_rows(lines, separator) for separator in ",;\t| " if separator in text]
    rows, column = max(
        ((rows, column) for rows in tables for column in range(min(50, max(map(len, rows))))),
        key=lambda found: names.fit(*found),
        default=([], 0),
    )
    named = [(row, found) for row in rows if (found := names.find(_cell(row, column)))]
    if not named:
        raise InputError(
            f"{where} names none of the series. Give a row for each, with its name and class, "
            f"such as: {members[0].name},{labels[0] if labels else 0}"
        )
    above = rows[: rows.index(named[0][0])]
    header = next((row for row in reversed(above) if _cell(row, column)), [])
    values = _classes([row for row, _ in named], column, header, _Classes(labels, classes), where)

    truth: dict[str, int] = {}
    for (row, found), value in zip(named, values, strict=True):
        if len(references := sorted({member.reference for member in found})) > 1:
            raise InputError(f"'{row[column]}' in {where} fits {some(references)}. Give each its whole name.")
        for member in found:
            if value is not None and truth.setdefault(member.name, value) != value:
                raise InputError(f"{where} gives '{member.name}' two different classes. Keep one.")
    missing = [member.name for member in members if member.name not in truth]
    return truth, [f"{where} gives no class for {some(missing)}, so the split by case leaves them out."] * bool(missing)


def _cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _plain(text: str) -> str:
    """Without what a spreadsheet or a typist changes: case, spaces, a leading quote, zeros around a number."""
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removeprefix("'").replace("\\", "/")
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", text)


class _Names:
    """Finds series by their own name or their image's, with or without folder and extension."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._exact: dict[str, list[Member]] = defaultdict(list)
        self._whole: dict[str, list[Member]] = defaultdict(list)
        self._short: dict[str, list[Member]] = defaultdict(list)
        for member in members:
            for name in {member.name, member.reference}:
                self._exact[name].append(member)
                self._whole[_plain(name)].append(member)
            forms = (member.reference, member.reference.rpartition("/")[2])
            for name in {_plain(form) for whole in forms for form in (whole, re.sub(r"\.\w+$", "", whole))}:
                self._short[name].append(member)

    def find(self, cell: str) -> list[Member]:
        parts = _plain(cell).rstrip("/").split("/")
        # A longer path may end in the name. Its file name alone will not do: that may be another folder's.
        longer = (self._whole.get("/".join(parts[start:])) for start in range(len(parts)))
        return self._exact.get(cell) or next(filter(None, longer), None) or self._short.get("/".join(parts), [])

    def fit(self, rows: Rows, column: int) -> tuple[int, int, bool]:
        """How well a column serves as the names. Among numbered files, a row counter would fit as well."""
        cells = [_cell(row, column) for row in rows]
        found = {member.name for cell in cells for member in self.find(cell)}
        return len(found), sum(cell in self._exact for cell in cells), bool(cells[0])


class _Classes:
    def __init__(self, labels: Sequence[str] | None, count: int) -> None:
        self.choices = f"an index from 0 to {count - 1}" + (f", or a label such as {labels[0]}" if labels else "")
        self._known: dict[str, set[int]] = {str(index): {index} for index in range(count)}
        if count == 2:
            self._known |= {word: {index} for word, index in _YES_NO.items()}
        by_label: dict[str, set[int]] = defaultdict(set)
        for index, label in enumerate(labels or ()):
            by_label[_plain(label).replace("_", " ")].add(index)
        self._known |= by_label

    def find(self, cell: str) -> int | None:
        found = self._known.get(_plain(cell).replace("_", " "), ())
        return next(iter(found)) if len(found) == 1 else None


def _classes(rows: Rows, names: int, header: list[str], classes: _Classes, where: str) -> list[int | None]:
    """Each row's class, from the one column that holds classes. An empty cell means unknown."""
    columns = [c for c in range(max(map(len, rows))) if c != names and any(_cell(row, c) for row in rows)]
    read = {c: [classes.find(_cell(row, c)) for row in rows] for c in columns}
    for title in (_TRUTH_HEADER, _CLASS_HEADER, re.compile(".")):
        if titled := [c for c in columns if title.search(_cell(header, c).lower())]:
            columns = titled
            break
    if not columns:
        raise InputError(f"{where} has names but no classes. Add a column with {classes.choices}.")
    wrong = {
        c: [row for row, value in zip(rows, read[c], strict=True) if value is None and _cell(row, c)] for c in columns
    }
    best = min(columns, key=lambda c: read[c].count(None))
    if wrong[best]:
        row = wrong[best][0]
        raise InputError(
            f"{where} gives '{row[names]}' the class '{row[best][:40]}', which is not one class of the model. "
            f"Give {classes.choices}."
        )
    if any(not wrong[c] and read[c] != read[best] for c in columns):
        raise InputError(f"{where} has several columns that could hold the class. Head the right one 'truth'.")
    return read[best]
