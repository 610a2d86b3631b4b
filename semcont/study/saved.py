"""A study as a folder of files. docs/studies.md describes the format."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, astuple, fields
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from pydantic import TypeAdapter

from semcont.errors import InputError, brief
from semcont.files import MB, atomic, read_file
from semcont.metrics.continuity import Correlation
from semcont.runner import library_versions
from semcont.study.outcome import Outcome
from semcont.study.plan import Plan
from semcont.study.ranking import Pair, Standing, rank
from semcont.study.results import Entry, Group, Measure, Results

FORMAT_VERSION = 1
RECORD = "study.json"
TABLES = ("series.csv", "ranking.csv", "pairs.csv")
_ENTRIES = TypeAdapter(list[Entry])


def as_text(name: str) -> str:
    """A name that no spreadsheet takes for a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@'")) or name.startswith(tuple("\t\r\n")) else name


@contextmanager
def _text_file(path: Path) -> Iterator[TextIO]:
    try:
        with atomic(path) as file, io.TextIOWrapper(file, "utf-8", errors="replace", newline="") as text:
            yield text
    except OSError as error:
        raise InputError(
            f"'{path}' cannot be written ({error.strerror}). Close it if it is open, or make room, and run it again."
        ) from None


@contextmanager
def table(path: Path, columns: Iterable[str]) -> Iterator[Any]:
    with _text_file(path) as file:
        yield _writer(file, columns)


def _writer(file: TextIO, columns: Iterable[str]) -> Any:
    file.write(",".join(columns) + "\n")
    # Quoted, or a spreadsheet that splits at semicolons would find a formula in the middle of a name.
    return csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)


def _columns(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]


def keep(folder: Path, key: str, outcome: Outcome) -> None:
    with _text_file(folder / "finished" / f"{key}.json") as file:
        json.dump(outcome, file, allow_nan=False)


def kept(folder: Path, key: str) -> Outcome | None:
    """None if it is missing or damaged, and must be computed again."""
    try:
        outcome = json.loads((folder / "finished" / f"{key}.json").read_bytes())
        return outcome if outcome["correlations"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def is_saved(folder: Path) -> bool:
    return (folder / RECORD).exists()


def begin(folder: Path) -> None:
    """Remove an earlier study's tables, which would pass for this one's if it were stopped."""
    if is_saved(folder):
        for name in (*TABLES, "report.html", RECORD):
            try:
                (folder / name).unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"'{folder / name}' cannot be replaced ({error.strerror}). Close it.") from None


def write(folder: Path, plan: Plan, facts: Mapping[str, Any], outcomes: Iterable[Outcome]) -> None:
    """One outcome per member, each read only when its turn comes. study.json is last, and marks a study as whole."""
    entries = []
    with table(folder / "series.csv", ["series", *_columns(Correlation)]) as writer:
        for member, outcome in zip(plan.members, outcomes, strict=True):
            writer.writerows([as_text(member.name), *row] for row in outcome.pop("correlations", ()))
            entries.append(asdict(member) | outcome)
    record = {"format_version": FORMAT_VERSION, "options": plan.options, **facts, "notes": plan.notes}
    record |= {"versions": library_versions(), "series": entries}
    results = _results(record, folder)
    _write_rankings(results, folder)
    if results.finished and find_spec("plotly"):
        from semcont.study.page import report

        with _text_file(folder / "report.html") as file:
            file.write(report(results))
    with _text_file(folder / RECORD) as file:
        json.dump(record, file, indent=1, allow_nan=False)


def _write_rankings(results: Results, folder: Path) -> None:
    where = [*Group._fields, *Measure._fields]
    measures = sorted(results.measures, key=lambda measure: measure != results.lead)
    with (
        table(folder / "ranking.csv", [*where, *_columns(Standing)]) as standings,
        table(folder / "pairs.csv", [*where, *_columns(Pair)]) as pairs,
    ):
        for group in results.groups() if results.finished else ():
            for measure, ranking in rank(results, group, measures).items():
                standings.writerows([*group, *measure, *astuple(row)] for row in ranking.standings)
                pairs.writerows([*group, *measure, *astuple(row)] for row in ranking.pairs)


def load(folder: Path) -> Results:
    data = read_file(folder / RECORD, "study", 256 * MB)
    try:
        record = json.loads(data)
        if record["format_version"] <= FORMAT_VERSION:
            return _results(record, folder)
    except (ValueError, KeyError, TypeError, IndexError, OSError, csv.Error) as error:
        raise InputError(f"The study in '{folder.name}' is damaged ({brief(error)}). Run it again.") from None
    raise InputError(f"The study was saved by a newer semcont (format {record['format_version']}). Upgrade to open it.")


def _results(record: Mapping[str, Any], folder: Path) -> Results:
    entries = _ENTRIES.validate_python(record["series"])
    finished = [entry for entry in entries if entry.target is not None]
    failed = [entry for entry in entries if entry.error]
    rows = {as_text(entry.name): row for row, entry in enumerate(finished)}
    explainers = list(dict.fromkeys(chain(record["options"]["explainers"], *(entry.verdicts for entry in finished))))
    scores: dict[Measure, np.ndarray] = {}
    seen = set()
    with (folder / "series.csv").open(encoding="utf-8", newline="") as file:
        for line in csv.DictReader(file):
            measure = Measure(line["driver"], line["distance"], line["correlation"])
            if measure not in scores:
                scores[measure] = np.full((len(finished), len(explainers)), np.nan)
            seen.add(row := rows[line["series"]])
            scores[measure][row, explainers.index(line["explainer"])] = float(line["value"] or "nan")
    if len(seen) < len(finished):
        raise ValueError("series.csv lacks some series")
    values = np.stack(list(scores.values()), axis=1) if scores else np.empty((0, 0, len(explainers)))
    facts = {name: record[name] for name in ("options", "labels", "positive", "notes")}
    pending = len(entries) - len(finished) - len(failed)
    facts |= {"finished": finished, "failed": failed, "pending": pending}
    return Results(**facts, explainers=explainers, measures=list(scores), values=values)
