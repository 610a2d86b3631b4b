"""Class names from a table: which column holds them, and which gives their order."""

import re
from itertools import pairwise

from semcont.core import tables
from semcont.core.errors import InputError
from semcont.core.tables import Column, LabelSettings, Rows, quoted

WORDNET_ID = re.compile(r"n\d{8}")
_NAME_TITLE = re.compile(
    r"((class|label|category|display|common|species)[ .-]?)?names?|labels?|class(es)?|categor(y|ies)|species"
    r"|description|klassen?|classe|clase|kategorie|nom|nombre|etiqueta|класс|название|类别|名称|クラス|ラベル"
)
_INDEX_TITLE = re.compile(r"((class|label|category)[ .-]?)?(index|idx|id|number|no\.?|nr\.?|#)")
_WHOLE = re.compile(r"\d{1,9}([.,]0+)?|\d(\.\d{1,20})?[eE]\+?0?\d")
NUMBER = re.compile(r"[-+]?[\d.,][\d., ]{0,30}([eE][-+]?\d+)? ?%?")


def whole(cell: str) -> int | None:
    """The whole number in a cell, also as a spreadsheet writes it: 2.0 or 2.00E+00."""
    if not _WHOLE.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    return int(number) if number.is_integer() else None


def is_name_title(text: str) -> bool:
    return bool(_NAME_TITLE.fullmatch(tables.words_of(text[:100]).rstrip(":")))


def is_title(text: str) -> bool:
    """Of names or of indices."""
    return is_name_title(text) or bool(_INDEX_TITLE.fullmatch(tables.words_of(text[:100])))


def names_in_table(rows: Rows, header: list[str], where: str, settings: LabelSettings) -> list[str]:
    columns = [c for c in tables.columns_of(rows, header, where) if any(c.cells) or is_name_title(c.title)]
    chosen = _name_columns(columns, where, settings)
    names = []
    for place in range(len(rows)):
        names.append(", ".join(column.cells[place] for column in chosen if column.cells[place]))
    names = _without_identifiers(names)
    index = _index_column(columns, chosen, where, settings)
    if "" in names:
        place = names.index("")
        number = index.cells[place] if index else ""
        row = f"the index {number}" if NUMBER.fullmatch(number) else f"row {place + 1}"
        raise InputError(f"{where} has no name for {row}. Add one.", "label_missing")
    if index is None:
        return names
    numbers = _indices(index, where, bool(settings.order))
    return [name for _, name in sorted(zip(numbers, names, strict=True))]


def _without_identifiers(names: list[str]) -> list[str]:
    found = [re.fullmatch(rf"{WORDNET_ID.pattern}[,:]?\s+(\S.*)", name) for name in names]
    return [match[1] for match in found if match] if all(found) else names


def _name_columns(columns: list[Column], where: str, settings: LabelSettings) -> list[Column]:
    """Untitled columns of words are all kept, since a comma may be part of a name: "tench, Tinca tinca"."""
    if settings.column == "all" or len(columns) < 2:
        return columns
    if settings.column:
        return [tables.find_column(columns, settings.column, "labels.column", where)]
    words = [column for column in columns if not is_numeric(column)]
    titled = [column for column in words or columns if is_name_title(column.title)]
    if titled and any(column.title for column in columns if column is not titled[0]):
        return [max(titled, key=lambda column: "name" in column.title.lower())]
    if words or titled:
        return words or titled
    # The names are numbers too, so they are what is not the index.
    counts = [column for column in columns if _is_index(column)]
    counts = [column for column in counts if 0 in _wholes(column)] or counts
    if any(_wholes(column) != _wholes(counts[0]) for column in counts):
        raise InputError(
            f"In {where}, the names may be in {counts[0]} or in {counts[1]}, with the other as their index. "
            f"Set labels.column={counts[0].key} or labels.column={counts[1].key}.",
            "labels_ambiguous",
            "labels.column",
        )
    return [next(column for column in columns if column not in counts[:1])]


def _index_column(columns: list[Column], names: list[Column], where: str, settings: LabelSettings) -> Column | None:
    """The column that gives the classes' order, or None if the rows do."""
    if settings.order == "rows":
        return None
    if settings.order:
        return tables.find_column(columns, settings.order, "labels.order", where)
    numeric = [column for column in columns if is_numeric(column) and column not in names]
    if not numeric:  # a column such as `label` may be both name and index
        return next((column for column in names if len(columns) > 1 and _is_index(column)), None)
    counts = [column for column in numeric if _is_index(column)]
    titled = [column for column in numeric if is_title(column.title)]
    # Beside a titled column, an untitled one is only pandas' count of rows.
    counts_with_title = [column for column in counts if column.title]
    likely = [column for column in titled if column in counts] or titled or counts_with_title or counts
    if not likely:
        first = numeric[0]
        seems_index = first is columns[0] or _is_near_count(_wholes(first))
        return first if seems_index and not first.title else None
    for other in likely[1:]:
        if _ranks(other) != _ranks(likely[0]):
            raise _two_orders(likely[0], other, where)
    numbers = _wholes(likely[0])
    if likely[0].title and not titled and 0 not in numbers and numbers != sorted(numbers):
        raise _two_orders(likely[0], None, where)  # it may be a rank, or a count of photos
    return likely[0]


def _indices(column: Column, where: str, is_chosen: bool) -> list[int]:
    numbers = _wholes(column)
    ordered = sorted(numbers)
    if len(numbers) < len(column.cells):
        cell = next(cell for cell in column.cells if whole(cell) is None)
        problem = f"has {quoted(cell)} in its index column, which is no whole number"
    elif len(set(numbers)) < len(numbers):
        problem = f"has the index {next(a for a, b in pairwise(ordered) if a == b)} twice"
    elif is_chosen or is_count(numbers):
        return numbers
    elif _is_near_count(numbers):
        problem = f"lacks the index {min(set(range(ordered[0], ordered[-1])) - set(numbers))}"
    elif numbers == ordered:
        return numbers
    else:
        raise _two_orders(column, None, where)
    raise InputError(
        f"{where} {problem}. If {column} numbers the classes, correct it. If not, set labels.order=rows.",
        "label_index",
        "labels.order",
    )


def _two_orders(column: Column, other: Column | None, where: str) -> InputError:
    return InputError(
        f"In {where}, the classes may be in the order of {column} or of {other or 'the rows'}. "
        f"Set labels.order={column.key} or labels.order={other.key if other else 'rows'}.",
        "labels_ambiguous",
        "labels.order",
    )


def is_numeric(column: Column) -> bool:
    """Mostly, so that one slip in an index is reported and not taken for a name."""
    return len([cell for cell in column.cells if NUMBER.fullmatch(cell)]) > len(column.cells) / 2


def _wholes(column: Column) -> list[int]:
    return [number for number in map(whole, column.cells) if number is not None]


def _ranks(column: Column) -> list[int]:
    numbers = _wholes(column)
    return sorted(range(len(numbers)), key=numbers.__getitem__)


def _is_index(column: Column) -> bool:
    numbers = _wholes(column)
    return len(numbers) == len(column.cells) and is_count(numbers)


def is_count(numbers: list[int]) -> bool:
    """Each number once, from 0 or from 1, in any order."""
    return bool(numbers) and sorted(numbers) in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))


def _is_near_count(numbers: list[int]) -> bool:
    return bool(numbers) and min(numbers) <= 1 and max(numbers) <= 2 * len(numbers)
