"""One of the many inputs that a file, an array or a DataFrame holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self


class Holder(Protocol):
    @property
    def source(self) -> str | None:
        """A path or a bundled name. None for what is in memory."""

    @property
    def digest(self) -> str: ...

    def only(self, numbers: Sequence[int]) -> Self:
        """Without its other rows. These keep their numbers."""


@dataclass(slots=True, eq=False, repr=False)
class Row:
    holder: Any  # a Holder
    number: int  # from 0

    def __repr__(self) -> str:
        return f"{self.holder.digest}#row={self.number}"

    @property
    def address(self) -> str | None:
        """How a record points to it."""
        return self.holder.source and f"{self.holder.source}#row={self.number}"


def source_of(given: Any) -> Any:
    """The file of a row, and any other input itself."""
    return given.holder.source if isinstance(given, Row) else given


def at_address(source: Any, modality: str) -> tuple[Any, dict[str, int]]:
    """The input and the settings of a run from a recorded source, which may be a row's address."""
    found = re.fullmatch(r"(.*)#row=([0-9]{1,9})", source, re.DOTALL) if isinstance(source, str) else None
    return (found[1], {f"{modality}.row": int(found[2])}) if found else (source, {})
