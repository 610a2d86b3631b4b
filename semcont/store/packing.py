"""A dashboard's run as a zip, out and in."""

import io
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from semcont.core.digests import file_digest
from semcont.core.errors import InputError, brief
from semcont.core.files import MB
from semcont.core.limits import limits
from semcont.core.request import Request
from semcont.core.trace import Trace
from semcont.engine import privacy
from semcont.engine.requests import arguments_of
from semcont.store import quotas, saved, visitors
from semcont.store.inputs import files_in, is_upload, with_files
from semcont.store.places import RESULTS, folder, keep, name_of

_LEFT_OUT = "Scans may name a patient, so they are left out. To repeat the run, give them again.\n"


def portable(request: Request) -> Request:
    """With its uploads at paths relative to a download."""
    return with_files(request, lambda value, slot: f"inputs/{slot}/{Path(value).name}" if is_upload(value) else value)


def _uploads(asked: Request) -> dict[str, Path]:
    """The folder of each upload, by field or setting."""
    named = files_in(arguments_of(asked))
    return {slot: Path(one).parent for slot, values in named.items() for one in values if is_upload(one)}


def with_scans(asked: Request) -> list[str]:
    """The fields and settings whose uploads are private, and so are left out of a download."""
    folders = _uploads(asked)
    slots = [slot for slot, home in folders.items() if any(privacy.is_scan(str(one)) for one in home.glob("*"))]
    return [*slots, "series.maps"] if {asked.modality, "series"} & set(slots) and "series.maps" in folders else slots


def pack(run: str, trace: Trace, report: saved.Report) -> bytes:
    """The run as a zip, with the uploads that repeating it needs."""
    asked = visitors.request(run)
    folders, private = (_uploads(asked), with_scans(asked)) if asked else ({}, [])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("trace.npz", "w", force_zip64=True) as file:
            saved.write_arrays(trace, file)
        for name, content in saved.texts(replace(trace, request=portable(trace.request)), report).items():
            archive.writestr(name, content)
        for slot, home in folders.items():
            if slot in private:
                archive.writestr(f"inputs/{slot}/left-out.txt", _LEFT_OUT)
                continue
            for path in home.glob("*"):
                archive.write(path, f"inputs/{slot}/{path.name}")
    return buffer.getvalue()


def unpack(visitor: str, files: Mapping[str, bytes]) -> str:
    """Keep an uploaded run: a zip of it, or its run.json and trace.npz."""
    found = {name: content for name, content in files.items() if name in RESULTS}
    most = shared.job_mb // 3 if (shared := limits()) else 4096
    for name in (name for name in files if name.lower().endswith(".zip")):
        try:
            with zipfile.ZipFile(io.BytesIO(files[name])) as archive:
                members = [member for member in archive.infolist() if PureWindowsPath(member.filename).name in RESULTS]
                if len(members) > len(RESULTS) or sum(member.file_size for member in members) > most * MB:
                    raise ValueError(f"it holds several runs, or over {most} MB")
                found |= {PureWindowsPath(member.filename).name: archive.read(member) for member in members}
        except Exception as error:
            raise InputError(
                f"'{name}' cannot be opened ({brief(error)}). Download the run again.", "damaged_run"
            ) from None
    if missing := [name for name in RESULTS if name not in found]:
        raise InputError(
            f"A saved run needs {' and '.join(missing)}. Upload the run's zip, or both files.", "incomplete_run"
        )
    found = {name: found[name] for name in RESULTS}
    quotas.check_room(visitor, sum(map(len, found.values())))
    with tempfile.TemporaryDirectory() as trial:
        keep(found, Path(trial))
        saved.load(trial)
    run = name_of(visitor, {name: file_digest(content) for name, content in found.items()})
    keep(found, folder(run))
    visitors.add_to_index(visitor, run)
    return run
