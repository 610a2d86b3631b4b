"""Pictures of more than colour: which of their bands a model gets, and which three are shown."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from semcont.core.errors import InputError, Note, count
from semcont.modalities.image.formats.page import Page
from semcont.modalities.image.settings import ImageSettings

KEY = "image.bands"
_ON_BANDS = ("bands_as_colours", "bands_left_out", "bands_unchosen")


def _places(chosen: Sequence[float] | None, bands: int) -> list[int]:
    if chosen and max(chosen) > bands:
        raise InputError(f"{KEY} names band {max(chosen):g}, but there are {count(bands, 'band')}.", "no_band", KEY)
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


def for_model(page: Page, chosen: Sequence[float] | None, channels: int | None) -> Page:
    """The page with the bands that a model of so many channels gets. With None, those to look at."""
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


def gathered(pages: Iterator[Page], channels: int | None) -> Iterator[Page]:
    """One file's pages. Where a model takes bands, and the file has a grey page for each, they are one picture."""
    if channels is None or channels in (1, 3):
        return pages
    first = list(islice(pages, 1))
    if first and first[0].bands is None and first[0].pixels.shape[2] == 1:
        first += islice(pages, channels)
    if len(first) != channels or len({page.pixels.shape for page in first}) > 1:
        return chain(first, pages)
    notes = [*first[0].notes, Note(f"made of {channels} pages as its bands", "pages_as_bands")]
    return iter([replace(first[0], pixels=np.dstack([page.pixels for page in first]), notes=notes)])
