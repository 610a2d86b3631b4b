"""Tables: a frame is a record for each column, as row.py describes, and a map has a value for each."""

import os
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core import folders
from semcont.core.errors import InputError
from semcont.core.features import Cut, Features
from semcont.core.modality import misfit
from semcont.core.model import Model
from semcont.core.plots import Bar, Bars
from semcont.core.reader import numbers
from semcont.core.rows import Row
from semcont.core.sources import ListSettings
from semcont.core.table_files import sheets_in
from semcont.core.variation import Augmentation
from semcont.modalities import sheets
from semcont.modalities.rows import InRows, check_row
from semcont.modalities.sheets import Sheet
from semcont.modalities.table.columns import Others, row_of
from semcont.modalities.table.features import Columns
from semcont.modalities.table.form import WINES, TableInputs
from semcont.modalities.table.model.loading import Hint, TableLoader
from semcont.modalities.table.row import FIELDS, RowReference, TableForm, cells_of, shown
from semcont.modalities.table.settings import TableSettings
from semcont.modalities.table.variations import VARIATIONS


@cache
def _wines() -> Sheet:
    from sklearn.datasets import load_wine

    return Sheet.of(load_wine(as_frame=True).data, WINES)


_others = lru_cache(maxsize=2)(Others.of)


def unusual(frame: np.ndarray, index: int) -> np.ndarray:
    """How far each value lies above its column's mean."""
    return np.nan_to_num((frame["value"] - frame["middle"]) / frame["spread"])


def random(frame: np.ndarray, index: int) -> np.ndarray:
    return np.random.default_rng(index).random(len(frame))


class Table(InRows):
    name, plural, noun, steps = "table", "table", "row", 10
    suffixes, formats, example = sheets.SUFFIXES, "CSV or Excel files", "new.csv"
    input_help, inputs_help = "a CSV or Excel file, with --row", "a CSV or Excel file, each row of which is an input"
    loader, input_form = TableLoader(), TableInputs
    variations, groups = VARIATIONS, (TableSettings, ListSettings)
    explainers, has_few_places = ("kernelshap", "lime", "occlusion"), True
    controls = {"control_unusual": unusual, "control_random": random}  # noqa: RUF012
    ignored_settings = ("fill", "segmentation", "segments", "cells", "size", "places")
    augmentations = ((Augmentation("blend", 1),), (Augmentation("column"),))

    # Reading.

    def bundled(self) -> list[str]:
        return [WINES]

    def resolve(self, given: Any) -> Any:
        if isinstance(given, str | os.PathLike | Row | Sheet):
            return folders.resolve(given, self.bundled())
        import pandas as pd

        cells = given if isinstance(given, pd.DataFrame) else pd.DataFrame(np.atleast_2d(numbers(given, "table")))
        if cells.empty:
            raise InputError("The table is empty. Give one with some rows.", "no_input")
        return Sheet.of(cells)

    def resolve_many(self, given: Any) -> Any:
        is_listed = isinstance(given, list) and all(isinstance(one, str | os.PathLike | Sheet) for one in given)
        return list(map(self.resolve, given if is_listed else [given]))

    def sheet(self, given: Any, settings: TableSettings) -> Sheet:
        if isinstance(given, str):
            return _wines() if given == WINES else sheets.read(Path(given), settings)
        return given.holder if isinstance(given, Row) else given

    def rows_in(self, given: Any, settings: Mapping[str, Any], model: Any) -> list[Row]:
        sheet = self.sheet(given, TableSettings.parse(settings))
        return [Row(sheet, number) for number in range(len(sheet.cells))]

    def hint(self, given: Any, settings: Mapping[str, Any]) -> Hint:
        own = TableSettings.parse(settings)
        sheet = self.sheet(given, own)
        if own.background:
            has_it = own.background != WINES and own.sheet in sheets_in(Path(own.background), "table", sheets.MAX_BYTES)
            is_same = own.background == sheet.source
            sheet = self.sheet(own.background, own if is_same else TableSettings(sheet=own.sheet if has_it else None))
        return Hint(_others(sheet), own)

    def reference(self, given: Any, form: TableForm | None, settings: Mapping[str, Any]) -> RowReference:
        if form is None:
            raise InputError("Give the model first, since that tells which columns count.", "no_model")
        own = TableSettings.parse(settings)
        sheet = self.sheet(given, own)
        if not isinstance(given, Row):
            given = Row(sheet, check_row(own.row, len(sheet.cells), sheet.name, "table.row"))
        if (other := self.partner_of(given, settings)) is not None and other not in sheet.cells.index:
            raise InputError(f"There is no row {other} in {sheet.name}. Set another.", "no_such_row", "blend.row")
        partner = None if other is None else row_of(sheet, other, form)
        return RowReference(row_of(sheet, given.number, form), form, partner)

    def stack(self, references: Sequence[RowReference]) -> np.ndarray:
        return references[0].form.framed([cells_of(one.frame) for one in references])

    def carried_over(self, settings: Mapping[str, Any], before: Any, now: Any) -> dict[str, Any]:
        """New rows are set against those that the explainer was judged on, so that even one can be explained."""
        kept, (first, *others) = super().carried_over(settings, before, now), before
        is_there = isinstance(first, str) and (first == WINES or os.path.isfile(first))
        is_plain = kept.keys() == settings.keys() - {"table.row"}
        return ({"table.background": first} if is_there and is_plain and not others else {}) | kept

    # Explaining.

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        if (
            frame.ndim != 1
            or frame.dtype.names != FIELDS
            or "".join(frame.dtype[one].kind for one in FIELDS) != "UfUff"
        ):
            raise ValueError("its frames are no rows")
        return frame.shape

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return Columns(model, frame)

    def probe_masks(self, model: Model, frame: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        return (rng.random((count, len(frame))) < 0.5).astype(np.float32)

    def impostors(self, frame: np.ndarray) -> list[np.ndarray]:
        return [unusual(frame, 0), np.abs(unusual(frame, 0))]

    def to_user(self, frame: np.ndarray) -> Any:
        import pandas as pd

        return pd.DataFrame([cells_of(frame).tolist()], columns=frame["name"])

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        rows = np.atleast_2d(np.asarray(inputs))
        return rows.astype(np.float64) if rows.dtype.kind in "biuf" else rows.astype(object)

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        if result.dtype.kind not in "biuf" or result.size != len(frame):
            raise misfit(result, f"a number for each of the {len(frame)} columns")
        return result.ravel().astype(np.float64)

    # Showing.

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> Bars:
        now, before = (list(map(shown, cells_of(one))) for one in (frame, first))
        each = zip(frame["name"].tolist(), now, before, strict=True)
        return Bars([Bar(name, cell, cell != was) for name, cell, was in each], values)

    def axis_arrays(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        return {"columns": frames["name"][0], "numbers": frames["value"], "categories": frames["text"]}


TABLE = Table()
