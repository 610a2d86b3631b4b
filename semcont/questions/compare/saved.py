"""A comparison as a folder, as docs/formats.md describes. Nothing here draws: the caller brings the pages."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from semcont.core.files import MB
from semcont.core.replacing import read_whole
from semcont.questions.compare.record import FORMAT_VERSION, Comparison
from semcont.store.output import Output, mentions, page_with, table_of
from semcont.store.record import parse
from semcont.store.spreadsheets import as_text, table

Pages = Callable[[Comparison], Mapping[str, Callable[[], bytes]]]  # the report and the exports, by file name
RECORD, TABLE = "comparison.json", "comparison.csv"
_OF_EACH = ("label", "score", "explainer", "trusted", "fidelity", "merit")
COLUMNS = (
    *("input", "changed", "prediction_changed", "map_changed", "likeness", "reason"),
    *(f"{name}_{side}" for name in _OF_EACH for side in ("before", "after")),
    "input_after",
)
_FILES = {
    RECORD: mentions("format_version", '"holds"', '"only_before"', '"only_after"', least=3),
    TABLE: table_of(COLUMNS),
    "report.html": page_with('<h2 id="changes">'),
}


def output(folder: Path) -> Output:
    return Output(folder, "comparison", _FILES).exporting(True)


def _rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    for one in comparison.changes:
        both = (getattr(side, name) for name in _OF_EACH for side in (one.before, one.after))
        found = [one.changed, one.prediction_changed, one.map_changed, one.likeness, one.reason]
        yield [one.name, *found, *both, one.after.name]
    for side, names in (("before", comparison.only_before), ("after", comparison.only_after)):
        yield from ([name, f"only {side}", *[None] * (len(COLUMNS) - 2)] for name in names)


def save(comparison: Comparison, folder: Path, pages: Pages) -> None:
    """Until this has succeeded, an earlier comparison in the folder stays whole."""
    output(folder).check()
    with output(folder).replacing() as staged:
        with (staged / RECORD).open("w", encoding="utf-8") as file:
            json.dump(comparison.model_dump(), file, indent=1, allow_nan=False)
        with table(staged / TABLE, COLUMNS) as writer:
            writer.writerows(
                [as_text(one) if isinstance(one, str) else one for one in row] for row in _rows(comparison)
            )
        for name, make in pages(comparison).items():
            (staged / name).write_bytes(make())


def load(folder: Path) -> Comparison:
    return read_whole(
        folder / RECORD, lambda: parse(folder / RECORD, Comparison, "comparison", FORMAT_VERSION, 512 * MB)
    )
