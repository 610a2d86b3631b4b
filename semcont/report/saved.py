"""A run as a folder of files. docs/saved-runs.md describes the format."""

import csv
import io
import json
import os
from dataclasses import asdict, astuple, fields
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from semcont.classifiers.catalogue import is_hub
from semcont.errors import InputError, brief
from semcont.experiment import FILE_KEYS, Experiment, load_plugins
from semcont.files import MB, atomic, check_file, read_file
from semcont.metrics.continuity import Continuity, Correlation
from semcont.scoring import score
from semcont.trace import Trace

FORMAT_VERSION = 1
MAX_TRACE_BYTES = 12288 * MB
_TRACE = TypeAdapter(Trace)
_STACKS = {"maps": "map_", "repeats": "repeats_", "deletion": "deletion_"}  # and their prefixes in trace.npz
_RECORDED = ("experiment", "labels", "axis", "changes_class", "failures", "device", "versions", "fingerprints")


def save(trace: Trace, folder: str | os.PathLike) -> None:
    """Write run.json, trace.npz, correlations.csv and, where Plotly is installed, report.html."""
    write(contents(trace, with_report=find_spec("plotly") is not None), Path(folder).expanduser())


def contents(trace: Trace, with_report: bool) -> dict[str, bytes]:
    """The files by name. run.json is last, so that its presence marks a run as whole."""
    scores = score(trace)
    record = {
        "format_version": FORMAT_VERSION,
        **{name: getattr(trace, name) for name in _RECORDED},
        "warnings": [*trace.failures.values(), *trace.warnings],
        "model_behaviour": asdict(scores.model),
        "verdicts": {name: asdict(verdict) for name, verdict in scores.verdicts.items()},
        "controls": {name: asdict(verdict) for name, verdict in (scores.controls or scores).verdicts.items()},
        "sensitivity": asdict(scores.sensitivity),
        "flat_frames": scores.flat,
        "checks": [asdict(check) for check in scores.checks],
    }
    texts = {"correlations.csv": correlations_csv(scores)}
    if with_report:
        from semcont.report.page import report

        texts["report.html"] = report(trace, scores)
    texts["run.json"] = json.dumps(record, indent=2, allow_nan=False) + "\n"
    return {"trace.npz": trace_npz(trace)} | {name: text.encode(errors="replace") for name, text in texts.items()}


def trace_npz(trace: Trace) -> bytes:
    arrays: dict[str, Any] = {name: getattr(trace, name) for name in ("frames", "thetas", "probabilities", "log_odds")}
    for part, prefix in _STACKS.items():
        arrays |= {prefix + name: stack for name, stack in getattr(trace, part).items()}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def write(files: dict[str, bytes], folder: Path) -> None:
    try:
        for name, content in files.items():
            with atomic(folder / name) as file:
                file.write(content)
    except OSError as error:
        raise InputError(
            f"The run cannot be written to '{folder}' ({error.strerror}). Choose another folder."
        ) from None


def correlations_csv(scores: Continuity) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(field.name for field in fields(Correlation))
    writer.writerows(map(astuple, scores.correlations + (scores.controls.correlations if scores.controls else [])))
    return text.getvalue()


def _record_path(path: str | os.PathLike) -> Path:
    path = Path(path).expanduser()
    return path / "run.json" if path.is_dir() else path


def read_record(path: str | os.PathLike) -> dict[str, Any]:
    path = _record_path(path)
    data = read_file(path, "saved run", 64 * MB)
    try:
        record = json.loads(data)
        newer = record["format_version"] > FORMAT_VERSION
        if not newer:
            record["experiment"]["settings"].keys()
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"'{path.name}' is damaged or is not a saved run. Give a run.json that semcont wrote."
        ) from None
    if newer:
        raise InputError(
            f"'{path.name}' was saved by a newer semcont (format {record['format_version']}). Upgrade to open it."
        )
    return record


def load(folder: str | os.PathLike) -> Trace:
    """Open a saved run, to score or draw it again without its model."""
    load_plugins()  # for their titles and colour maps
    record = read_record(folder)
    path = _record_path(folder).with_name("trace.npz")
    check_file(path, "saved trace", MAX_TRACE_BYTES)
    try:
        with path.open("rb") as file:
            arrays = np.load(file, allow_pickle=False)
            if sum(member.file_size for member in arrays.zip.infolist()) > MAX_TRACE_BYTES:
                raise ValueError(f"it unpacks to over {MAX_TRACE_BYTES // MB} MB")
            return _TRACE.validate_python(
                {name: arrays[name] for name in ("frames", "thetas", "log_odds")}
                | {name: record[name] for name in _RECORDED}
                | {
                    part: {key.removeprefix(prefix): arrays[key] for key in arrays.files if key.startswith(prefix)}
                    for part, prefix in _STACKS.items()
                }
                | {
                    "target": record["experiment"]["target"],
                    "warnings": [text for text in record["warnings"] if text not in record["failures"].values()],
                }
            ).checked()
    except Exception as error:
        raise InputError(f"The saved run is damaged ({brief(error)}). Copy it again, or repeat it.") from None


def to_repeat(path: str | os.PathLike) -> Experiment:
    """The experiment of a saved run. Paths count from run.json, and a file that has gone is looked for beside it."""
    folder = _record_path(path).parent
    saved = read_record(path)["experiment"]

    def located(source: Any) -> Any:
        if not isinstance(source, str) or not any(slash in source for slash in "/\\") or is_hub(source):
            return source
        places = (folder / source, folder / PureWindowsPath(source).name)
        return str(next((place for place in places if place.exists()), places[0]))

    sources = [(name, saved.get(name)) for name in ("model", "image", "series")]
    if isinstance(saved.get("explainers"), list):
        sources += [("explainer", one) for one in saved["explainers"]]
    for name, source in sources:
        if isinstance(source, dict):
            raise InputError(
                f"The {name} of this run was a Python object, which run.json cannot hold. Repeat it from Python."
            )
    saved |= {name: located(saved.get(name)) for name in ("model", "image", "labels")}
    if isinstance(saved.get("series"), list):
        saved["series"] = [located(part) for part in saved["series"]]
    saved["settings"] = {key: located(value) if key in FILE_KEYS else value for key, value in saved["settings"].items()}
    try:
        return Experiment(**saved)
    except TypeError as error:
        raise InputError(f"The experiment in '{path}' is damaged ({brief(error)}). Correct it.") from None
