"""CSV files in which no spreadsheet finds a formula."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any


def as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@'")) or name.startswith(tuple("\t\r\n")) else name


def writer(file: IO[str]) -> Any:
    # Quoted, or a spreadsheet that splits at semicolons would find a formula in the middle of a name.
    return csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


@contextmanager
def table(path: Path, columns: Iterable[str]) -> Iterator[Any]:
    """`columns` are our own words. A user's words in the rows must pass through `as_text`."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(",".join(columns) + "\n")
        yield writer(file)
