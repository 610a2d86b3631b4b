"""Reading a series that the user made, with her thetas and maps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path, PurePath
from typing import Annotated

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError, Note
from semcont.core.series import MAX_FRAMES, Series, check_length, reported
from semcont.core.settings import IsFile, Numbers, Settings
from semcont.core.sources import check_several, thetas_for
from semcont.modalities.image.bands import gathered
from semcont.modalities.image.canvas import Canvas
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.images import pictures
from semcont.modalities.image.ready.arrays import Stored
from semcont.modalities.image.ready.maps import MAX_GIVEN, maps_in, place_maps
from semcont.modalities.image.ready.order import Order
from semcont.modalities.image.ready.stack import Pages, Stack, of_reel
from semcont.modalities.image.settings import ImageSettings

_MOST_PAGES = 100_000  # that are counted, to pick from
_A_MOMENT = 1e-6


class SeriesSettings(Settings):
    name = "series"
    order: Order = Field(
        "auto",
        description="Auto keeps the order of files that you list, and goes by name in a folder, a zip or an upload. "
        "Name reads numbers, dates and times; the next three say how dates are written. Natural reads only digits.",
    )
    thetas: Numbers = Field(None, description="A number per frame, such as 0, 5, 10. Frames are counted if unset.")
    start: float | None = Field(None, description="Where to begin: a video's second, else a theta or a frame from 0.")
    end: float | None = Field(None, description="Where to end, likewise. The frame there is the last.")
    frames: int | None = Field(
        None,
        ge=2,
        le=MAX_FRAMES,
        description="Take at most so many frames, evenly spaced. If unset, 60 of a video, and all of anything else.",
    )
    changes_class: bool = Field(False, description="The series leads from one class into another.")
    maps: Annotated[str | None, IsFile] = Field(
        None, description="Maps that you computed elsewhere: an .npy or .npz of (frames, height, width) arrays."
    )


def given_maps(stack: Stack | None, settings: SeriesSettings) -> list[tuple[str, Stored]]:
    """The user's finished maps. Those of series.maps come first, and so keep their names in a clash."""
    path = Path(settings.maps) if settings.maps else None
    own = [(name, stored) for name, stored in stack.maps.items() if stored.path != path] if stack else []
    given = [*maps_in(path).items(), *own] if path else own
    if len(given) > MAX_GIVEN:
        raise InputError(f"The series comes with {len(given)} sets of maps. Give {MAX_GIVEN} at most.", "too_many_maps")
    return given


def picked(stack: Stack, settings: SeriesSettings) -> Stack:
    """The stack in order, and cut down to the frames that are asked for."""
    stack = stack.in_order(settings.order)
    if settings.thetas is not None:
        stack = replace(stack, thetas=np.array(settings.thetas), axis="Theta")
    most = settings.frames or (stack.reel.most if stack.reel else None)
    if most is None and settings.start is None and settings.end is None:
        return stack
    if stack.maps:
        words = "The series holds maps of all its frames. Leave series.start, series.end and series.frames unset."
        raise InputError(words, "maps_of_all_frames", "series.start", "series.end", "series.frames")
    total = stack.count if stack.reel else sum(1 for _ in islice(stack.pages(), _MOST_PAGES))
    places, axis = thetas_for(total, stack.thetas, stack.axis)
    numbers = _evenly(places, settings.start, settings.end, most)
    if len(numbers) == total:
        return stack
    words = (
        f"{len(numbers)} of its {total:,} frames are used, from {places[numbers[0]]:g} to {places[numbers[-1]]:g} "
        "(series.start, series.end and series.frames change this)."
    )
    notes = (*stack.notes, Note(words, "frames_picked", "series.start", "series.end", "series.frames"))
    whole = stack

    def decode(files: Sequence[PurePath]) -> Pages:
        if whole.reel:
            return of_reel(whole.reel, numbers, "the file").pages()
        wanted = set(numbers)
        return (page for number, page in enumerate(islice(whole.pages(), numbers[-1] + 1)) if number in wanted)

    return replace(stack, decode=decode, count=len(numbers), thetas=places[numbers] + 0.0, axis=axis, notes=notes)


def _evenly(places: np.ndarray, start: float | None, end: float | None, most: int | None) -> list[int]:
    low, high = places.min() if start is None else start, places.max() if end is None else end
    inside = np.flatnonzero((places >= low - _A_MOMENT) & (places <= high + _A_MOMENT))
    if len(inside) < min(2, len(places)):
        words = (
            f"Fewer than two frames lie between series.start and series.end. The series runs from {places.min():g} "
            f"to {places.max():g}."
        )
        raise InputError(words, "no_frames", "series.start", "series.end")
    count = min(len(inside), most or len(inside))
    return inside[np.linspace(0, len(inside) - 1, count).round().astype(int)].tolist()


def read_series(stack: Stack, canvas: Canvas, image: ImageSettings, settings: SeriesSettings) -> Series:
    given, stack = given_maps(stack, settings), picked(stack, settings)
    check_length(stack.count, canvas, len(given))
    changes: list[Note] = []
    placed, shape = [], canvas.size
    for picture in pictures(partial(_checked, stack, canvas, len(given)), image, changes, canvas.channels):
        canvas = canvas.suited(picture.shape)
        changes += [change for change in canvas.changes(picture.shape, image.fit) if change not in changes]
        placed.append(canvas.place(picture, image.fit))
        shape = picture.shape
    frames = np.stack(placed)
    del placed, picture  # the maps need the room
    check_several(len(frames))
    thetas, axis = thetas_for(len(frames), stack.thetas, stack.axis)
    maps, on_maps = placed_maps(given, len(frames), shape, canvas, image)
    notes = [*stack.notes, *(reported("The frames were", change) for change in changes), *on_maps]
    changes_class = settings.changes_class or stack.destination is not None
    return Series(frames, thetas, axis, None, changes_class, stack.destination, tuple(notes), maps)


def placed_maps(
    given: list[tuple[str, Stored]], count: int, shape: tuple[int, ...], canvas: Canvas, image: ImageSettings
) -> tuple[tuple[tuple[str, np.ndarray], ...], list[Note]]:
    """`shape` is that of the frames as they were given."""
    maps, notes = [], []
    for name, stored in given:
        values, covers = place_maps(name, stored, count, shape, canvas, image.fit)
        maps.append((name, values))
        notes.append(Note(f"The maps '{name}' were taken to cover {covers}.", "maps_placed"))
    return tuple(maps), notes


def _with_bands(pages: Pages, channels: int) -> Pages:
    for name, of_a_file in groupby(pages, key=lambda named: named[0]):
        yield from ((name, page) for page in gathered((page for _, page in of_a_file), channels))


def _checked(stack: Stack, canvas: Canvas, maps: int) -> Iterator[Page]:
    first = None
    for count, (name, page) in enumerate(_with_bands(stack.pages(), canvas.channels), 1):
        check_length(count, canvas, maps)  # a file may hold many pages
        size = f"{page.pixels.shape[1]}x{page.pixels.shape[0]}"
        first = first or (name, size)
        if size != first[1]:
            raise InputError(
                f"The frames differ in size: '{first[0]}' is {first[1]} but '{name}' is {size}. "
                "Bring them to one size, or remove the odd one.",
                "frame_sizes_differ",
            )
        yield page
