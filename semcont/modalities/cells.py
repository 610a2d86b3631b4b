"""Numbers and dates, as people spell them in a spreadsheet."""

import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pandas import Series

MISSING = frozenset(
    (
        "",
        "NA",
        "N/A",
        "n/a",
        "na",
        "n.a.",
        "NaN",
        "nan",
        "NAN",
        "NULL",
        "null",
        "<NA>",
        "?",
        "-",
        ".",
        "#N/A",
        "#DIV/0!",
    )
)
_TRUTHS = {"true": "1", "false": "0"}
_SPACES = re.compile(r"(?<=\d)[ '\u2019\u00a0\u202f](?=\d{3}\b)")  # between thousands
_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,]\d+)*[.,]?|[.,]\d+)([eE][-+]?\d+)?|[-+]?inf", re.IGNORECASE)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # 3,750 may be nearly four, or nearly four thousand
_YEAR_FIRST = re.compile(r"\d{4}\D")


def is_number(cell: str) -> bool:
    bare = _SPACES.sub("", cell)
    return bool(_NUMBER.fullmatch(bare)) and not np.isnan(number(bare, "."))


def mark_of(cell: str) -> str | None:
    """The decimal mark that a number shows: none if it has no separator, and "" if it may have either."""
    bare = _SPACES.sub("", cell)
    marks = re.findall("[.,]", bare)
    if not marks:
        return None
    if _EITHER.fullmatch(bare):
        return ""
    return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]


def number(cell: str, decimal: str) -> float:
    """NaN if it is none. `decimal` is the file's mark, for a number that may have either."""
    bare = _SPACES.sub("", cell.strip()).replace("\u2212", "-")
    bare = _TRUTHS.get(bare.lower(), bare)
    if not _NUMBER.fullmatch(bare):
        return np.nan
    mark = mark_of(bare) or decimal
    whole, point, fraction = bare.partition(mark)
    first, *thousands = whole.split("," if mark == "." else ".")
    with suppress(ValueError):
        if all(len(part) == 3 for part in thousands):  # else it is a date, such as 1.2.2020
            return float("".join([first, *thousands, "." * bool(point), fraction]))
    return np.nan


def numbers(column: "Series", decimal: str = ".") -> np.ndarray:
    """In float64, with NaN for a cell that is empty or is no number."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    codes, cells = column.factorize()
    return np.array([*(number(str(cell), decimal) for cell in cells), np.nan])[codes]


def dates(cells: Iterable[str]) -> list[np.ndarray]:
    """Each way in which all of them can be read, in seconds since 1970. Two, if day and month can change places."""
    import pandas as pd

    column, found = pd.Series(list(cells)).str.strip(), list[np.ndarray]()
    if not (len(column) and column.str.contains(r"\d").all()):
        return []
    if column.str.fullmatch(r"\d+:\d\d(:\d\d)?([.,]\d+)?").all():
        column = "1970-01-01 " + column.str.replace(",", ".")
    is_iso = bool(_YEAR_FIRST.match(column.iloc[0]))
    ways = [{"format": "mixed"}] if is_iso else [{"dayfirst": True}, {"dayfirst": False}]
    for way in ([{"format": "ISO8601"}] if is_iso else []) + ways:
        with suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
            seconds = (pd.to_datetime(column, utc=True, **way) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
            if not any(np.array_equal(seconds, other) for other in found):
                found.append(seconds.to_numpy())
            if is_iso:
                break
    return found
