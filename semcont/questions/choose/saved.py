"""An answer as a folder of files, as docs/formats.md describes. Nothing here draws: the caller brings the report."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.files import MB
from semcont.core.replacing import read_whole
from semcont.engine import privacy
from semcont.engine.input_files import is_file
from semcont.questions.choose.naming import with_paths
from semcont.questions.choose.question import ChoiceRequest, question
from semcont.questions.choose.record import FORMAT_VERSION, Answer, Exhibits
from semcont.store.inputs import has_scans, opened_from, saved_from
from semcont.store.output import Makers, Output, mentions, page_with
from semcont.store.record import parse, repeated

Report = Callable[[Answer], str]
RECORD, EXHIBITS = "answer.json", "exhibits.json"
_FILES = {
    RECORD: mentions("format_version", '"firm"', '"use"', '"left_out"', '"trials"', least=4),
    EXHIBITS: mentions("format_version", '"witnesses"'),
    "report.html": page_with('<h2 id="methods">'),
}


def output(folder: Path, export: bool = False) -> Output:
    return Output(folder, "answer", _FILES).exporting(export)


def as_json(answer: Answer, folder: Path | None = None) -> str:
    """Paths count from `folder`. Without one, only files' names are given."""
    return _json(with_paths(answer, saved_from(folder, has_scans(answer.request.model_dump()))))


def _json(part: Answer | Exhibits) -> str:
    return json.dumps(part.model_dump(), indent=1, allow_nan=False)


def save(answer: Answer, folder: Path, report: Report, exports: Makers | None = None) -> None:
    texts = {RECORD: as_json(answer, folder), EXHIBITS: _json(answer.exhibits), "report.html": report(answer)}
    with output(folder, bool(exports)).replacing() as staged:
        for name, make in (exports or {}).items():
            (staged / name).write_bytes(make())
        for name, text in texts.items():
            (staged / name).write_bytes(text.encode(errors="replace"))


def read_record(path: Path) -> Answer:
    return parse(path, Answer, "saved answer", FORMAT_VERSION, 64 * MB)


def load(folder: Path) -> Answer:
    def read() -> Answer:
        exhibits = parse(folder / EXHIBITS, Exhibits, "saved answer", FORMAT_VERSION, 64 * MB)
        return with_paths(read_record(folder / RECORD), opened_from(folder)).model_copy(update={"exhibits": exhibits})

    return read_whole(folder / RECORD, read)


def to_repeat(answer: Answer, folder: Path, given: Mapping[str, Any] | None = None) -> ChoiceRequest:
    """`given` are its scans, and any file that has gone, by field or setting."""
    request = repeated(ChoiceRequest, answer.request, folder / RECORD, given or {}, "answer")
    if codes := [source for source in answer.pictures.values() if privacy.is_code(source)]:
        _check_scans(request, codes)
    return request


def _check_scans(request: ChoiceRequest, codes: list[Any]) -> None:
    """They are read in the order in which they are drawn, so that of the same folder only those few are."""
    sources = list(filter(is_file, question(request).inputs.values()))
    privacy.found_again(
        codes, (sources[place] for place in np.random.default_rng(request.seed).permutation(len(sources)))
    )
