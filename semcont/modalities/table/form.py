"""Tables in the dashboard."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from semcont.core.form import Bundled, InputForm, Menu, Panel, Pick, PickSome, Switch, Upload
from semcont.core.table_files import sheets_in
from semcont.modalities import sheets
from semcont.modalities.table.settings import TableSettings

WINES = "wines"
_ABOUT_THE_WINES = "178 Italian wines of three cultivars, with 13 measurements each."
_WHICH = "Leave it empty if the model names its columns. Else pick them in the order that it was trained with."


def _about(path: Path, answers: Mapping[str, Any]) -> Iterator[Pick | PickSome | Switch | Panel]:
    if len(names := list(sheets_in(path, "table", sheets.MAX_BYTES))) > 1:
        yield Pick("table.sheet", {name: name for name in names}, names[0])
    yield Panel(TableSettings, ["header_rows", "decimal", "background_rows"])
    titles = sheets.read(path, TableSettings.parse(answers)).cells.columns
    keys = {str(number) if "," in title else title: title for number, title in enumerate(titles, 1)}
    yield PickSome("table.columns", keys, _WHICH)


_ROW = [Panel(TableSettings, ["row"])]
_FILE = Upload(
    "Upload a table",
    "Table file",
    "CSV or Excel, with a row for each case and a title for each column.",
    "Upload a table.",
    asks=_about,
    files={"table.background": "Other rows to compare with (optional)"},
)


class TableInputs(InputForm):
    title = "Tables"
    one = Menu("Table", [Bundled(WINES, help=_ABOUT_THE_WINES, value=WINES, panels=_ROW), replace(_FILE, panels=_ROW)])
    many = Menu("Table", [Bundled("The bundled wines", help=_ABOUT_THE_WINES, value=[WINES]), _FILE])
    study = Menu("Table", [Bundled("The bundled wines", "Rows", value=[WINES], count=178), _FILE])
    examples = {
        "A wine": {"model": "wine", "input": WINES, "variation": "blend", "settings": {"blend.row": 100}},
    }
    first_study = {"most": 12, "variations": ["blend"], "settings": {}}

    def choices(self, key: str, model_form: Any) -> Sequence[str]:
        columns = model_form.columns if key == "column.name" and model_form else ()
        return [one.name for one in sorted(columns, key=lambda one: (one.is_text, bool(one.levels)))]
