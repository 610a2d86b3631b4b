"""Finding a series that the user made: files, a folder, a zip, a multi-frame image or an array."""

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
from semcont.core.files import MB, check_file, read_file, refusing
from semcont.core.series import check_count
from semcont.modalities.image.formats.decoding import SUFFIXES, pages
from semcont.modalities.image.formats.page import Page, split_alpha
from semcont.modalities.image.ready.arrays import MAX_ARCHIVE_BYTES, Stored, arrays_in, members_of
from semcont.modalities.image.ready.maps import maps_among
from semcont.modalities.image.ready.order import Order, arrange
from semcont.modalities.image.reference import MAX_IMAGE_BYTES

Pages = Iterator[tuple[str, Page]]  # each with the name of its file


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

    def pages(self) -> Pages:
        return self.decode(self.files)

    def in_order(self, order: Order) -> "Stack":
        if len(self.files) < 2:
            return self
        places, notes = arrange(self.files, order, self.listed)
        return replace(self, files=tuple(self.files[place] for place in places), notes=(*notes, *self.notes))


def find(source: Sequence[str] | np.ndarray) -> Stack:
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
    count = _animated_frames(path)
    check_count(count)
    return Stack(partial(_decode_files, path.parent), count, (PurePath(path.name),))


def is_litter(path: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in ("__macosx", "thumbs.db", "desktop.ini") for part in path.parts)


def _animated_frames(path: Path) -> int:
    """These formats tell their length without being decoded. What is wrong with a file is said on decoding it."""
    with suppress(Exception), Image.open(path, formats=("GIF", "PNG", "WEBP")) as image:
        return getattr(image, "n_frames", 1)
    return 1


def _from_files(files: Iterable[PurePath], decode: Callable[[Sequence[PurePath]], Pages], where: str) -> Stack:
    images, others = [], []
    for path in files:
        if path.suffix.lower()[1:] in SUFFIXES:
            images.append(path)
            check_count(len(images))
        else:
            others.append(path.name)
    if not images:
        raise InputError(
            f"{where} holds no images. Give PNG, JPEG, TIFF or WebP frames, or one .npz by itself.", "no_frames"
        )
    left_out = Note(f"Files that are not images were left out: {', '.join(sorted(others)[:5])}.", "files_left_out")
    return Stack(decode, len(images), tuple(images), notes=(left_out,) if others else ())


def _from_list(paths: list[Path]) -> Stack:
    """Each file is named from the folder that they share, since day1/leaf.png and day2/leaf.png differ only there."""
    for path in paths:
        check_file(path, "series", MAX_ARCHIVE_BYTES)
    whole = [path.absolute() for path in paths]
    home = next((folder for folder in whole[0].parents if all(path.is_relative_to(folder) for path in whole)), None)
    files = [path.relative_to(home) for path in whole] if home else whole
    return replace(_from_files(files, partial(_decode_files, home or Path()), "The list of files"), listed=True)


def _from_folder(folder: Path) -> Stack:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_file())
    except OSError as error:
        raise InputError(
            f"The folder '{folder}' cannot be read ({error.strerror}). Check its permissions.", "unreadable_folder"
        ) from None
    files = (path for path in map(PurePath, names) if not is_litter(path))
    return _from_files(files, partial(_decode_files, folder), f"The folder '{folder.name}'")


def _decode_files(folder: Path, files: Sequence[PurePath]) -> Pages:
    for path in files:
        for page in pages(read_file(folder / path, "frame", MAX_IMAGE_BYTES), path.name):
            yield path.name, page


def _from_zip(path: Path) -> Stack:
    try:
        with zipfile.ZipFile(path) as archive:
            inside = {PurePosixPath(one.filename.replace("\\", "/")): one for one in members_of(archive, path)}
    except (zipfile.BadZipFile, OSError):
        raise InputError(
            f"'{path.name}' is damaged or is not what its name says. Save it again.", "damaged_archive"
        ) from None

    def decode(files: Sequence[PurePath]) -> Pages:
        with zipfile.ZipFile(path) as archive:
            for file in files:
                for page in pages(_unzip(archive, inside[folder / file], path), file.name):
                    yield file.name, page

    stack = _from_files((file for file in inside if not is_litter(file)), decode, f"'{path.name}'")
    folder = PurePosixPath(stack.files[0].parent)
    if any(file.parent != folder for file in stack.files):
        raise InputError(f"'{path.name}' holds images in several folders. Put one series in it.", "several_folders")
    return replace(stack, files=tuple(PurePosixPath(file.name) for file in stack.files))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    if member.file_size > MAX_IMAGE_BYTES:
        raise InputError(
            f"A frame in '{path.name}' is over the limit of {MAX_IMAGE_BYTES // MB} MB. Use smaller ones.",
            "frame_too_large",
        )
    problem = f"'{path.name}' cannot be unpacked"  # a bad checksum, a password, an unknown compression
    with refusing(problem, "Zip the frames again.", "damaged_archive"), archive.open(member) as file:
        return file.read(member.file_size)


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
    channels_first = len(shape) == 4 and shape[3] > 4 and shape[1] <= 4
    sides = shape[2:] if channels_first else shape[1:3]
    if len(shape) not in (3, 4) or frames.dtype.kind not in "buif" or frames.size == 0 or min(sides) < 5:
        raise InputError(
            f"The frames in {name} are {frames.dtype} of shape {shape}. "
            "Give numbers of shape (frames, height, width) or (frames, height, width, channels).",
            "bad_frames",
        )
    check_count(shape[0])

    def decode(files: Sequence[PurePath]) -> Pages:
        for frame in frames:
            yield name, split_alpha(np.moveaxis(frame, 0, -1) if channels_first else frame)

    return Stack(decode, shape[0])
