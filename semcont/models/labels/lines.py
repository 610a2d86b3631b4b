"""Class names from lines of text: how they split into cells, and which of them are the header."""

import re

from semcont.core import table_files, tables
from semcont.core.errors import InputError
from semcont.core.table_files import WHOLE_LINES, split_rows
from semcont.core.tables import MAX_HEADER_ROWS, Column, LabelSettings, Rows, first_few, quoted
from semcont.models.labels.columns import NUMBER, is_count, is_name_title, is_numeric, is_title, names_in_table

_NUMBER_FIRST = re.compile(r"(?P<number>\d{1,9})(?P<gap> ?[:=] ?| ?[.)-] |[.)-](?=\D)| )(?P<name>.+)")
_NUMBER_LAST = re.compile(r"(?P<name>.+?)(?P<gap> ?[:=] ?| - | )(?P<number>\d{1,9})")


def wrong_count(count: int, first: str, classes: int, where: str) -> InputError:
    begins = f", the first being {quoted(first)}," if first else ""
    words = f"{where} has {count} labels{begins} but the model has {classes} classes. Give one per class."
    return InputError(words, "label_count")


def names_in_text(text: str, classes: int, where: str, settings: LabelSettings) -> list[str]:
    lines = table_files.lines_of(text.replace("\u200b", ""), where)
    lines = [line.rstrip(" \t,;|\xa0") for line in lines if line.strip().strip(' \t,;|"\xa0')]
    uncommented = [line for line in lines if not re.match(r'[" ]*#(?!"?[,;\t])', line)]  # "#,name" is a header
    if len(uncommented) >= classes:
        lines = uncommented
    if len(lines) > 2 * classes + 1000:  # some other file, and not worth the work
        raise wrong_count(len(lines), lines[0], classes, where)
    if all(re.match(r"\s*[-*•] ", line) for line in lines):
        lines = [line.strip()[2:] for line in lines]

    separator = WHOLE_LINES if settings.column == "all" else table_files.separator_of(lines)
    rows = split_rows(lines, separator, where)
    if (
        len(rows) == 1
        and len(rows[0]) == classes
        and not (_is_one_numbered_name(rows[0]) or _is_only_a_header(rows[0]))
    ):
        return rows[0]
    if len(rows) > classes + 1 and len(rows[-1]) > 1 and tables.plain(rows[-1][0]) in ("total", "sum"):
        rows, lines = rows[:-1], lines[:-1]
    if settings.column != "all":
        rows = _split_otherwise(lines, rows, classes, where, settings) or rows
    top = settings.header_rows if settings.header_rows is not None else _header_rows(rows, classes, where)
    if top >= len(rows):
        return []
    titled = [row for row in rows[:top] if any(map(is_name_title, row))] or rows[:top]
    return names_in_table(rows[top:], titled[-1] if titled else [], where, settings)


def _split_otherwise(lines: list[str], rows: Rows, classes: int, where: str, settings: LabelSettings) -> Rows | None:
    """Other rows than the separator gave, if it is a decimal comma or if the lines are numbered."""
    unsplit = split_rows(lines, WHOLE_LINES, where)
    if not settings.column and _has_decimal_commas(lines[-classes:]):
        return unsplit
    if any(is_numeric(column) for column in _side_by_side(rows[-classes:], where)):
        return None
    texts = [" ".join(" ".join(row).split()) for row in unsplit]
    return _numbered_lines(texts, classes, where, settings)


def _side_by_side(rows: Rows, where: str) -> list[Column]:
    """The columns of a table. A plain list has none."""
    columns = tables.columns_of(rows, [], where)
    return columns if len(columns) > 1 else []


def _has_decimal_commas(lines: list[str]) -> bool:
    """Lines such as "0,5 mm" and "1,5 mm", which are no index and name."""
    are_amounts = all(re.match(r"\d+(,\d| \D)", line) for line in lines)
    return are_amounts and _are_alike([line.split(",")[-1] for line in lines])


def _is_only_a_header(row: list[str]) -> bool:
    """Such as id,name,photos: an index's title beside a name's."""
    return any(map(is_name_title, row)) and any(is_title(cell) and not is_name_title(cell) for cell in row)


def _is_one_numbered_name(row: list[str]) -> bool:
    indices = [cell for cell in row if cell in ("0", "1")]
    return len(row) == 2 and len(indices) == 1 and not all(map(NUMBER.fullmatch, row))


def _are_alike(names: list[str]) -> bool:
    """Whether these could not tell classes apart, as "star", "stars" and "stars". ImageNet does repeat two names."""
    stems = {re.sub(r"(?<=\w\w)(es|en|s|e|n)$", "", name.casefold()) for name in names}
    return len(stems) <= 0.75 * len(names)


def _numbered_lines(lines: list[str], classes: int, where: str, settings: LabelSettings) -> Rows | None:
    """Lines such as "0 cat" or "cat: 0" as two columns, or None if their numbers belong to the names."""
    above, below = lines[:-classes], lines[-classes:]
    for pattern in (_NUMBER_FIRST, _NUMBER_LAST):
        found = [match for line in below if (match := pattern.fullmatch(line))]
        numbers, names = [int(match["number"]) for match in found], [match["name"] for match in found]
        if len(found) < len(below) or not is_count(numbers) or any(map(pattern.fullmatch, above)):
            continue
        rows = [[line] for line in above] + [[match["number"], match["name"]] for match in found]
        if settings.column or all(len(match["gap"]) > 1 or match["gap"] == "=" for match in found):
            return rows
        if _are_alike(names):
            return None
        if 0 in numbers:
            return rows
        # From 1, and with no mark: an index, or a quantity as in "1 day" and "2 weeks".
        plurals = [name.endswith("s") for name in names]
        if numbers != sorted(numbers) or plurals == [number > 1 for number in numbers]:
            raise InputError(
                f"In {where}, the numbers of {first_few(below)} may be part of the names, or give the classes' order. "
                "Set labels.column=all for the first, or labels.column=2 for the second.",
                "labels_ambiguous",
                "labels.column",
            )
        return rows if pattern is _NUMBER_FIRST else None
    return None


def _header_rows(rows: Rows, classes: int, where: str) -> int:
    """Titles are looked for only in rows that are spare, so a class may be called "label"."""
    spare = len(rows) - classes
    # In a table, the classes begin where a column of numbers does.
    starts = [_start_of_numbers(column) for column in _side_by_side(rows, where) if _ends_in_numbers(column, classes)]
    if spare in starts:
        return spare
    for place in reversed(range(min(spare, MAX_HEADER_ROWS))):
        if any(map(is_name_title, rows[place])):
            return place + 1
    if starts:
        return min(starts)
    if 0 < spare <= 3:
        raise InputError(
            f"{where} has {len(rows)} labels, the first being {quoted(', '.join(rows[0]))}, but the model has "
            f"{classes} classes. If it begins with a header, set labels.header_rows={spare}. "
            "If those are all classes, give the file that belongs to this model.",
            "labels_ambiguous",
            "labels.header_rows",
        )
    return 0


def _start_of_numbers(column: Column) -> int:
    start = len(column.cells)
    while start and NUMBER.fullmatch(column.cells[start - 1]):
        start -= 1
    return start


def _ends_in_numbers(column: Column, classes: int) -> bool:
    start = _start_of_numbers(column)
    count = len(column.cells) - start
    return count > 0 and (start <= 1 or (count >= classes and start <= MAX_HEADER_ROWS))
