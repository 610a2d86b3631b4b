"""Pictures of more than colour: which of their bands a model gets, and which three are shown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note, count
from semcont.modalities.image.canvas import MAX_BANDS
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.formats.unreadable import MAX_PIXELS
from semcont.modalities.image.settings import ImageSettings

KEY = "image.bands"
_MOST_ROWS = 20_000
_ON_BANDS = ("bands_as_colours", "bands_left_out", "bands_unchosen")


def _places(chosen: Sequence[float] | None, bands: int) -> list[int]:
    if chosen and max(chosen) > bands:
        raise InputError(
            f"{KEY} names band {max(chosen):g}, but the picture has {count(bands, 'band')}.", "no_band", KEY
        )
    return [int(number) - 1 for number in chosen] if chosen else [0, 1, min(2, bands - 1)]


def _in_words(places: list[int]) -> str:
    if len(places) == 1:
        return f"band {places[0] + 1} as grey"
    return "bands {}, {} and {} as red, green and blue".format(*(place + 1 for place in places))


def shown(frames: np.ndarray, settings: Mapping[str, Any]) -> np.ndarray:
    """(..., H, W, C) frames as grey or colour ones."""
    if frames.shape[-1] in (1, 3):
        return frames
    return frames[..., _places(ImageSettings.parse(settings).bands, frames.shape[-1])]


def further_bands(page: Page) -> int | None:
    """The page's number of bands, if it has more than its colours and their alpha."""
    is_banded = page.alpha_is_guessed or any(note.code in _ON_BANDS for note in page.notes)
    return page.bands.shape[2] if is_banded and page.bands is not None else None


def for_model(page: Page, chosen: Sequence[float] | None, channels: int | None) -> Page:
    """The page with the bands that a model of so many channels gets. With None, those to display."""
    bands = page.pixels if page.bands is None else page.bands
    own, notes = bands.shape[2], [note for note in page.notes if note.code not in _ON_BANDS]
    if channels not in (None, 1, 3):
        if own != channels:
            words = f"The model takes {channels} bands, but the picture has {own}. Give one with all the model's bands."
            raise InputError(words, "band_count")
        words = f"given to the model with all {own} bands, and shown with {_in_words(_places(chosen, own))}"
        notes.append(Note(f"{words} ({KEY} changes this)", "bands_shown", KEY))
    elif chosen:
        bands = bands[..., _places(chosen, own)]
        notes.append(Note(f"read with {_in_words(_places(chosen, own))}", "bands_chosen"))
    elif channels is None or not any(note.code == "bands_unchosen" for note in page.notes):
        return page
    elif own != channels:
        words = f"The picture has {own} bands, and the model takes grey or colour. Choose one or three as {KEY}."
        raise InputError(words, "too_many_bands", KEY)
    return replace(page, pixels=bands, alpha=None, profile=None, premultiplied=False, notes=notes)


def gathered(pages: Iterator[Page], channels: int | None, chosen: Sequence[float] | None = None) -> Iterator[Page]:
    """One file's pages. Grey ones are the bands of one picture, if the model takes bands or some are chosen."""
    takes_bands = channels not in (None, 1, 3)
    first = list(islice(pages, 1))
    is_grey = bool(first) and first[0].bands is None and first[0].pixels.shape[2] == 1
    if not (is_grey and (takes_bands or max(chosen or [1]) > 1)):
        return chain(first, pages)
    # tifffile may save (H, W, bands) as a page for each row.
    by_row = takes_bands and first[0].pixels.shape[1] == channels
    most = min(4 * MAX_PIXELS // first[0].pixels.size, _MOST_ROWS if by_row else MAX_BANDS)
    first += islice(pages, most)
    fits = by_row or len(first) == channels or not takes_bands
    if not (fits and 1 < len(first) <= most) or len({page.pixels.shape for page in first}) > 1:
        return chain(first, pages)
    planes = [page.pixels[..., 0] for page in first]
    if len(first) != channels and by_row:
        return iter([replace(first[0], pixels=np.stack(planes))])
    notes = [*first[0].notes, Note(f"made of {len(first)} pages as its bands", "pages_as_bands")]
    return iter([replace(first[0], pixels=np.dstack(planes), notes=notes)])
