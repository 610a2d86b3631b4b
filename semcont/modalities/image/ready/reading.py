"""Reading a series that the user made, with her thetas and maps."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from semcont.core.canvas import Canvas
from semcont.core.errors import InputError, Note
from semcont.core.series import Series, check_length, reported
from semcont.core.settings import IsFile, Numbers, Settings
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.images import ImageSettings, pictures
from semcont.modalities.image.ready.arrays import MAX_ARCHIVE_BYTES, Stored
from semcont.modalities.image.ready.maps import MAX_GIVEN, maps_in, place_maps
from semcont.modalities.image.ready.order import Order
from semcont.modalities.image.ready.stack import Stack, find, is_litter

__all__ = ["MAX_ARCHIVE_BYTES", "SeriesSettings", "find", "given_maps", "is_litter", "read_series"]


class SeriesSettings(Settings):
    name = "series"
    order: Order = Field(
        "auto",
        description="Auto keeps the order of files that you list, and goes by name in a folder, a zip or an upload. "
        "Name reads numbers, dates and times; the next three say how dates are written. Natural reads only digits.",
    )
    thetas: Numbers = Field(None, description="A number per frame, such as 0, 5, 10. Frames are counted if unset.")
    changes_class: bool = Field(False, description="The series leads from one class into another.")
    maps: Annotated[str | None, IsFile] = Field(
        None, description="Maps that you computed elsewhere: an .npy or .npz of (frames, height, width) arrays."
    )


def given_maps(stack: Stack, settings: SeriesSettings) -> list[tuple[str, Stored]]:
    """Those of series.maps come first, and so keep a name that the series' own maps have too."""
    path = Path(settings.maps) if settings.maps else None
    own = [(name, stored) for name, stored in stack.maps.items() if stored.path != path]
    given = [*maps_in(path).items(), *own] if path else own
    if len(given) > MAX_GIVEN:
        raise InputError(f"The series comes with {len(given)} sets of maps. Give {MAX_GIVEN} at most.", "too_many_maps")
    return given


def read_series(stack: Stack, canvas: Canvas, image: ImageSettings, settings: SeriesSettings) -> Series:
    given = given_maps(stack, settings)
    check_length(stack.count, canvas, len(given))
    stack = stack.in_order(settings.order)
    changes: list[Note] = []
    placed, shape = [], canvas.size
    for picture in pictures(lambda: _checked(stack, canvas, len(given)), image, changes):
        changes += [change for change in canvas.changes(picture.shape, image.fit) if change not in changes]
        placed.append(canvas.place(picture, image.fit))
        shape = picture.shape
    frames = np.stack(placed)
    del placed, picture  # the maps need the room
    if len(frames) < 2:
        raise InputError(
            "The series has only one frame. Give several, or give it as an image with a variation.", "one_frame"
        )
    thetas, axis = _thetas(stack, settings, len(frames))
    notes = [*stack.notes, *(reported("The frames were", change) for change in changes)]
    maps = []
    for name, stored in given:
        values, covers = place_maps(name, stored, len(frames), shape, canvas, image.fit)
        maps.append((name, values))
        notes.append(Note(f"The maps '{name}' were taken to cover {covers}.", "maps_placed"))
    changes_class = settings.changes_class or stack.destination is not None
    return Series(frames, thetas, axis, None, changes_class, stack.destination, tuple(notes), tuple(maps))


def _checked(stack: Stack, canvas: Canvas, maps: int) -> Iterator[Page]:
    first = None
    for count, (name, page) in enumerate(stack.pages(), 1):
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


def _thetas(stack: Stack, settings: SeriesSettings, count: int) -> tuple[np.ndarray, str]:
    """With what they measure."""
    given = stack.thetas if settings.thetas is None else np.array(settings.thetas)
    if given is None:
        return np.arange(count, dtype=float), "Frame"
    if len(given) != count:
        raise InputError(
            f"The series has {count} frames but {len(given)} thetas. Give one per frame, with a point for decimals.",
            "theta_count",
        )
    return given, "Theta"
