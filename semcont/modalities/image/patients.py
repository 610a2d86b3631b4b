"""Keeping a patient out of the results. No tag is ever written, but exports put her name into folders' names."""

import os
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from semcont.core.errors import Note
from semcont.core.files import MB
from semcont.modalities.image.formats import kinds

WITHHELD = Note(
    "A file or folder is named after a patient, so that part of its name is replaced here. To repeat this from "
    "its saved record, put the true name back.",
    "patient_withheld",
)
_APART = r"(?<![^\W_])(?:{})(?![^\W_])"  # from other letters and digits
_SHORTEST = 4


def _first_dicom(path: Path) -> bytes | None:
    """The start of the file, or of the first DICOM file in a folder or a zip."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                with archive.open(member) as inner:
                    if kinds.is_dicom(start := inner.read(kinds.START), Path(member.filename).name):
                        return start + inner.read(MB)
        return None
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if kinds.is_dicom(kinds.start_of(file), file.name):
            with file.open("rb") as opened:
                return opened.read(MB)
    return None


def may_name_a_patient(path: Path) -> bool:
    """In its tags. A NIfTI header has free text, which converters fill with them."""
    with suppress(Exception):
        return kinds.begins_as(kinds.NIFTI, kinds.unpacked(kinds.start_of(path))) or _first_dicom(path) is not None
    return True


def _pattern(source: str) -> str | None:
    """The ways in which the patient's name and ID appear in paths."""
    with suppress(Exception):  # what is wrong with a file is said when it is read
        if start := _first_dicom(Path(source)):
            from semcont.modalities.image.formats.dicom import header

            family, given, number = header(start).patient
            words = [re.escape(word) for word in re.findall(r"[^\W_]+", f"{family} {given}")]
            whole = [r"[\W_]*".join(order) for order in (words, words[::-1])] if words[1:] else []
            alone = [re.escape(part) for part in (number, family) if len(part) >= _SHORTEST]
            return _APART.format("|".join([*whole, *alone])) if whole or alone else None
    return None


class Pseudonyms:
    """For the patients whose names or IDs are in these paths."""

    def __init__(self, sources: Iterable[Any]) -> None:
        found: dict[str, None] = {}
        for source in sources:
            pattern = _pattern(source) if isinstance(source, str) and os.path.isabs(source) else None
            if pattern and re.search(pattern, source, re.IGNORECASE):
                found[pattern] = None
        self._patterns = [re.compile(pattern, re.IGNORECASE) for pattern in found]
        self.notes = [WITHHELD] if found else []

    def hide(self, value: Any) -> Any:
        """In text, and in the text of lists and of dicts' values."""
        if isinstance(value, list | tuple):
            return type(value)(map(self.hide, value))
        if isinstance(value, dict):
            return {key: self.hide(one) for key, one in value.items()}
        if not isinstance(value, str):
            return value
        text = value
        for number, pattern in enumerate(self._patterns, 1):
            text = pattern.sub(f"patient{number}", text)
        return Note(text, value.code, *value.settings) if isinstance(value, Note) else text
