"""The order of DICOM files. Their names seldom tell it, and their tags do."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import PurePath

from semcont.core.errors import InputError, Note
from semcont.core.files import refusing
from semcont.modalities.image.formats.dicom import header


def in_slice_order(
    files: Sequence[PurePath], read: Callable[[PurePath], bytes], as_listed: bool
) -> tuple[tuple[PurePath, ...], Note | None, list[Note]]:
    """Those that hold a picture, a note on their order unless the tags tell none, and further notes."""
    headers = {}
    for file in files:
        with refusing(f"'{file.name}' is damaged", "Save or copy it again.", "picture_damaged"):
            headers[file] = header(read(file))
    # A file that is cut off within its tags has no picture either, but it still names its series.
    series = Counter(one.series for one in headers.values() if one.has_picture)
    if not series:
        raise InputError("None of the DICOM files holds a picture. Give those of the images.", "no_frames")
    kept = tuple(file for file in files if headers[file].has_picture or headers[file].series in ("", *series))
    notes = [] if len(kept) == len(files) else [Note("DICOM files without a picture were left out.", "files_left_out")]
    if len(series) > 1:
        if as_listed or max(series.values()) == 1:  # such as one X-ray from each visit
            return kept, None, notes
        words = f"The files belong to {len(series)} DICOM series. Put one series in a folder, or list its files."
        raise InputError(words, "several_series")
    for tag, how in (("position", "their positions in the body"), ("number", "their instance numbers")):
        keys = {file: getattr(headers[file], tag) for file in kept}
        if None not in keys.values() and len(set(keys.values())) == len(kept):
            ordered = tuple(sorted(kept, key=keys.__getitem__))
            if not as_listed:
                return ordered, Note(f"The frames are in the order of {how}.", "frame_order"), notes
            if kept not in (ordered, ordered[::-1]):
                words = f"The files are not listed in the order of {how}. For that, set series.order=name."
                notes.append(Note(words, "order_against_slices", "series.order"))
            return kept, Note("The frames are in the order in which they were listed.", "frame_order"), notes
    return kept, None, notes
