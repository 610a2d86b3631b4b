"""Class names from a file: a name per line, a table with or without index and header, or JSON."""

import csv
import io
import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from bs4 import UnicodeDammit

from semcont.errors import InputError
from semcont.files import MB, read_file

MAX_LABEL_BYTES = 8 * MB
_NAME_HEADER = re.compile(
    r"((class|label|category|display|common|species)[ _.-]?)?names?"
    r"|labels?|class(es)?|categor(y|ies)|species|description",
    re.IGNORECASE,
)
_INDEX_HEADER = re.compile(r"((class|label|category)[ _.-]?)?(index|idx|id|number|no\.?|nr\.?|#)", re.IGNORECASE)
_WHOLE = re.compile(r"\d{1,9}([.,]0+)?|\d(\.\d+)?[eE]\+?0?\d")
Rows = list[list[str]]


def read_labels(path: Path, classes: int) -> list[str]:
    """One name per class. Knowing how many there must be settles most doubts about a layout."""
    where = f"'{path.name}'"
    data = read_file(path, "label file", MAX_LABEL_BYTES)
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    text = unicodedata.normalize("NFC", decoded or "").strip("\x1a")
    if not text.strip() or "\0" in text:
        raise InputError(f"{where} holds no plain text. Save the labels as CSV or text, in UTF-8.")
    if path.suffix.lower() == ".json" or re.match(r'\s*(\{|\[\s*["\[{])', text):
        try:
            names = _from_json(json.loads(text), where)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{where} is not valid JSON ({error}). Correct it, or give a name per line.") from None
    else:
        names = _from_text(text, classes, where)
    return check_count(names, classes, where)


def check_count(names: list[str], classes: int, where: str) -> list[str]:
    if len(names) == 1 and classes == 2:  # what a single sigmoid detects
        return [f"not {names[0]}", names[0]]
    if len(names) != classes:
        first = f", the first being '{names[0][:40]}'," if names else ""
        raise InputError(
            f"{where} has {len(names)} labels{first} but the model has {classes} classes. Give one per class."
        )
    return [" ".join(str(name).split()) for name in names]


def _from_json(value: Any, where: str) -> list[str]:
    if isinstance(value, dict):
        inner = {key.lower(): part for key, part in value.items() if isinstance(part, list | dict)}
        for key in ("id2label", "label2id", "labels", "classes", "names", "class_names", "categories"):
            if key in inner:
                return _from_json(inner[key], where)
        if all(_WHOLE.fullmatch(key.strip()) for key in value):
            # Keras lists an identifier before each name.
            return _by_index([(k, v[-1] if isinstance(v, list) and v else v) for k, v in value.items()], where)
        if all(_WHOLE.fullmatch(str(index)) for index in value.values()):
            return _by_index([(str(index), name) for name, index in value.items()], where)
    elif isinstance(value, list):
        if all(isinstance(name, str | int) for name in value):
            return [str(name) for name in value]
        if all(isinstance(record, dict) for record in value):
            keys = list(value[0])
            rows = [keys] + [[str(record.get(key, "")) for key in keys] for record in value]
            if names := _from_table(rows, len(value), where):
                return names
    raise InputError(f'{where} holds no class names. Give a list such as ["cat", "dog"], or an index for each name.')


def _from_text(text: str, classes: int, where: str) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip(' \t,;|"\xa0')]
    lines = [line for line in lines if not re.fullmatch(r'"?sep=."?\s*', line)]
    if len(uncommented := [line for line in lines if not line.lstrip('" ').startswith("#")]) >= classes:
        lines = uncommented
    tables = [split_rows(lines, separator) for separator in "\t;,|" if any(separator in line for line in lines)]
    # "0 cat" and "0: cat"
    numbered = [re.fullmatch(r"\s*(\d{1,9})(?:\s*[:=.)-]\s*|\s+)(\D.*)", line) for line in lines]
    if lines and all(numbered) and _counts([match[1] for match in numbered if match]):
        tables.append([list(match.groups()) for match in numbered if match])
    for rows in tables:
        if (names := _from_table(rows, classes, where)) is not None:
            return names
    for rows in tables:
        if len(rows) == 1 and len(rows[0]) == classes:
            return rows[0]
    # No table: a comma is part of a name, as in "tench, Tinca tinca".
    rows = [
        [", ".join(cell for cell in row if cell)] for row in split_rows([line.strip(" \t;|") for line in lines], ",")
    ]
    return _from_table(rows, classes, where) or [row[0] for row in rows]


def split_rows(lines: list[str], separator: str) -> Rows:
    try:
        reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error:
        return [[line] for line in lines]


def _from_table(rows: Rows, classes: int, where: str) -> list[str] | None:
    """The names, or None if the rows show neither a header nor an index column."""
    width = max(map(len, rows), default=0)
    columns = [[row[index] if index < len(row) else "" for row in rows] for index in range(width)]
    columns = [column for column in columns if any(column)]
    # A header is looked for only among rows that are spare, so a class may be called "label".
    spare = range(min(len(rows) - classes, 10))
    top = next((row for row in reversed(spare) if any(_NAME_HEADER.fullmatch(c[row]) for c in columns)), None)
    start = 0 if top is None else top + 1

    def header(column: list[str]) -> str:
        return "" if top is None else column[top]

    def first_number(column: list[str]) -> int | None:
        """Where an unbroken run of whole numbers to the column's end begins, below any title."""
        count = next(
            (i for i, cell in enumerate(reversed(column[start:])) if not _WHOLE.fullmatch(cell)), len(rows) - start
        )
        return len(rows) - count if count >= max(1, min(classes, len(rows) - start - 1)) else None

    numeric = [column for column in columns if first_number(column) is not None] if len(columns) > 1 else []
    # An index column is named so, or holds each number once; an unnamed first one may only be pandas' row count.
    numeric.sort(
        key=lambda c: (not _INDEX_HEADER.fullmatch(header(c)), not _counts(c[first_number(c) :]), not header(c))
    )
    index = numeric[0] if numeric else None
    if (
        index
        and header(index)
        and not (_INDEX_HEADER.fullmatch(header(index)) or _counts(index[first_number(index) :]))
    ):
        index = None  # some other number, such as a count of photos
    others = [column for column in columns if column is not index]
    words = [column for column in others if not any(column is number for number in numeric)] or others
    titled = sorted(
        (c for c in words if _NAME_HEADER.fullmatch(header(c))), key=lambda c: "name" not in header(c).lower()
    )
    if index is None:
        if (
            not numeric
            and any(sum(bool(_WHOLE.fullmatch(cell)) for cell in c) > len(rows) / 2 for c in columns)
            and len(columns) > 1
        ):
            raise InputError(f"{where} has a row without a whole number in its index column. Correct or remove it.")
        return titled[0][start:] if titled else None
    start = first_number(index) or 0
    names = [", ".join(filter(None, cells)) for cells in zip(*(titled[:1] or words), strict=True)]
    return _by_index(list(zip(index[start:], names[start:], strict=True)), where)


def _number(cell: str) -> int:
    return round(float(cell.replace(",", ".")))


def _counts(cells: list[str]) -> bool:
    numbers = sorted(map(_number, cells))
    return numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _by_index(pairs: list[tuple[str, Any]], where: str) -> list[str]:
    """Names in the order of their indices, which count from 0 or from 1."""
    pairs = sorted(pairs, key=lambda pair: _number(pair[0]))
    first = 1 if pairs and _number(pairs[0][0]) == 1 else 0
    for expected, (index, name) in enumerate(pairs, first):
        if _number(index) != expected:
            problem = f"lacks the index {expected}" if _number(index) > expected else f"has the index {index} twice"
            raise InputError(f"{where} {problem}. Number the classes without gaps or repeats.")
        if not isinstance(name, str | int) or name == "":
            raise InputError(f"{where} has no name for the index {index}. Add one.")
    return [str(name) for _, name in pairs]
