"""The texts in a table: where its header ends, and which column holds them."""

from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from semcont.core import tables
from semcont.core.errors import InputError, Note
from semcont.core.table_files import is_workbook
from semcont.core.tables import MAX_HEADER_ROWS, Column, Rows, first_few, quoted
from semcont.modalities.text import files, titles
from semcont.modalities.text.settings import WHOLE_LINE, TextSettings
from semcont.modalities.text.words import split

_SAMPLE = 200  # cells that show what a column is
_TITLE_LINES = 3  # above the header of a single column
_SENTENCE = 4  # words, from which a cell is seldom a name or a title


class Table(NamedTuple):
    columns: list[Column]
    above: Rows  # the header, and the titles above it
    likely: list[Column]  # that may hold the texts


def table_in(path: Path, settings: TextSettings) -> Table:
    where, (rows, is_plain, may_be_sentences) = quoted(path.name), files.read(path, settings)
    top = settings.header_rows
    if top is None:
        top = _header_rows(rows, is_plain, settings.column, where) if rows else 0
    if not rows[top:]:
        raise InputError(f"{where} holds no text. Give a file with a text on each line.", "no_input")
    header = rows[top - 1] if top and not _is_a_title(rows[top - 1], rows[top:]) else []
    # Files that were joined have their header again.
    body = [row for row in rows[top:] if row != header]
    if body[1:] and body[-1][1:] and tables.plain(body[-1][0]) in ("total", "sum"):
        body.pop()
    if not is_workbook(path):
        _check_widths(body, header, where)
    columns = tables.columns_of(body, header, where)
    return Table(columns, rows[:top], columns if may_be_sentences else _likely(columns) or columns)


def texts_in(path: Path, settings: TextSettings) -> tuple[list[str], list[Note]]:
    """With a note on what was left out, if anything was."""
    where, (columns, above, likely) = quoted(path.name), table_in(path, settings)
    column = _chosen(columns, likely, settings.column, where)
    if not (texts := list(filter(None, column.cells))):
        raise InputError(f"In {where}, {column} is empty. Set text.column to another.", "no_input", "text.column")
    if len(columns) == 1 and not above:
        return texts, []
    others = above[:-1] if any(one.title for one in columns) else above
    below = f", without the lines above it: {first_few(next(filter(None, row)) for row in others)}" if others else ""
    return texts, [Note(f"The texts are those in {column} of {where}{below}.", "column_read")]


def _likely(columns: list[Column]) -> list[Column]:
    filled = [column for column in columns if any(column.cells)]
    worded = [column for column in filled if not _mostly_codes(column.cells)]
    if not worded:  # a column that is titled as the texts may be empty, which is then the cause to name
        return [column for column in columns if titles.is_of_texts(column.title)] or filled
    unknown = [column for column in worded if not titles.is_of_others(column.title)]
    phrases = [column for column in unknown if mean(_lengths(column.cells)) > 1]
    sentences = [one for one in phrases if titles.is_of_texts(one.title) or mean(_lengths(one.cells)) >= _SENTENCE]
    sentences = sentences or [column for column in unknown if titles.is_of_texts(column.title)]
    if sentences and not any(titles.is_of_texts(column.title) for column in sentences):
        return [column for column in phrases if column in sentences or not _repeats(column.cells)]
    return sentences or phrases or [one for one in unknown if not _are_labels(one.cells)] or worded


def _chosen(columns: list[Column], found: list[Column], wanted: str | None, where: str) -> Column:
    if wanted and not (wanted == WHOLE_LINE and len(columns) == 1):
        return tables.find_column(columns, wanted, "text.column", where)
    if len(found) == 1:
        return found[0]
    shown = " or in ".join(f"{column} ({example(column)})" for column in found[:4])
    choices = " or ".join(f"text.column={column.key}" for column in found[:4])
    whole = "" if found[0].title else f" If each line is one text, set text.column={WHOLE_LINE}."
    raise InputError(
        f"In {where}, the texts may be in {shown}. Set {choices}.{whole}", "column_ambiguous", "text.column"
    )


def example(column: Column) -> str:
    return quoted(" ".join(next(filter(None, column.cells), "").split()))


def _some(cells: list[str]) -> list[str]:
    return list(filter(None, cells))[:_SAMPLE]


def _lengths(cells: list[str]) -> list[int]:
    """In words."""
    return [len(split(cell[:200])) for cell in _some(cells)] or [0]


def _mostly_codes(cells: list[str]) -> bool:
    return 2 * sum(map(titles.is_code, _some(cells))) > len(_some(cells))


def _are_labels(cells: list[str]) -> bool:
    return all(map(titles.is_label, _some(cells)))


def _repeats(cells: list[str]) -> bool:
    return 2 * len(set(_some(cells))) <= len(_some(cells))


def _check_widths(body: Rows, header: list[str], where: str) -> None:
    """A comma in a text that is not quoted would cut it short."""
    width = len(header) or median(map(len, body))
    for row in body:
        if any(row[int(width) :]):
            words = (
                f"In {where}, the row with {quoted(max(row, key=len))} has more cells than the others. Put a text that "
                f"holds the separator in quotation marks or, if each line is one text, set text.column={WHOLE_LINE}."
            )
            raise InputError(words, "not_a_table", "text.column")


def _header_rows(rows: Rows, is_plain: bool, wanted: str | None, where: str) -> int:
    filled = [len(list(filter(None, row))) for row in rows[:_SAMPLE]]
    is_single = median(filled) == 1 and len(rows[0]) == 1
    for place, row in enumerate(rows[:MAX_HEADER_ROWS]):
        is_asked_for = any(titles.is_named(cell, wanted) for cell in row)
        if is_asked_for or (titles.is_header(row, None) and _are_titles(rows[:place], filled[place], is_single)):
            # A title such as "Reviews" may stand above the header.
            below = rows[place + 1 :]
            if not below or not (_is_a_title(row, below) or titles.is_header(below[0], wanted)):
                return place + 1
    if is_plain:
        return 0
    top = 0 if median(filled) == 1 else next(place for place, count in enumerate(filled) if count > 1)
    if (is_header := _differs(rows[top], rows[top + 1 :], where)) is None:
        words = (
            f"In {where}, {quoted(', '.join(filter(None, rows[top])))} may be a header, or the first text. "
            f"Set text.header_rows={top + 1} for a header, or text.header_rows={top} for a text."
        )
        raise InputError(words, "header_ambiguous", "text.header_rows")
    return top + is_header


def _is_a_title(row: list[str], below: Rows) -> bool:
    """A lone first cell above several columns."""
    return not any(row[1:]) and median(len(list(filter(None, one))) for one in below[:_SAMPLE]) > 1


def _are_titles(above: Rows, cells: int, is_single: bool) -> bool:
    """Or else the supposed header below them is one more row of texts."""
    if is_single:
        return len(above) <= _TITLE_LINES and not any(row[0].endswith((".", "!", "?")) for row in above)
    return all(len(list(filter(None, row))) < max(2, cells) or row[0].endswith(":") for row in above)


def _differs(first: list[str], rows: Rows, where: str) -> bool | None:
    """Whether the first row is a header, going by the cells below it. None if those do not tell."""
    if not rows:
        return False
    columns = [column for column in tables.columns_of(rows[:_SAMPLE], first, where) if column.title]
    for column in columns:
        if _mostly_codes(column.cells):
            is_numbered = all(cell[:1].isdigit() for cell in _some(column.cells))
            return not (column.title[0].isdigit() if is_numbered else titles.is_code(column.title))
    for column in columns:
        if len(columns) > 1 and (column.title in column.cells or titles.is_label(column.title)):
            return False
    text = max(columns, key=lambda column: mean(_lengths(column.cells)))
    (own,), others = _lengths([text.title]), _lengths(text.cells)
    if len(columns) > 1 and any(_are_labels(column.cells) and any(column.cells) for column in columns):
        return True
    if titles.may_be_a_prompt(text.title, _some(text.cells)):
        return None
    if own >= min(_SENTENCE, *others) or text.title.endswith((".", "!")):
        return False
    return None
