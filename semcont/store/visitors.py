"""Each visitor's runs, studies, answers and galleries in the dashboard."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any, TypeVar

from semcont.core.digests import file_digest
from semcont.core.errors import InputError
from semcont.core.files import check_file
from semcont.core.paths import data_dir
from semcont.core.replacing import read_whole
from semcont.core.request import Request, RequestForMany
from semcont.engine.requests import given_in
from semcont.store import places, saved, uploads
from semcont.store.inputs import files_in, is_upload, with_files, with_files_in
from semcont.store.migrations import stored_request, with_modality, with_order
from semcont.store.places import RESULTS, Kind, folder, index, keep, name_of

R = TypeVar("R", bound=Request)
_STORED_UPLOAD = re.compile(r"\.\./\.\./(uploads/[0-9a-f]{32}/[0-9a-f]{32}/[^/\\]+)")
WITHDRAWN = "withdrawn"  # an empty file, in place of work whose inputs their owner has removed
HOST = "the host"  # owns the example that the dashboard opens on. No cookie can have this value


def create(visitor: str, request: Request, kind: Kind = "run") -> str:
    """The same visitor asking for the same thing gets the same run."""
    run = name_of(visitor, given_in(request))
    keep_request(run, request, kind)
    (folder(run, kind) / WITHDRAWN).unlink(missing_ok=True)
    add_to_index(visitor, run, kind)
    return run


def keep_request(run: str, request: Request, kind: Kind) -> None:
    keep({"request.json": json.dumps(with_files_in(given_in(request), _stored_upload)).encode()}, folder(run, kind))


def add_to_index(visitor: str, run: str, kind: Kind = "run") -> None:
    if not owns(visitor, run, kind):  # else it keeps its date and its name
        keep({run: b""}, index(visitor, kind))


def title(visitor: str, run: str, kind: Kind = "run") -> str:
    return (index(visitor, kind) / run).read_text(encoding="utf-8") if owns(visitor, run, kind) else ""


def rename(visitor: str, run: str, words: str, kind: Kind = "run") -> None:
    if owns(visitor, run, kind):
        made = (mark := index(visitor, kind) / run).stat().st_mtime_ns
        keep({run: words.strip().encode(errors="replace")}, mark.parent)
        os.utime(mark, ns=(made, made))


def keep_draft(visitor: str, kind: Kind, request: Request | None) -> None:
    """What is in her form, so that a reload loses none of it."""
    keep({f"{kind}.draft": json.dumps(request and given_in(request)).encode()}, places.drafts(visitor))


def draft(visitor: str, kind: Kind, shape: type[R]) -> R | None:
    path = places.drafts(visitor) / f"{kind}.draft"
    arguments = json.loads(path.read_bytes()) if path.exists() else None
    return None if arguments is None else stored_request(shape, arguments)


def _request_text(run: str, kind: Kind) -> str:
    path = folder(run, kind) / "request.json"
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else "null"


def is_withdrawn(run: str, kind: Kind = "run") -> bool:
    return (folder(run, kind) / WITHDRAWN).exists()


def stored(run: str, kind: Kind, shape: type[R]) -> R | None:
    if is_withdrawn(run, kind):
        raise InputError(
            f"This {kind} was made from the uploads of someone who has since removed all their data. "
            "It held those inputs, so it is gone too.",
            "withdrawn",
        )
    text = _request_text(run, kind)
    try:
        arguments = json.loads(text)
        return None if arguments is None else with_files(stored_request(shape, arguments), _upload)
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"This {kind}'s request.json is damaged. Start it afresh.", "damaged_record") from None


def _stored_upload(value: Any, _: str) -> Any:
    return f"../../{Path(value).relative_to(data_dir()).as_posix()}" if is_upload(value) else value


def _upload(value: Any, _: str) -> Any:
    found = isinstance(value, str) and _STORED_UPLOAD.fullmatch(value)
    return str(data_dir() / found[1]) if found else value


def uploads_of(run: str, kind: Kind) -> list[str]:
    return [str(file) for home in uploads.mentioned([folder(run, kind) / "request.json"]) for file in home.glob("*")]


def inputs_of(run: str, kind: Kind) -> list[Path]:
    """The uploads that show in its results: all but the model's files and the labels."""
    try:
        named = files_in(
            with_modality(json.loads(_request_text(run, kind)), Request if kind == "run" else RequestForMany)
        )
    except (ValueError, TypeError, AttributeError):  # so damaged that it may be any
        return list(map(Path, uploads_of(run, kind)))
    shown = (values for name, values in named.items() if name.partition(".")[0] not in ("model", "labels"))
    return [Path(path) for values in shown for one in values if is_upload(path := _upload(one, ""))]


def request(run: str) -> Request | None:
    """None for a run that was uploaded. The paths in such a run are a stranger's, and are never opened."""
    found = stored(run, "run", Request)
    return with_order(found) if found else None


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
        return file_digest(folder(run) / name)

    return read_whole(folder(run) / "run.json", lambda: name_of(*map(digest, RESULTS)))


def owns(visitor: str, run: str, kind: Kind = "run") -> bool:
    return (index(visitor, kind) / folder(run, kind).name).exists()


def runs(visitor: str, kind: Kind = "run") -> dict[str, float]:
    """The visitor's runs and when each was made, newest first."""
    marks = index(visitor, kind).glob("[0-9a-f]" * 32)
    # The host may have removed old ones.
    times = {path.name: path.stat().st_mtime for path in marks if folder(path.name, kind).exists()}
    return dict(sorted(times.items(), key=lambda item: -item[1]))


def delete(visitor: str, run: str, kind: Kind = "run") -> None:
    """With it go the questions on it, and the uploads that it alone used."""
    if owns(visitor, run, kind):
        used = uploads.mentioned([folder(run, kind) / "request.json"])
        (index(visitor, kind) / run).unlink()
        for work in (*places.questions_on(folder(run, kind)), folder(run, kind)):
            shutil.rmtree(work, ignore_errors=True)
        uploads.release(used)
