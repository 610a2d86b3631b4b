"""A run as a folder of files, as docs/formats.md describes. Nothing here draws: the caller brings the report."""

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, astuple, fields, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from semcont.core.digests import digest, key
from semcont.core.errors import InputError, Note, brief
from semcont.core.files import MB, check_file
from semcont.core.limits import limits
from semcont.core.paths import without_folders
from semcont.core.replacing import read_whole
from semcont.core.trace import Saved, Trace
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import arguments_of, named_files
from semcont.engine.scoring import Scored, scored, subjects
from semcont.store.arrays import write_npz
from semcont.store.inputs import has_scans, opened_from, saved_from, with_files, with_files_in
from semcont.store.migrations import STORED_NAMES, has_the_jumps, is_retired
from semcont.store.output import Makers, Output, arrays_named, mentions, page_with, table_of
from semcont.store.record import FORMAT_VERSION, RunRecord, read_record, record_path
from semcont.tasks.known import task_of
from semcont.verdict.continuity import Continuity, Correlation
from semcont.verdict.findings import Findings
from semcont.verdict.label import RULE

Report = Callable[[Trace, Continuity, dict[str, np.ndarray]], str]  # the last are the controls' maps
Exported = Callable[[Trace, Continuity], Makers]
MAX_TRACE_BYTES = 12288 * MB
_RECORDED = ("labels", "axis", "changes_class", "failures", "device", "versions", "unseen")
_PLACES = ("subject", "outlines", "boxes")
_COLUMNS = [field.name for field in fields(Correlation)]
_MARKS = ("format_version", "model.returns", "explain.target", "evidence.seeds", "model_behaviour", "flat_frames")
FILES = {
    "run.json": mentions(*_MARKS, least=3),
    "trace.npz": arrays_named("frames", "thetas", "log_odds"),
    "correlations.csv": table_of(_COLUMNS),
    "report.html": page_with('<h2 id="evidence">'),
}


def output(folder: Path, export: bool = False) -> Output:
    return Output(folder, "run", FILES).exporting(export)


def save(
    trace: Trace,
    folder: Path,
    report: Report | None,
    made_already: Scored | None = None,
    exports: Exported | None = None,
) -> None:
    destination = output(folder, bool(exports))
    destination.check(named_files(trace.request))
    made = texts(trace, report, made_already, folder, exports)
    with destination.replacing() as staged:
        write(trace, made, staged)


def write(trace: Trace, made: Mapping[str, bytes], folder: Path) -> None:
    """Into a folder that nobody sees yet. `made` are the trace's `texts`."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "trace.npz").open("wb") as file:
        write_arrays(trace, file)
    for name, content in made.items():
        (folder / name).write_bytes(content)


def texts(
    trace: Trace,
    report: Report | None,
    made_already: Scored | None = None,
    folder: Path | None = None,
    exports: Exported | None = None,
) -> dict[str, bytes]:
    """Every file but trace.npz, by name. Paths count from `folder`; without one, only files' names are given."""
    trace, arguments = _without_folders(trace), arguments_of(trace.request)
    scores, controls = made_already or scored(trace, subjects(trace))
    warnings = [*trace.failures.values(), *trace.warnings]
    digests = _digests(trace)
    record = {
        "format_version": FORMAT_VERSION,
        "experiment": with_files_in(arguments, saved_from(folder, has_scans(arguments))),
        **{name: getattr(trace, name) for name in _RECORDED},
        "rule": trace.saved.rule if trace.saved else RULE,
        "fingerprints": trace.fingerprints | {"frames": digests["frames"]},
        "trace_digest": key(digests, trace.target),
        "warnings": warnings,
        "codes": {note: [note.code, *note.settings] for note in warnings if isinstance(note, Note) and note.code},
        "model_behaviour": {"definition": scores.model.definition, "sentence": scores.model.sentence},
        "verdicts": {name: asdict(verdict) for name, verdict in scores.verdicts.items()},
        "answer": asdict(scores.answer),
        "controls": {name: asdict(verdict) for name, verdict in (scores.controls or scores).verdicts.items()},
        "sensitivity": asdict(scores.sensitivity),
        "flat_frames": scores.flat,
        "checks": [asdict(check) for check in scores.checks],
    }
    made = {"run.json": json.dumps(record, indent=2, allow_nan=False) + "\n"}
    made["correlations.csv"] = correlations_csv(scores)
    if report:
        made["report.html"] = report(trace, scores, controls)
    exported = {name: make() for name, make in exports(trace, scores).items()} if exports else {}
    return {name: text.encode(errors="replace") for name, text in made.items()} | exported


def _without_folders(trace: Trace) -> Trace:
    shortened = partial(without_folders, files=list(named_files(trace.request)))
    failures = {name: shortened(why) for name, why in trace.failures.items()}
    return replace(trace, failures=failures, warnings=list(map(shortened, trace.warnings)))


def _arrays(trace: Trace) -> dict[str, Any]:
    arrays = {"frames": trace.frames, "thetas": trace.thetas, "log_odds": trace.log_odds}
    for name, maps in trace.maps.items():
        arrays |= {prefix + name: part for prefix, part in trace.modality.to_arrays(trace.frames, maps).items()}
    if trace.probes is not None:
        arrays |= {"probes": trace.probes, "by_edits": np.array([trace.by_edits])}
    arrays |= {name: array for name in _PLACES if (array := getattr(trace, name)) is not None}
    arrays |= {f"repeats_{name}": stack for name, stack in trace.repeats.items()}
    for name, findings in trace.findings.items():
        arrays |= {f"{STORED_NAMES.get(part, part)}.{name}": array for part, array in findings.arrays().items()}
    return arrays | (trace.saved.arrays if trace.saved else {})


def _digests(trace: Trace) -> dict[str, str]:
    return {name: digest(array) for name, array in _arrays(trace).items()}


def write_arrays(trace: Trace, file: IO[bytes]) -> None:
    write_npz(file, _arrays(trace) | {trace.task.shown_as: trace.shown} | trace.modality.axis_arrays(trace.frames))


def correlations_csv(scores: Continuity) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    writer.writerows(map(astuple, scores.correlations))
    if scores.controls:
        writer.writerows(map(astuple, scores.controls.correlations))
    return text.getvalue()


def load(folder: str | os.PathLike) -> Trace:
    """Open a saved run, to score or draw it again without its model."""
    path = record_path(folder)
    return read_whole(path, lambda: _read(path))


def _read(path: Path) -> Trace:
    record = read_record(path, RunRecord)
    trace = _read_trace(path.with_name("trace.npz"), record)
    if not _belongs(trace, record):
        raise InputError(
            f"trace.npz does not belong to {path.name}: they are from two runs, or one was changed. "
            "Copy both again, or repeat the run.",
            "mixed_run",
        )
    return trace


def _read_trace(path: Path, record: RunRecord) -> Trace:
    check_file(path, "saved trace", MAX_TRACE_BYTES)
    request = with_files(record.experiment.request(), opened_from(path.parent))
    modality = catalogue(request.modality).modality
    task = task_of(request.settings)
    try:
        with path.open("rb") as file:
            arrays = np.load(file, allow_pickle=False)
            most = shared.job_mb * MB if (shared := limits()) else MAX_TRACE_BYTES
            if sum(member.file_size for member in arrays.zip.infolist()) > most:
                raise ValueError(f"it unpacks to over {most // MB} MB")
            retired = {name: arrays[name] for name in arrays if record.rule < RULE and is_retired(name)}
            current = {name: arrays[name] for name in arrays if name not in retired and not name.startswith("map_")}
            parts: dict[str, Any] = {name: current[name] for name in ("frames", "thetas", "log_odds")}
            parts["repeats"] = {
                name.removeprefix("repeats_"): current[name] for name in current if name.startswith("repeats_")
            }
            parts["findings"], parts["probes"] = _findings(current), current.get("probes")
            parts |= {name: current.get(name) for name in _PLACES}
            parts["by_edits"] = bool(np.any(current.get("by_edits", False)))
            names = [name.removeprefix("map_") for name in arrays if name.startswith("map_")]
            parts["maps"] = {
                name: modality.from_arrays(parts["frames"], partial(_named, arrays, name)) for name in names
            }
        if record.rule < RULE:
            parts["saved"] = Saved(record.rule, record.controls | record.verdicts, record.answer, retired)
        parts |= record.model_dump(include={*_RECORDED, "fingerprints"})
        parts["failures"] = {name: record.note(words) for name, words in record.failures.items()}
        parts["warnings"] = [record.note(words) for words in record.warnings if words not in record.failures.values()]
        trace = Trace(**parts, modality=modality, task=task, request=request, target=record.experiment.target)
        return trace.checked()
    except Exception as error:
        raise InputError(
            f"The saved run is damaged ({brief(error)}). Copy it again, or repeat it.", "damaged_run"
        ) from None


def _named(arrays: Mapping[str, np.ndarray], name: str, prefix: str) -> np.ndarray:
    return arrays[prefix + name]


def _findings(arrays: Mapping[str, np.ndarray]) -> dict[str, Findings]:
    by_name: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    parts = {stored: part for part, stored in STORED_NAMES.items()}
    for part, _, name in (entry.partition(".") for entry in arrays):
        if name:
            by_name[name][parts.get(part, part)] = arrays[f"{part}.{name}"]
    return {name: Findings(**parts) for name, parts in by_name.items()}


def _belongs(trace: Trace, record: RunRecord) -> bool:
    digests = _digests(trace)
    if record.fingerprints.get("frames") != digests["frames"]:
        return False
    if record.trace_digest is not None:
        return record.trace_digest == key(digests, trace.target)
    return has_the_jumps(trace, {name: verdict.jump for name, verdict in record.verdicts.items()})
