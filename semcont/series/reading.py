"""A series that the user made: files, a folder, a zip, a multi-frame image or an array."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import Annotated

import numpy as np
from natsort import natsorted, ns
from pydantic import Field

from semcont.errors import InputError, brief
from semcont.files import MB, check_file, read_file
from semcont.series.decoding import SUFFIXES, Page, pages, split_alpha
from semcont.series.fitting import Canvas
from semcont.series.images import ImageSettings, pictures
from semcont.series.maps import place_maps
from semcont.series.reference import MAX_IMAGE_BYTES
from semcont.series.series import Series, check_length
from semcont.settings import IsFile, Numbers, Settings

MAX_ARCHIVE_BYTES = 4096 * MB
MAX_GIVEN = 32  # explainers whose maps come with a series
Entry = tuple[PurePath, Callable[[], bytes]]


class SeriesSettings(Settings):
    name = "series"
    thetas: Numbers = Field(None, description="A number per frame, such as 0, 5, 10. Frames are counted if unset.")
    changes_class: bool = Field(False, description="The series leads from one class into another.")
    maps: Annotated[str | None, IsFile] = Field(
        None, description="Maps that you computed elsewhere: an .npy or .npz of (frames, height, width) arrays."
    )


@dataclass(frozen=True)
class Stack:
    """A series that has been found but not decoded."""

    pages: Callable[[], Iterator[tuple[str, Page]]]
    thetas: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    destination: str | None = None
    maps: dict[str, np.ndarray] = field(default_factory=dict)


def find(source: Sequence[str] | np.ndarray) -> Stack:
    if isinstance(source, np.ndarray):
        return _from_array(source, None, "the array")
    paths = [Path(path) for path in source]
    if len(paths) == 1 and paths[0].is_dir():
        inside = [path for path in paths[0].iterdir() if path.is_file() and not is_litter(PurePath(path.name))]
        return _from_entries([_file(path) for path in inside], f"The folder '{paths[0].name}'")
    for path in paths:
        check_file(path, "series", MAX_ARCHIVE_BYTES)
    if len(paths) > 1:
        return _from_entries([_file(path) for path in paths], "The list of files")
    path = paths[0]
    if path.suffix.lower() in (".npz", ".npy"):
        return _from_numpy_file(path)
    if path.suffix.lower() == ".zip":
        members = [(PurePosixPath(name.replace("\\", "/")), partial(_unzip, path, name)) for name in _members(path)]
        return _from_entries([member for member in members if not is_litter(member[0])], f"'{path.name}'")
    return Stack(partial(_decode, [_file(path)]))


def read_series(stack: Stack, canvas: Canvas, image: ImageSettings, settings: SeriesSettings) -> Series:
    def checked() -> Iterator[Page]:
        first = None
        for count, (name, page) in enumerate(stack.pages(), 1):
            check_length(count, canvas.size)
            size = f"{page.pixels.shape[1]}x{page.pixels.shape[0]}"
            first = first or (name, size)
            if size != first[1]:
                raise InputError(
                    f"The frames differ in size: '{first[0]}' is {first[1]} but '{name}' is {size}. "
                    "Bring them to one size, or remove the odd one."
                )
            yield page

    changes: list[str] = []
    frames, shape = [], canvas.size
    for picture in pictures(checked, image, changes):
        changes += [change for change in canvas.changes(picture.shape, image.fit) if change not in changes]
        frames.append(canvas.place(picture, image.fit))
        shape = picture.shape
    if len(frames) < 2:
        raise InputError("The series has only one frame. Give several, or give it as an image with a variation.")
    given = stack.thetas if settings.thetas is None else np.array(settings.thetas)
    if given is not None and len(given) != len(frames):
        raise InputError(
            f"The series has {len(frames)} frames but {len(given)} thetas. "
            "Give one per frame, with a point for decimals."
        )
    thetas, axis = (np.arange(len(frames), dtype=float), "Frame") if given is None else (given, "Theta")
    notes = [*stack.notes, *(f"The frames were {change}." for change in changes)]
    maps = {}
    for name, values in (stack.maps | (_read_maps(Path(settings.maps)) if settings.maps else {})).items():
        maps[name], covers = place_maps(name, values, len(frames), shape, canvas, image.fit)
        notes.append(f"The maps '{name}' were taken to cover {covers}.")
    changes_class = settings.changes_class or stack.destination is not None
    return Series(np.stack(frames), thetas, axis, None, changes_class, stack.destination, tuple(notes), maps)


def _file(path: Path) -> Entry:
    return PurePath(path.name), partial(read_file, path, "frame", MAX_IMAGE_BYTES)


def is_litter(path: PurePath) -> bool:
    return any(part.startswith(".") or part.lower() in ("__macosx", "thumbs.db", "desktop.ini") for part in path.parts)


def _members(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, OSError):
        raise InputError(f"'{path.name}' is damaged or is not what its name says. Save it again.") from None
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise InputError(f"'{path.name}' unpacks to over {MAX_ARCHIVE_BYTES // MB} MB. Use fewer or smaller frames.")
    return [member.filename for member in members if not member.is_dir()]


def _unzip(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.read(name)
    except Exception as error:  # a bad checksum, a password, an unknown compression
        raise InputError(f"'{path.name}' cannot be unpacked ({brief(error)}). Zip the frames again.") from None


def _from_entries(entries: list[Entry], where: str) -> Stack:
    images = [entry for entry in entries if entry[0].suffix.lower()[1:] in SUFFIXES]
    if not images:
        raise InputError(f"{where} holds no images. Give PNG, JPEG, TIFF or WebP frames, or one .npz by itself.")
    if len({path.parent for path, _ in images}) > 1:
        raise InputError(f"{where} holds images in several folders. Put one series in it.")
    order = _in_order(images)
    names = [path.name for path, _ in order]
    notes = [f"The frames are in the order {', '.join(names if len(names) < 7 else [*names[:4], '...', names[-1]])}."]
    if others := sorted({path.name for path, _ in entries} - set(names)):
        notes.append(f"Files that are not images were left out: {', '.join(others[:5])}.")
    return Stack(partial(_decode, order), notes=tuple(notes))


def _in_order(images: list[Entry]) -> list[Entry]:
    """2 comes before 10. In a name with one dot, 0.25 comes before 0.5; with more, as in a time, dots divide."""
    dividing = any(path.stem.count(".") > 1 or re.search(r"\D\.\d", path.stem) for path, _ in images)
    numbers = ns.INT if dividing else ns.FLOAT | ns.NOEXP
    return natsorted(images, key=lambda entry: entry[0].stem, alg=ns.IGNORECASE | numbers)


def _decode(entries: list[Entry]) -> Iterator[tuple[str, Page]]:
    for path, read in entries:
        for page in pages(read(), path.name):
            yield path.name, page


def _arrays(path: Path) -> dict[str, np.ndarray]:
    """An .npz's arrays by their names in lower case, or an .npy's one under the file's name."""
    if path.suffix.lower() == ".npz" or zipfile.is_zipfile(path):
        _members(path)
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return {path.stem: loaded}
            return {key.lower(): np.asarray(loaded[key]) for key in loaded.files}
    except Exception:
        raise InputError(
            f"'{path.name}' is damaged or holds pickled objects, which are never opened. "
            "Save plain arrays with NumPy, with all frames of one size."
        ) from None


def _maps_among(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {key.removeprefix("map_"): arrays[key] for key in arrays if key.startswith("map_")}


def _read_maps(path: Path) -> dict[str, np.ndarray]:
    check_file(path, "file of maps", MAX_ARCHIVE_BYTES)
    arrays = _arrays(path)
    maps = _maps_among(arrays) or {key: arrays[key] for key in arrays if key not in ("frames", "thetas", "theta")}
    if not 0 < len(maps) <= MAX_GIVEN:
        raise InputError(f"'{path.name}' holds {len(maps)} arrays of maps. Give from 1 to {MAX_GIVEN}.")
    return maps


def _from_numpy_file(path: Path) -> Stack:
    arrays = _arrays(path)
    if len(arrays) == 1:
        return _from_array(next(iter(arrays.values())), None, f"'{path.name}'")
    maps = _maps_among(arrays)
    others = [key for key in arrays if key not in ("thetas", "theta", "destination") and not key.startswith("map_")]
    if "frames" not in others and len(others) != 1:
        raise InputError(
            f"'{path.name}' has no array named 'frames', only: {', '.join(arrays)}. "
            "Save it with numpy.savez(file, frames=..., thetas=...)."
        )
    if len(maps) > MAX_GIVEN or arrays.get("destination", np.empty(1)).size != 1:
        raise InputError(f"'{path.name}' may hold up to {MAX_GIVEN} arrays of maps, and one class as its destination.")
    frames = arrays.get("frames", arrays[others[0]])
    stack = _from_array(frames, arrays.get("thetas", arrays.get("theta")), f"'{path.name}'")
    destination = str(arrays["destination"].astype(str).item()) if "destination" in arrays else None
    return replace(stack, destination=destination, maps=maps)


def _from_array(frames: np.ndarray, thetas: np.ndarray | None, name: str) -> Stack:
    if frames.ndim == 4 and frames.shape[3] > 4 and frames.shape[1] <= 4:
        frames = np.moveaxis(frames, 1, -1)
    if frames.ndim not in (3, 4) or frames.dtype.kind not in "buif" or frames.size == 0 or min(frames.shape[1:3]) < 5:
        raise InputError(
            f"The frames in {name} are {frames.dtype} of shape {frames.shape}. "
            "Give numbers of shape (frames, height, width) or (frames, height, width, channels)."
        )
    if thetas is not None:
        if thetas.dtype.kind not in "uif" or not np.isfinite(thetas).all():
            raise InputError(f"The thetas in {name} are not all finite numbers. Give one number per frame.")
        thetas = thetas.astype(np.float64).ravel()
    return Stack(lambda: ((name, split_alpha(frame)) for frame in frames), thetas)
