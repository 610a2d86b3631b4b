"""What signals and tables share: one file holds many inputs, a row each."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from semcont.core import folders
from semcont.core.errors import InputError
from semcont.core.modality import Modality
from semcont.core.request import Request
from semcont.core.rows import Row
from semcont.core.sources import Listed, Source, Variations, Varied

_OF_A_FILE = ("row", "sheet", "header_rows", "decimal")


class InRows(Modality):
    """A subclass needs `rows_in`. One input is a `Row`, or a source together with the setting `row`."""

    files_hold_many = True

    def rows_in(self, given: Any, settings: Mapping[str, Any], model: Any) -> list[Row]:
        """Of one resolved source."""
        raise NotImplementedError

    def partner_of(self, row: Row, settings: Mapping[str, Any]) -> int | None:
        """The number of the row that `blend` leads to."""
        return None if (told := settings.get("blend.row")) is None else int(told)

    def inputs_by_name(self, many: Any, settings: Mapping[str, Any], notes: list[Any], model: Any = None) -> dict:
        sources = super().inputs_by_name(many, settings, notes)
        found: dict[str, Any] = {}
        for name, source in sources.items():
            try:
                rows = self.rows_in(source, settings, model)
            except InputError:
                if len(sources) == 1:
                    raise
                found[name] = source  # it is named and left out when its turn comes
                continue
            if len(rows) == 1 and (len(sources) > 1 or isinstance(source, str)):
                found[name] = rows[0]
            else:
                lead = f"{name}, " * (len(sources) > 1)
                found |= {f"{lead}row {row.number}": row for row in rows}
        return found

    def portable(self, given: Any, settings: Mapping[str, Any]) -> Any:
        if not isinstance(given, Row):
            return given
        partner = self.partner_of(given, settings)
        return Row(given.holder.only([given.number, *([] if partner is None else [partner])]), given.number)

    def carried_over(self, settings: Mapping[str, Any], before: Any, now: Any) -> dict[str, Any]:
        """How one file is laid out says nothing of another."""
        is_same = (
            isinstance(now, str | os.PathLike | list) and isinstance(before, list) and self.resolve_many(now) == before
        )
        dropped = [f"{self.name}.{field}" for field in (_OF_A_FILE[:1] if is_same else _OF_A_FILE)]
        return {key: value for key, value in settings.items() if key not in dropped}

    def claims(self, series: Any) -> bool:
        """A CSV file may as well hold sentences, and an .npy pictures, so their modality must be named."""
        paths = folders.paths_in(series)
        return bool(paths) and all(Path(path).suffix.lower() in self.series_suffixes for path in paths)

    def source(self, request: Request, variations: Variations) -> Source:
        return Varied(self, request, variations) if request.series is None else _EveryRow(self, request)

    def resolve_series(self, given: Any) -> Any:
        if paths := folders.paths_in(given):
            return tuple(map(folders.absolute, paths))
        return given if isinstance(given, tuple) and len(given) == 1 else (self.resolve(given),)


class _EveryRow(Listed):
    reader: InRows

    def inputs(self) -> list[Any]:
        request = self.request
        return [row for one in super().inputs() for row in self.reader.rows_in(one, request.settings, request.model)]


def check_row(number: int, count: int, where: str, setting: str) -> int:
    if not 0 <= number < count:
        words = f"There is no row {number} in {where}. Its rows count from 0 to {count - 1}, after the header."
        raise InputError(words, "no_such_row", setting)
    return number
