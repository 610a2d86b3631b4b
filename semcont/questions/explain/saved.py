"""A gallery as a folder of files, as docs/formats.md describes. Nothing here draws: the caller brings the pages."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TextIO

from semcont.core.files import MB
from semcont.core.replacing import read_whole
from semcont.engine import privacy
from semcont.questions.explain.record import FORMAT_VERSION, About, Explanation, Gallery, Home, Record
from semcont.store.inputs import Change, opened_from, saved_from, with_files_in
from semcont.store.output import Output, mentions, page_with, table_of
from semcont.store.record import parse
from semcont.store.spreadsheets import as_text, table
from semcont.store.trial_files import OVERLAYS, RAW, contents_of, keep, remove_others

Pages = Callable[[Gallery], Mapping[str, Callable[[], bytes]]]  # the report and the exports, by file name
RECORD, TABLE = "explanations.json", "explanations.csv"
COLUMNS = (
    *("input", "label", "score", "explainer", "fidelity", "trusted", "reason", "map", "overlay"),
    *("predicted", "true_class"),
)
_FILES = {
    RECORD: mentions("format_version", '"is_checked"', '"is_judged"', '"averages"', least=3),
    TABLE: table_of(COLUMNS),
    "report.html": page_with('<h2 id="maps">'),
}


def output(folder: Path) -> Output:
    return Output(folder, "gallery", _FILES).exporting(True)


def row(one: Explanation) -> list[object]:
    predicted, truth = one.leading[0].label, one.truth.label if one.truth else ""
    cells = [one.name, one.label, one.score, one.explainer, one.fidelity, one.trusted, one.reason]
    cells += [one.map_file, one.overlay_file, predicted, truth]
    return [as_text(cell) if isinstance(cell, str) else cell for cell in cells]


def save(gallery: Gallery, folder: Path, pages: Pages) -> None:
    """Until this has succeeded, an earlier gallery in the folder stays whole."""
    if os.path.realpath(folder) != os.path.realpath(gallery.home.path):
        output(folder).check()
        gallery = Gallery((_copied(one, gallery.home.path, folder) for one in gallery), gallery.about, Home(folder))
    with output(folder).replacing() as staged:
        with (staged / RECORD).open("w", encoding="utf-8") as file:
            write_record(gallery, file, folder)
        with table(staged / TABLE, COLUMNS) as writer:
            writer.writerows(map(row, gallery))
        for name, make in pages(gallery).items():
            (staged / name).write_bytes(make())
    if not gallery.about.pending:
        paths = {path for one in gallery for path in (one.map_file, one.overlay_file)}
        remove_others(folder, {one.trial for one in gallery}, paths)


def write_record(gallery: Gallery, file: TextIO, folder: Path | None = None) -> None:
    """Paths count from `folder`. Without one, only files' names are given."""
    about = _with_paths(gallery.about, saved_from(folder, any(privacy.is_code(one.name) for one in gallery)))
    record = about.model_dump() | {"explanations": [one.model_dump() for one in gallery]}
    json.dump(record, file, indent=1, allow_nan=False)


def _copied(one: Explanation, source: Path, folder: Path) -> Explanation:
    outcome = one.outcome | {"contents": contents_of(source, one.name, [one.map_file, one.overlay_file])}
    keep(folder, one.trial, outcome)
    return one.model_copy(update={"map_file": outcome["files"][RAW][0], "overlay_file": outcome["files"][OVERLAYS][0]})


def _with_paths(about: About, change: Change) -> About:
    options = about.options.model_copy(update=with_files_in(about.options.model_dump(exclude_unset=True), change))
    return about.model_copy(update={"options": options})


def load(folder: Path) -> Gallery:
    record = read_whole(folder / RECORD, lambda: parse(folder / RECORD, Record, "gallery", FORMAT_VERSION, 512 * MB))
    about = About(**{name: getattr(record, name) for name in About.model_fields})
    return Gallery(record.explanations, _with_paths(about, opened_from(folder)), Home(folder))
