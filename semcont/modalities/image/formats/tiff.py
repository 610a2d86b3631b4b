"""Which pages of a TIFF are its frames, which are channels, and which only thumbnails."""

import io
import logging
import math
from collections.abc import Iterator

import numpy as np
from tifffile import TiffFile, TiffPage, TiffPageSeries

from semcont.core.errors import InputError, Note
from semcont.modalities.image.formats import tiff_page
from semcont.modalities.image.formats.page import Page, check_size, from_bands

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # its remarks are not about what we then read
_SMALLER_LEFT_OUT = Note("read without the file's thumbnails and smaller copies", "thumbnails_left_out")


def pages(data: bytes, name: str) -> Iterator[Page]:
    with TiffFile(io.BytesIO(data)) as file:
        stored = _stored(file, data)
        full = _full_sized(stored)
        for tiff in full:
            tiff_page.check(tiff, name)
        offsets = {tiff.offset for tiff in full}
        stacks = [series for series in file.series if series.keyframe.offset in offsets]
        if any(_is_hyperstack(series) for series in stacks):
            found = (page for series in stacks for page in _hyperstack(series, name))
        else:
            found = (page for tiff in full for page in tiff_page.read(tiff, data))
        for page in found:
            if len(full) < len(stored):
                page.notes.append(_SMALLER_LEFT_OUT)
            yield page


def _stored(file: TiffFile, data: bytes) -> list[TiffPage]:
    found = []
    for entry in file.pages:
        found.append(entry.aspage())
        found.extend(child.aspage() for child in found[-1].pages or ())
    # tifffile stops quietly where a file is cut off.
    end = file.pages.next_page_offset
    if not found or end is None or any(data[end : end + file.tiff.offsetsize]):
        raise EOFError("it ends before its last page")
    return found


def _full_sized(stored: list[TiffPage]) -> list[TiffPage]:
    """Many programs do not flag their thumbnails and pyramid levels, so half the size or less counts as one too."""
    own = [tiff for tiff in stored if not tiff.is_reduced and not tiff.is_mask] or stored
    largest = max(own, key=lambda tiff: tiff.imagewidth * tiff.imagelength)
    height, width = math.ceil(largest.imagelength / 2), math.ceil(largest.imagewidth / 2)
    return [tiff for tiff in own if tiff is largest or tiff.imagelength > height or tiff.imagewidth > width]


def _page_axes(series: TiffPageSeries) -> list[tuple[str, int]]:
    """The axes along which a series runs over its pages, with their lengths."""
    axes, pages_left = [], series.size // series.keyframe.size
    for axis, length in zip(series.axes, series.shape, strict=True):
        if length > 1 and pages_left > 1:
            axes.append((axis, length))
            pages_left //= length
    # Unnamed, as from an array of (frames, channels, height, width). Two or four would be mistaken for colours.
    if len(axes) == 2 and axes[1][0] == "Q" and axes[1][1] not in (2, 4):
        axes[1] = ("C", axes[1][1])
    return axes


def _has_channels(series: TiffPageSeries) -> bool:
    """A plain grey stack is often saved as channels. So channels alone are colours only if three, or a composite."""
    axes = dict(_page_axes(series))
    if "C" not in axes or series.keyframe.samplesperpixel > 1:
        return False
    imagej = series.keyframe.parent.imagej_metadata or {}
    return len(axes) > 1 or axes["C"] == 3 or imagej.get("mode") == "composite"


def _is_hyperstack(series: TiffPageSeries) -> bool:
    """Whether its frames are something else than its pages, one by one."""
    return len(_page_axes(series)) > 1 or _has_channels(series) or series.is_truncated or _is_sliced_by_row(series)


def _is_sliced_by_row(series: TiffPageSeries) -> bool:
    """tifffile saves an array of (H, W, 5) as H pages that are 5 pixels wide."""
    if series.kind != "shaped" or len(series.shape) < 3:
        return False
    height, width, bands = series.shape[-3:]
    return (
        series.keyframe.imagewidth == bands
        and max(bands + 1, 8) <= min(height, width)
        and (bands < 8 or height == width)
    )


def _hyperstack(series: TiffPageSeries, name: str) -> Iterator[Page]:
    first = series.keyframe
    if _is_sliced_by_row(series):
        check_size(name, series.size // series.shape[-1], series.shape[-1])
        yield from (from_bands(frame) for frame in series.asarray().reshape(-1, *series.shape[-3:]))
        return
    frames = _frames(series, name)
    # ImageJ may describe only the first page, and store the others behind it. Those are never compressed.
    whole = series.asarray().reshape(-1, *first.shape) if series.is_truncated else None
    for indices in frames:
        planes = [series.asarray(key=index) if whole is None else whole[index] for index in indices]
        if len(planes) == 1:
            yield from tiff_page.from_array(planes[0], first)
        else:
            yield tiff_page.from_channels(planes, first)


def _frames(series: TiffPageSeries, name: str) -> list[list[int]]:
    """For each frame, the pages that are its channels. An OME series can go on in other files; those are left out."""
    axes = _page_axes(series)
    names, lengths = [axis for axis, _ in axes], [length for _, length in axes]
    grid = np.arange(math.prod(lengths)).reshape(lengths)
    has_channels = _has_channels(series)
    grid = np.moveaxis(grid, names.index("C"), -1) if has_channels else grid[..., None]
    frames = {}
    for place in np.ndindex(grid.shape[:-1]):
        if here := [index for index in grid[place].tolist() if series.is_truncated or series[index] is not None]:
            frames[place] = here
    extents = [len(set(along)) for along in zip(*frames, strict=True)]
    if max(extents, default=1) < len(frames):
        raise InputError(
            f"'{name}' is a hyperstack of {' by '.join(map(str, extents))} pictures, such as times by slices, and a "
            "series runs one way. Save one slice over time, or one time's slices.",
            "hyperstack",
        )
    check_size(name, series.keyframe.imagelength * series.keyframe.imagewidth, max(map(len, frames.values())))
    return list(frames.values())
