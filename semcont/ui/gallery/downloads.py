"""Taking a gallery away."""

import io
import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from semcont.core.files import MB
from semcont.core.folders import FINISHED
from semcont.core.limits import limits
from semcont.questions.explain import saved
from semcont.questions.explain.record import Explanation, Gallery
from semcont.report.gallery import words
from semcont.report.gallery.figure import MOST
from semcont.report.gallery.page import gallery_exports, pages, report
from semcont.ui.gallery.finding import Found
from semcont.ui.text import Files, download_menu, offered

_PART_MB = 500  # Streamlit holds a download in memory, so a large gallery comes in parts


def show(gallery: Gallery, name: str, found: Found) -> None:
    folder, allowed = gallery.home.path, limits()
    most = MB * min(_PART_MB, allowed.job_mb / 6 if allowed else _PART_MB)
    starts = _starts(folder, (folder / saved.RECORD).stat().st_mtime_ns, most, gallery)
    files: Files = {}
    for number, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True), 1):
        part = f"Everything, {number} of {len(starts)}", f"maps-{number}.zip"
        label, ending = part if starts[1:] else ("Everything", "maps.zip")
        files[f"{label} (zip)"] = ending, partial(pack, gallery, gallery[start:end], is_first=not start)
    files["Report (HTML)"] = "report.html", lambda: report(gallery, links=False)
    files["Every map's check (CSV)"] = saved.TABLE, (folder / saved.TABLE).read_bytes
    shown = None if found.is_all or not found.explanations else found.explanations
    files |= offered(gallery_exports(gallery, shown))
    menu = download_menu(f"{words.title(gallery)} {words.model_name(gallery)}", name, files)
    which = f"of the {len(shown):,} that you have picked" if shown else f"of each {gallery.terms.subject} in turn"
    together = " Unpack all parts into one folder." * bool(starts[1:])
    menu.caption(f"The figure has the first maps {which}, up to {MOST}.{together}", width=420)


def _files(one: Explanation) -> list[str]:
    return [one.overlay_file, one.map_file, f"{FINISHED}/{one.trial}.json"]


@st.cache_resource(max_entries=16, show_spinner=False)
def _starts(folder: Path, written: int, most: float, _gallery: Gallery) -> list[int]:
    """The place of each part's first map."""
    starts, size = [0], 0
    for place, one in enumerate(_gallery):
        with suppress(OSError):
            own = sum((folder / file).stat().st_size for file in _files(one))
            if size and size + own > most:
                starts, size = [*starts, place], 0
            size += own
    return starts


def pack(gallery: Gallery, some: Sequence[Explanation], is_first: bool) -> bytes:
    """The folder that `semcont explain` would have written. It is packed on disk, and so is in memory only once."""
    folder = gallery.home.path
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            if is_first:
                with io.TextIOWrapper(archive.open(saved.RECORD, "w"), "utf-8") as record:
                    saved.write_record(gallery, record)
                archive.write(folder / saved.TABLE, saved.TABLE)
                for name, make in pages(gallery).items():
                    archive.writestr(name, make())
            for file in dict.fromkeys(file for one in some for file in _files(one)):
                archive.write(folder / file, file, None if file.endswith((".npy", ".json")) else zipfile.ZIP_STORED)
        packed.seek(0)
        return packed.read()
