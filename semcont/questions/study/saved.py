"""A study as a folder of files, as docs/formats.md describes. Nothing here draws: the caller brings the report."""

import csv
import gzip
import io
import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, astuple, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError, brief
from semcont.core.files import MB
from semcont.core.replacing import read_whole
from semcont.core.request import Request
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue
from semcont.engine.preparing import library_versions
from semcont.engine.requests import given_in, named_files
from semcont.engine.trial import Outcome
from semcont.questions.study.exhibits import Ends, Exhibits
from semcont.questions.study.naming import Naming
from semcont.questions.study.plan import StudyPlan
from semcont.questions.study.ranking import Pair, RankingRow, rank
from semcont.questions.study.results import Group, Measure, Results, StudyRecord
from semcont.questions.study.summary import StudyResults
from semcont.questions.study.trust import Share, shares
from semcont.store.inputs import has_scans, opened_from, saved_from, with_files, with_files_in
from semcont.store.migrations import stored_request
from semcont.store.output import Makers, Output, mentions, page_with, table_of
from semcont.store.record import parse
from semcont.store.spreadsheets import as_text, table
from semcont.verdict.continuity import Correlation

Report = Callable[[Results], str]
Exported = Callable[[Results], Makers]
FORMAT_VERSION = 1
RECORD, EXHIBITS = "study.json", "exhibits.json"
TABLES = {
    "series.csv": ["series", *(field.name for field in fields(Correlation))],
    "ranking.csv": [*Group._fields, *Measure._fields, *(field.name for field in fields(RankingRow))],
    "pairs.csv": [*Group._fields, *Measure._fields, *(field.name for field in fields(Pair))],
    "trust.csv": [*Group._fields, *(field.name for field in fields(Share))],
}
FILES = {
    RECORD: mentions(
        "format_version", '"options"', '"explainers"', '"positive"', '"semcont"', "ends_positive", least=3
    ),
    EXHIBITS: mentions("format_version", '"ends"'),
    **{name: table_of(columns) for name, columns in TABLES.items()},
    "report.html": page_with("<h2>The worst series</h2>"),
}


def output(folder: Path, export: bool = False) -> Output:
    return Output(folder, "study", FILES).exporting(export)


def is_saved(folder: Path) -> bool:
    return (folder / RECORD).exists()


def write(folder: Path, plan: StudyPlan, facts: Mapping[str, Any], outcomes: Iterable[Outcome]) -> None:
    """Into a folder that nobody sees yet. One outcome per member, each read only when its turn comes."""
    naming, entries, ends = Naming(plan, folder), [], Ends()
    with table(folder / "series.csv", TABLES["series.csv"]) as writer:
        for member, outcome in zip(plan.members, outcomes, strict=True):
            rows, standing, exhibit = (outcome.pop(key, ()) for key in ("correlations", "standing", "exhibit"))
            entries.append(entry := naming.entry(member, outcome))
            writer.writerows([as_text(entry["name"]), *row] for row in rows)
            if standing:
                ends.add(standing, exhibit and exhibit | {"series": entry["name"]})
    facts = {"options": naming.options(), **facts, "notes": naming.notes(), "versions": library_versions()}
    _write_records(folder, facts | {"series": entries}, ends.exhibits())


def save(results: Results, folder: Path, report: Report, exports: Exported | None = None) -> None:
    """A study that has been run, into another folder."""
    options, are_files = given_in(results.options), catalogue(results.options.modality).modality.inputs_are_files
    sources = [entry.source for entry in results.series]
    path = saved_from(folder, has_scans(options) or any(map(privacy.is_code, sources)))
    entries = [replace(entry, source=path(entry.source, "source")) if are_files else entry for entry in results.series]
    facts = {name: getattr(results, name) for name in ("labels", "positive", "fingerprints", "notes", "versions")}
    record = {"options": with_files_in(options, path), **facts, "series": list(map(asdict, entries))}
    destination = output(folder, bool(exports))
    destination.check([*named_files(results.options), *sources])
    with destination.replacing() as staged:
        (staged / "series.csv").write_bytes(gzip.decompress(results.series_csv))
        _write_records(staged, record, results.exhibits)
        completed(staged, report, exports)


def _write_records(folder: Path, record: Mapping[str, Any], exhibits: Exhibits) -> None:
    contents = {RECORD: {"format_version": FORMAT_VERSION, **record}, EXHIBITS: exhibits.model_dump()}
    for name, content in contents.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            json.dump(content, file, indent=1, allow_nan=False)


def completed(folder: Path, report: Report | None, exports: Exported | None) -> StudyResults:
    """Adds all that follows from the files that `write` wrote."""
    results = _read(folder)
    _write_rankings(results, folder)
    if results.finished and report:
        (folder / "report.html").write_bytes(report(results).encode(errors="replace"))
    for name, make in exports(results).items() if results.finished and exports else ():
        (folder / name).write_bytes(make())
    return results


def _write_rankings(results: Results, folder: Path) -> None:
    measures = sorted(results.measures, key=lambda measure: measure != results.lead)
    with (
        table(folder / "ranking.csv", TABLES["ranking.csv"]) as standings,
        table(folder / "pairs.csv", TABLES["pairs.csv"]) as pairs,
        table(folder / "trust.csv", TABLES["trust.csv"]) as trust,
    ):
        for group in results.groups() if results.finished else ():
            trust.writerows([*group, *astuple(row)] for row in shares(results, group))
            for measure, ranking in rank(results, group, measures).items():
                standings.writerows([*group, *measure, *astuple(row)] for row in ranking.rows)
                pairs.writerows([*group, *measure, *astuple(row)] for row in ranking.pairs)


def load(folder: Path) -> StudyResults:
    return read_whole(folder / RECORD, lambda: _read(folder))


def _read(folder: Path) -> StudyResults:
    record = parse(folder / RECORD, StudyRecord, "saved study", FORMAT_VERSION, 256 * MB)
    exhibits = _exhibits(folder / EXHIBITS)
    try:
        return _results(record, exhibits, folder)
    except (ValueError, KeyError, TypeError, OSError, csv.Error) as error:
        raise InputError(
            f"The study in '{folder.name}' is damaged: its series.csv does not fit its {RECORD} ({brief(error)}). "
            "Run it again.",
            "damaged_study",
        ) from None


def _exhibits(path: Path) -> Exhibits:
    """A study of an earlier release has none."""
    return parse(path, Exhibits, "saved study", FORMAT_VERSION, 64 * MB) if path.exists() else Exhibits()


def _compressed(path: Path) -> bytes:
    with path.open("rb") as file, gzip.GzipFile(fileobj=(packed := io.BytesIO()), mode="wb", compresslevel=1) as writer:
        shutil.copyfileobj(file, writer)
    return packed.getvalue()


def _results(record: StudyRecord, exhibits: Exhibits, folder: Path) -> StudyResults:
    opened, options = opened_from(folder), stored_request(Request, record.options.model_dump(exclude_unset=True))
    entries = record.series
    if catalogue(options.modality).modality.inputs_are_files:
        entries = [replace(entry, source=opened(entry.source, "source")) for entry in entries]
    finished = [entry for entry in entries if entry.target is not None]
    failed = [entry for entry in entries if entry.error]
    rows = {as_text(entry.name): row for row, entry in enumerate(finished)}
    asked = [one if isinstance(one, str) else one["in_memory"] for one in record.options.explainers]
    explainers = list(dict.fromkeys(chain(asked, *(entry.verdicts for entry in finished))))
    scores = _scores(folder / "series.csv", rows, explainers)
    results = StudyResults(
        options=with_files(options, opened),
        labels=record.labels,
        positive=record.positive,
        notes=record.notes,
        finished=finished,
        failed=failed,
        pending=len(record.series) - len(finished) - len(failed),
        explainers=explainers,
        measures=list(scores),
        values=np.stack(list(scores.values()), axis=1) if scores else np.empty((0, 0, len(explainers))),
        versions=record.versions,
        fingerprints=record.fingerprints,
        exhibits=exhibits,
        series=entries,
        series_csv=_compressed(folder / "series.csv"),
    )
    if finished and results.lead not in scores:
        raise ValueError("the leading measure is missing")
    return results


def _scores(path: Path, rows: Mapping[str, int], explainers: list[str]) -> dict[Measure, np.ndarray]:
    """(series, explainers) for each measure."""
    scores: dict[Measure, np.ndarray] = {}
    seen = set()
    with path.open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            measure = Measure(line["driver"], line["distance"], line["correlation"])
            value = float(line["value"] or "nan")
            if None in line.values() or measure.driver not in ("theta", "confidence") or abs(value) > 1.001:
                raise ValueError("a row is garbled")
            if measure not in scores:
                scores[measure] = np.full((len(rows), len(explainers)), np.nan)
            seen.add(row := rows[line["series"]])
            scores[measure][row, explainers.index(line["explainer"])] = value
    if len(seen) < len(rows):
        raise ValueError("some series are missing")
    return scores
