"""Finding a series that the user made: files, a folder, a zip, a multi-frame image, a volume, a video or an array."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

import numpy as np
from PIL import Image

from semcont.core.errors import InputError, Note
from semcont.core.extras import need
from semcont.core.files import MAX_ARCHIVE_BYTES, MB, START, check_file, read_file, refusing, start_of
from semcont.core.folders import is_litter
from semcont.core.series import check_count
from semcont.modalities.image.formats import kinds
from semcont.modalities.image.formats.decoding import pages, reel
from semcont.modalities.image.formats.page import Page, from_array, has_channels_first
from semcont.modalities.image.formats.reel import Reel
from semcont.modalities.image.ready.arrays import Stored, arrays_in, members_of
from semcont.modalities.image.ready.maps import maps_among
from semcont.modalities.image.ready.order import Order, arrange
from semcont.modalities.image.reference import MAX_IMAGE_BYTES

Pages = Iterator[tuple[str, Page]]  # each with the name of its file
Read = Callable[[PurePath, bool], bytes]  # a file, or only as much as tells its kind


@dataclass(frozen=True)
class Stack:
    """A series that has been found but not decoded."""

    decode: Callable[[Sequence[PurePath]], Pages]
    count: int  # the frames that it has at least
    files: tuple[PurePath, ...] = ()  # where there is an order to choose
    listed: bool = False
    thetas: np.ndarray | None = None
    notes: tuple[Note, ...] = ()
    destination: str | None = None
    maps: dict[str, Stored] = field(default_factory=dict)
    axis: str = "Theta"  # what its thetas measure
    reel: Reel | None = None
    read_dicom: Callable[[PurePath], bytes] | None = None  # where all its files are DICOM
    has_scans: bool = False  # then no note may name a file

    def pages(self) -> Pages:
        return self.decode(self.files)

    def in_order(self, order: Order) -> "Stack":
        if len(self.files) < 2:
            return self
        files, notes = self.files, self.notes
        if self.read_dicom and order in ("auto", "name"):
            need("pydicom", "dicom", "The series is of DICOM files")
            from semcont.modalities.image.ready.slices import in_slice_order

            files, how, remarks = in_slice_order(files, self.read_dicom, as_listed=order == "auto" and self.listed)
            notes = (*remarks, *notes)
            if how:
                return replace(self, files=files, count=len(files), notes=(how, *notes))
        places, how_named = arrange(files, order, self.listed, named=not self.has_scans)
        return replace(self, files=tuple(files[place] for place in places), notes=(*how_named, *notes))


def find(source: Sequence[str] | np.ndarray, plane: str = "axial") -> Stack:
    if isinstance(source, np.ndarray):
        return _from_array(source, "the array")
    paths = [Path(path) for path in source]
    if len(paths) > 1:
        return _from_list(paths)
    path = paths[0]
    if path.is_dir():
        return _from_folder(path)
    check_file(path, "series", MAX_ARCHIVE_BYTES)
    if path.suffix.lower() in (".npz", ".npy"):
        return _from_numpy_file(path)
    if path.suffix.lower() == ".zip":
        return _from_zip(path)
    if found := reel(path, plane):
        return of_reel(found, range(found.count), path.name)
    count = _animated_frames(path)
    check_count(count)
    return Stack(partial(_decode, partial(_read, path.parent)), count, (PurePath(path.name),))


def of_reel(found: Reel, numbers: Sequence[int], name: str) -> Stack:
    def decode(files: Sequence[PurePath]) -> Pages:
        return ((name, page) for page in found.pages(numbers))

    stack = Stack(decode, len(numbers), reel=found)
    return stack if found.seconds is None else replace(stack, thetas=found.seconds[numbers], axis="Time (seconds)")


def _animated_frames(path: Path) -> int:
    """These formats tell their length without being decoded. What is wrong with a file is said on decoding it."""
    with suppress(Exception), Image.open(path, formats=("GIF", "PNG", "WEBP")) as image:
        return getattr(image, "n_frames", 1)
    return 1


def _from_files(files: Iterable[PurePath], read: Read, where: str) -> Stack:
    images, others, has_scans = [], [], False
    for path in files:
        has_scans = has_scans or kinds.is_scan(read(path, True), path.name)
        if kinds.is_named_a_picture(path) or _is_dicom(path, read):
            images.append(path)
            check_count(len(images))
        else:
            others.append(path.name)
    if not images:
        raise InputError(
            f"{where} holds no images. Give PNG, JPEG, TIFF, WebP or DICOM frames, or the very folder that holds "
            "them; or one video, volume or .npz by itself.",
            "no_frames",
        )
    left_out = Note(f"Files that are not images were left out: {', '.join(sorted(others)[:5])}.", "files_left_out")
    notes = (left_out,) if others else ()
    stack = Stack(partial(_decode, read), len(images), tuple(images), notes=notes, has_scans=has_scans)
    is_dicom = all(_is_dicom(path, read) for path in images)
    return replace(stack, read_dicom=lambda path: read(path, False)) if is_dicom else stack


def _is_dicom(path: PurePath, read: Read) -> bool:
    return kinds.is_dicom(read(path, True), path.name)


def _decode(read: Read, files: Sequence[PurePath]) -> Pages:
    for path in files:
        for page in pages(read(path, False), path.name):
            yield path.name, page


def _read(folder: Path, path: PurePath, only_start: bool) -> bytes:
    return start_of(folder / path) if only_start else read_file(folder / path, "frame", MAX_IMAGE_BYTES)


def _from_list(paths: list[Path]) -> Stack:
    """Each file is named from the folder that they share, since day1/leaf.png and day2/leaf.png differ only there."""
    for path in paths:
        check_file(path, "series", MAX_ARCHIVE_BYTES)
    whole = [path.absolute() for path in paths]
    home = next((folder for folder in whole[0].parents if all(path.is_relative_to(folder) for path in whole)), None)
    files = [path.relative_to(home) for path in whole] if home else whole
    return replace(_from_files(files, partial(_read, home or Path()), "The list of files"), listed=True)


def _from_folder(folder: Path) -> Stack:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_file())
    except OSError as error:
        raise InputError(
            f"The folder '{folder}' cannot be read ({error.strerror}). Check its permissions.", "unreadable_folder"
        ) from None
    files = (path for path in map(PurePath, names) if not is_litter(path))
    return _from_files(files, partial(_read, folder), f"The folder '{folder.name}'")


def _from_zip(path: Path) -> Stack:
    try:
        archive = zipfile.ZipFile(path)  # it stays open for as long as the stack lives
    except (zipfile.BadZipFile, OSError):
        raise InputError(
            f"'{path.name}' is damaged or is not what its name says. Save it again.", "damaged_archive"
        ) from None
    inside = {PurePosixPath(one.filename.replace("\\", "/")): one for one in members_of(archive, path)}

    def read(file: PurePath, only_start: bool) -> bytes:
        member = inside[PurePosixPath(file)]
        if member.file_size > MAX_IMAGE_BYTES and not only_start:
            words = f"A frame in '{path.name}' is over the limit of {MAX_IMAGE_BYTES // MB} MB. Use smaller ones."
            raise InputError(words, "frame_too_large")
        problem = f"'{path.name}' cannot be unpacked"  # a bad checksum, a password, an unknown compression
        with refusing(problem, "Zip the frames again.", "damaged_archive"), archive.open(member) as opened:
            return opened.read(START if only_start else member.file_size)

    whole = _from_files((file for file in inside if not is_litter(file)), read, f"'{path.name}'")
    folder = whole.files[0].parent
    if any(file.parent != folder for file in whole.files):
        raise InputError(f"'{path.name}' holds images in several folders. Put one series in it.", "several_folders")
    names = (PurePosixPath(file.name) for file in whole.files)
    stack = _from_files(names, lambda file, only_start: read(folder / file, only_start), "")
    return replace(stack, notes=whole.notes, has_scans=whole.has_scans)


def _from_numpy_file(path: Path) -> Stack:
    arrays, name = arrays_in(path), f"'{path.name}'"
    if len(arrays) == 1:
        return _from_array(next(iter(arrays.values())), name)
    known = {key.lower(): array for key, array in arrays.items()} | arrays
    others = [key for key in arrays if key.lower() not in ("thetas", "theta", "destination")]
    others = [key for key in others if not key.lower().startswith("map_")]
    if "frames" not in known and len(others) != 1:
        raise InputError(
            f"{name} has no array named 'frames', only: {', '.join(list(arrays)[:10])}. "
            "Save it with numpy.savez(file, frames=..., thetas=...).",
            "no_frames",
        )
    stack = _from_array(known.get("frames") or known[others[0]], name)
    if thetas := known.get("thetas") or known.get("theta"):
        stack = replace(stack, thetas=_thetas(thetas, name))
    if destination := known.get("destination"):
        if destination.size != 1:
            raise InputError(f"The destination in {name} is not one class. Give a name or an index.", "bad_destination")
        stack = replace(stack, destination=str(destination.whole().astype(str).item()))
    return replace(stack, maps=maps_among(arrays))


def _thetas(stored: Stored, name: str) -> np.ndarray:
    check_count(stored.size)
    if stored.dtype.kind not in "uif" or not np.isfinite(thetas := stored.whole()).all():
        raise InputError(f"The thetas in {name} are not all finite numbers. Give one number per frame.", "bad_thetas")
    return thetas.astype(np.float64).ravel()


def _from_array(frames: np.ndarray | Stored, name: str) -> Stack:
    shape = frames.shape
    sides = shape[2:] if has_channels_first(shape[1:]) else shape[1:3]
    if len(shape) not in (3, 4) or frames.dtype.kind not in "buif" or frames.size == 0 or min(sides) < 5:
        raise InputError(
            f"The frames in {name} are {frames.dtype} of shape {shape}. "
            "Give numbers of shape (frames, height, width) or (frames, height, width, channels).",
            "bad_frames",
        )
    check_count(shape[0])

    def decode(files: Sequence[PurePath]) -> Pages:
        for frame in frames:
            yield name, from_array(frame)

    return Stack(decode, shape[0])
