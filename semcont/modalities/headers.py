"""Where the data of a spreadsheet begins, and how its numbers are spelt, going by its first rows."""

import re
from collections import Counter

import numpy as np

from semcont.core.errors import InputError
from semcont.core.tables import MAX_HEADER_ROWS, Rows, cell_of, quoted
from semcont.modalities.cells import MISSING, is_number, mark_of, number

_UNIT = re.compile(r"[(\[].*[)\]]|[kcmn\u00b5\u03bcu]?(m|g|s|V|A|Hz|l|L|Pa)(/\w+)?|%|\u00b0[CF]?|min|h|years?|-")
_LOOKED_AT = 24  # columns at either end of a wide sheet, since the rest are alike


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _of_numbers(rows: Rows) -> list[int]:
    """The columns whose later rows hold numbers."""
    later, width = rows[len(rows) // 2 :][:40], max(map(len, rows))
    places = [place for place in range(width) if min(place, width - 1 - place) < _LOOKED_AT]
    told = {at: [is_number(cell) for row in later if (cell := cell_of(row, at)) not in MISSING] for at in places}
    return [place for place, cells in told.items() if 2 * sum(cells) > len(cells)]


def _is_an_axis(first: list[str], others: Rows, places: list[int]) -> bool:
    """Whether a row of numbers is a header, such as wavelengths, or the 0, 1, 2 that pandas writes."""
    own, *rest = (np.array([number(cell_of(row, at), ".") for at in places]) for row in (first, *others[:20]))
    is_titled = np.isnan(own[0]) and not any(np.isnan(one[0]) for one in rest)
    own = own[np.isfinite(own)]
    if len(own) < 3 or not rest or abs(np.sign(np.diff(own)).sum()) < len(own) - 1:
        return False
    counts = own[0] in (0, 1) and (np.diff(own[: _LOOKED_AT - 1]) == 1).all() and all("." not in one for one in first)
    typical = np.abs(rest)[np.isfinite(rest)]
    stands_out = len(own) > 8 and np.median(np.abs(own)) > 10 * np.median(typical if typical.size else 0)
    return bool(counts or is_titled or stands_out)


def header_of(rows: Rows, told: int | None) -> tuple[list[str], int]:
    """The titles of the columns, if it has any, and how many of these rows come before the data."""
    places, usual = _of_numbers(rows), Counter(map(_filled, rows[len(rows) // 2 :])).most_common(1)[0][0]

    def is_wordy(row: list[str]) -> bool:
        cells = [is_number(cell) for at in places if (cell := cell_of(row, at)) not in MISSING]
        return 2 * sum(cells) < len(cells) or (2 * len(cells) > len(places) and not any(cells))

    def is_a_title(row: list[str]) -> bool:
        return 2 * _filled(row) <= usual and not is_number(row[0])

    def is_dated(row: list[str]) -> bool:
        return row[0][:1].isdigit() and 0 not in places

    def has_only_units(row: list[str]) -> bool:
        return all(_UNIT.fullmatch(cell) for cell in row if cell)

    if told is not None:
        return rows[told - 1] if 0 < told <= len(rows) else [], told
    top = rows[: min(MAX_HEADER_ROWS, len(rows) - 1)]
    start = next((at for at, row in enumerate(top) if not is_a_title(row)), len(top))
    if not places:
        return rows[start], start + 1
    wordy = [at for at, row in enumerate(top) if at >= start and is_wordy(row) and _filled(row) >= usual / 2]
    # A lone "n.d." among the data is no header, though it may be all that its row has for numbers.
    wordy = [at for at in wordy if places[1:] or at == start or (at - 1 in wordy and not is_dated(rows[at]))]
    if not wordy:
        return (rows[start], start + 1) if _is_an_axis(rows[start], rows[start + 1 :], places) else ([], start)
    last = wordy[-1]
    are_units = last - 1 in wordy and _filled(rows[last - 1]) >= _filled(rows[last])
    if not rows[last + 1][0] and has_only_units(rows[last + 1]):  # of dashes, which may else mean a missing value
        return rows[last], last + 2
    return rows[last - (are_units and has_only_units(rows[last]))], last + 1


def decimal_of(rows: Rows, separator: str, where: str, setting: str) -> str:
    """The mark that its numbers have before their decimals."""
    cells = [cell for row in rows for cell in row[: 2 * _LOOKED_AT] if is_number(cell)]
    marks = Counter(map(mark_of, cells))
    if marks["."] or marks[","]:
        return "," if marks[","] > marks["."] else "."
    with_comma = next((cell for cell in cells if "," in cell), None)
    if with_comma and separator not in ",;":
        words = f"In {where}, {quoted(with_comma)} may have a decimal comma, or one between thousands."
        raise InputError(f"{words} Set {setting} to comma or point.", "decimal_ambiguous", setting)
    return "," if with_comma and separator == ";" else "."
