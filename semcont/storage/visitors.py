"""The dashboard's files. Whoever knows the id of a run or a study may open it, so ids cannot be guessed."""

import hashlib
import io
import json
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, TypeVar

from semcont.core.digests import key
from semcont.core.errors import InputError, brief
from semcont.core.files import MB, check_file
from semcont.core.paths import data_dir
from semcont.core.replacing import read_whole, replacing
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine.jobs import Jobs
from semcont.engine.planning import plan
from semcont.engine.running import Progress, stream
from semcont.modalities.image.patients import may_name_a_patient
from semcont.storage import saved
from semcont.storage.record import CANCELLED, with_files, with_its_order

R = TypeVar("R", bound=Request)
Kind = Literal["run", "study", "answer"]
KINDS: tuple[Kind, ...] = ("run", "study", "answer")
_PLURAL = {"run": "runs", "study": "studies", "answer": "answers"}
_LEFT_OUT = "DICOM and NIfTI files may name a patient, so they are left out. To repeat the run, put them here.\n"
_RESULTS = ("trace.npz", "run.json")


def _name(*parts: Any) -> str:
    return key(*parts)[:32]


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def folder(run: str, kind: Kind = "run") -> Path:
    if not re.fullmatch("[0-9a-f]{32}", run):
        raise InputError(f"This link names no {kind}. Check that it was copied whole.", "bad_link")
    return data_dir() / _PLURAL[kind] / run


def _shelf(visitor: str, kind: Kind = "run") -> Path:
    """An empty file for each of the visitor's runs, studies or answers."""
    return data_dir() / "visitors" / _name(visitor) / ("" if kind == "run" else _PLURAL[kind])


def _uploads(visitor: str) -> Path:
    return data_dir() / "uploads" / _name(visitor)


def _keep(files: Mapping[str, bytes], home: Path) -> None:
    with replacing(home) as staged:
        for name, content in files.items():
            (staged / name).write_bytes(content)


def keep_upload(visitor: str, files: Mapping[str, bytes]) -> list[str]:
    """Files uploaded together share a folder and keep their names, which a model's weights file needs."""
    unsafe = re.compile(r'[\0-\x1f:*?"|]|^\.*$|^\.(?=semcont-)')
    named = {unsafe.sub("_", PureWindowsPath(name).name): data for name, data in files.items()}
    home = _uploads(visitor) / _name(_digests(named))
    if not all(os.path.exists(home / name) for name in named):  # else a job may be reading them
        _keep(named, home)
    return [str(home / name) for name in named]


def create(visitor: str, request: Request, kind: Kind = "run") -> str:
    """The same visitor asking for the same thing gets the same run."""
    run = _name(visitor, request.given())
    _keep({"request.json": json.dumps(request.given()).encode()}, folder(run, kind))
    _keep({run: b""}, _shelf(visitor, kind))
    return run


def _request_text(run: str, kind: Kind) -> str:
    path = folder(run, kind) / "request.json"
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else "null"


def stored(run: str, kind: Kind, shape: type[R]) -> R | None:
    text = _request_text(run, kind)
    try:
        arguments = json.loads(text)
        return None if arguments is None else shape(**arguments)
    except (ValueError, TypeError):
        raise InputError(f"This {kind}'s request.json is damaged. Start it afresh.", "damaged_record") from None


def request(run: str) -> Request | None:
    """None for a run that was uploaded. The paths in such a run are a stranger's, and are never opened."""
    found = stored(run, "run", Request)
    return with_its_order(found) if found else None


def start(jobs: Jobs, run: str) -> None:
    """Compute a stored request. Maps that were finished before a crash or a cancel come from the cache."""
    if (asked := request(run)) is None:
        raise InputError("That run was deleted. Choose another.", "no_such_run")
    jobs.submit(run, stream(plan(asked), "auto"), _save_runs, key(asked.given()))


def _save_runs(progress: Progress, runs: list[str]) -> None:
    trace = progress.trace
    if progress.share < 1:
        trace = replace(trace, warnings=[CANCELLED, *trace.warnings])
    texts = saved.texts(trace, report=None)
    for run in runs:
        if folder(run).exists():  # else it was deleted meanwhile
            with replacing(folder(run)) as staged:
                saved.write(trace, texts, staged)


def is_saved(run: str) -> bool:
    return (folder(run) / "run.json").exists()


def written(run: str) -> int | None:
    """When the run was last saved, if it was."""
    record = folder(run) / "run.json"
    return read_whole(record, lambda: record.stat().st_mtime_ns if record.exists() else None)


def content(run: str) -> str:
    """A digest of a saved run's results."""

    def digest(name: str) -> str:
        check_file(folder(run) / name, "saved run", saved.MAX_TRACE_BYTES)
        with (folder(run) / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return read_whole(folder(run) / "run.json", lambda: _name(*map(digest, _RESULTS)))


def owns(visitor: str, run: str, kind: Kind = "run") -> bool:
    return (_shelf(visitor, kind) / folder(run, kind).name).exists()


def runs(visitor: str, kind: Kind = "run") -> dict[str, float]:
    """The visitor's runs and when each was made, newest first."""
    marks = _shelf(visitor, kind).glob("[0-9a-f]*")
    # The host may have removed old ones.
    times = {path.name: path.stat().st_mtime for path in marks if folder(path.name, kind).exists()}
    return dict(sorted(times.items(), key=lambda item: -item[1]))


def delete(visitor: str, run: str, kind: Kind = "run") -> None:
    """With it go those of the visitor's uploads that it alone used."""
    if not owns(visitor, run, kind):
        return
    gone = _request_text(run, kind)
    (_shelf(visitor, kind) / run).unlink()
    shutil.rmtree(folder(run, kind), ignore_errors=True)
    kept = "".join(_request_text(other, each) for each in KINDS for other in runs(visitor, each))
    for home in _uploads(visitor).glob("*"):
        quoted = json.dumps(str(home)).strip('"')
        if quoted in gone and quoted not in kept:
            shutil.rmtree(home, ignore_errors=True)


def delete_all(visitor: str) -> None:
    """Uploads that no run ever used go too."""
    folders = [folder(run, kind) for kind in KINDS for run in runs(visitor, kind)]
    for path in (*folders, _uploads(visitor), _shelf(visitor)):
        shutil.rmtree(path, ignore_errors=True)


def portable(asked: Request) -> tuple[Request, dict[str, Path]]:
    """The request with its uploads at paths relative to a download, and the folders that hold them here."""
    folders: dict[str, Path] = {}

    def move(value: Any, slot: str) -> Any:
        if not (isinstance(value, str) and Path(value).is_relative_to(data_dir() / "uploads")):
            return value
        folders[slot] = Path(value).parent
        return f"inputs/{slot}/{Path(value).name}"

    return with_files(asked, move), folders


def pack(run: str, trace: Trace, report: saved.Report) -> bytes:
    """The run as a zip, with the uploads that repeating it needs."""
    asked = request(run)
    folders = portable(asked)[1] if asked else {}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("trace.npz", "w", force_zip64=True) as file:
            saved.write_arrays(trace, file)
        for name, content in saved.texts(replace(trace, request=portable(trace.request)[0]), report).items():
            archive.writestr(name, content)
        for slot, home in folders.items():
            private = set(filter(may_name_a_patient, home.glob("*")))
            for path in set(home.glob("*")) - private:
                archive.write(path, f"inputs/{slot}/{path.name}")
            if private:
                archive.writestr(f"inputs/{slot}/left-out.txt", _LEFT_OUT)
    return buffer.getvalue()


def unpack(visitor: str, files: Mapping[str, bytes]) -> str:
    """Keep an uploaded run: a zip of it, or its run.json and trace.npz."""
    found = {name: content for name, content in files.items() if name in _RESULTS}
    for name in (name for name in files if name.lower().endswith(".zip")):
        try:
            with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
                members = [member for member in archive.infolist() if PureWindowsPath(member.filename).name in _RESULTS]
                if len(members) > len(_RESULTS) or sum(member.file_size for member in members) > 4096 * MB:
                    raise ValueError("it holds several runs, or over 4096 MB")
                found |= {PureWindowsPath(member.filename).name: archive.read(member) for member in members}
        except Exception as error:
            raise InputError(
                f"'{name}' cannot be opened ({brief(error)}). Download the run again.", "damaged_run"
            ) from None
    if missing := [name for name in _RESULTS if name not in found]:
        raise InputError(
            f"A saved run needs {' and '.join(missing)}. Upload the run's zip, or both files.", "incomplete_run"
        )
    found = {name: found[name] for name in _RESULTS}
    with tempfile.TemporaryDirectory() as trial:
        _keep(found, Path(trial))
        saved.load(trial)
    run = _name(visitor, _digests(found))
    _keep(found, folder(run))
    _keep({run: b""}, _shelf(visitor))
    return run
