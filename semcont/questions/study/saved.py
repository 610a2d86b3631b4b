"""A study as a folder of files, as docs/studies.md describes. Nothing here draws: the caller brings the report."""

import csv
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError, brief
from semcont.core.files import MB
from semcont.core.replacing import read_whole
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue
from semcont.engine.preparing import library_versions
from semcont.engine.trial import Outcome
from semcont.questions.study.naming import Naming
from semcont.questions.study.plan import StudyPlan
from semcont.questions.study.ranking import Pair, RankingRow, rank
from semcont.questions.study.results import Group, Measure, Results, StudyRecord
from semcont.questions.study.trust import Share, shares
from semcont.store.inputs import opened_from, with_files
from semcont.store.migrations import stored_request
from semcont.store.output import Output, mentions, page_with, table_of
from semcont.store.record import parse
from semcont.store.spreadsheets import as_text, table
from semcont.verdict.continuity import Correlation

Report = Callable[[Results], str]
FORMAT_VERSION = 1
RECORD = "study.json"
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
    **{name: table_of(columns) for name, columns in TABLES.items()},
    "report.html": page_with("<h2>The worst series</h2>"),
}


def output(folder: Path) -> Output:
    return Output(folder, "study", FILES)


def is_saved(folder: Path) -> bool:
    return (folder / RECORD).exists()


def write(
    folder: Path, plan: StudyPlan, facts: Mapping[str, Any], outcomes: Iterable[Outcome], report: Report | None
) -> Results:
    """Into a folder that nobody sees yet. One outcome per member, each read only when its turn comes."""
    naming, entries = Naming(plan, folder), []
    with table(folder / "series.csv", TABLES["series.csv"]) as writer:
        for member, outcome in zip(plan.members, outcomes, strict=True):
            rows, entry = outcome.pop("correlations", ()), naming.entry(member, outcome)
            writer.writerows([as_text(entry["name"]), *row] for row in rows)
            entries.append(entry)
    record = {"format_version": FORMAT_VERSION, "options": naming.options(), **facts}
    record |= {"notes": naming.notes(), "versions": library_versions(), "series": entries}
    with (folder / RECORD).open("w", encoding="utf-8", newline="") as file:
        json.dump(record, file, indent=1, allow_nan=False)
    results = _read(folder)
    _write_rankings(results, folder)
    if results.finished and report:
        (folder / "report.html").write_bytes(report(results).encode(errors="replace"))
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


def load(folder: Path) -> Results:
    return read_whole(folder / RECORD, lambda: _read(folder))


def _read(folder: Path) -> Results:
    record = parse(folder / RECORD, StudyRecord, "saved study", FORMAT_VERSION, 256 * MB)
    try:
        return _results(record, folder)
    except (ValueError, KeyError, TypeError, OSError, csv.Error) as error:
        raise InputError(
            f"The study in '{folder.name}' is damaged: its series.csv does not fit its {RECORD} ({brief(error)}). "
            "Run it again.",
            "damaged_study",
        ) from None


def _results(record: StudyRecord, folder: Path) -> Results:
    opened, options = opened_from(folder), stored_request(Request, record.options.model_dump(exclude_unset=True))
    entries = record.series
    if catalogue(options.modality).modality.inputs_are_files:
        entries = [replace(entry, source=opened(entry.source, "source")) for entry in entries]
    finished = [entry for entry in entries if entry.target is not None]
    failed = [entry for entry in entries if entry.error]
    rows = {as_text(entry.name): row for row, entry in enumerate(finished)}
    explainers = list(dict.fromkeys(chain(record.options.explainers, *(entry.verdicts for entry in finished))))
    scores = _scores(folder / "series.csv", rows, explainers)
    results = Results(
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
