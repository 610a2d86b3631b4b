"""The ways to cut an (H, W, C) plane, a picture or a spectrogram, into hideable parts. Batches are (n, C, H, W)."""

from collections.abc import Callable
from functools import lru_cache
from math import isqrt, prod

import numpy as np
from scipy import ndimage

from semcont.core.features import MOST_COMPONENTS, Components, Cut, Features, Masks
from semcont.core.model import Model
from semcont.core.runtime import Native


def blobs(size: tuple[int, ...], seed: int) -> np.ndarray:
    """A smooth random map."""
    grid = np.random.default_rng(seed).random((8, 8))
    return ndimage.zoom(grid, np.divide(size, 8), order=1, mode="nearest", grid_mode=True)


def border_colour(image: np.ndarray) -> np.ndarray:
    return np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0)


def mean_colour(image: np.ndarray) -> np.ndarray:
    # Summed in float64, so that the mean of a flat picture is exactly its colour.
    return image.mean(axis=(0, 1), dtype=np.float64).astype(np.float32)


def fill_colour(frame: np.ndarray, fill: str) -> np.ndarray:
    if fill == "black":
        return np.zeros(frame.shape[-1], np.float32)
    return mean_colour(frame) if fill == "mean" else border_colour(frame)


class _Parts(Features):
    def __init__(self, model: Model, count: int, frame: np.ndarray, hidden: np.ndarray) -> None:
        """`hidden` is the frame with every part hidden, or its one colour."""
        super().__init__(model, count)
        self.size = frame.shape[:2]
        self._change = model.put_frames(frame - hidden)
        self._base = model.put_frames(np.broadcast_to(hidden, frame.shape)) if hidden.any() else None

    def _under(self, masks: Native) -> Native:
        """From (n, H, W) masks that are 1 where the frame shows."""
        batch = masks[:, None] * self._change
        if self._base is not None:
            batch += self._base
        return batch


class Pixels(_Parts):
    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        super().__init__(model, frame[..., 0].size, frame, fill_colour(frame, cut.fill))

    def showing(self, shown: Native) -> Native:
        return self._under(shown.reshape(-1, *self.size))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.size)


class Segments(_Parts):
    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        self.labels = segment(frame, cut.number, cut.method)
        hidden = _segment_means(frame, self.labels) if cut.fill == "segment_mean" else fill_colour(frame, cut.fill)
        super().__init__(model, int(self.labels.max()) + 1, frame, hidden)
        self._changed = (frame != hidden).any(axis=-1)
        self._native_labels = model.put(self.labels)

    def showing(self, shown: Native) -> Native:
        return self._under(self.model.take(shown, self._native_labels))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        return values[self.labels]

    def differ_from_fill(self) -> np.ndarray:
        return np.bincount(self.labels.ravel(), self._changed.ravel()) > 0


def segment(frame: np.ndarray, number: int, method: str) -> np.ndarray:
    """(H, W) segment numbers from 0, without gaps."""
    from skimage.segmentation import quickshift, slic

    height, width, channels = frame.shape
    is_colour = channels in (1, 3)
    # Grey is cut as colour is. Bands have no Lab values, so they are brought to about that range.
    colour = np.broadcast_to(frame, (height, width, 3 if is_colour else channels)).astype(np.float64)
    gain = 1 if is_colour else 100 / channels**0.5
    if method == "slic":
        # Below this compactness, fine texture shatters SLIC's clusters and they merge into a few.
        labels = slic(colour, number, compactness=20 / gain, sigma=0.5, start_label=0, convert2lab=is_colour)
    elif method == "quickshift":
        # As the lime package.
        labels = quickshift(gain * colour, kernel_size=4, max_dist=200, ratio=0.2, rng=0, convert2lab=is_colour)
    else:
        rows, columns = _grid_shape(number, height, width)
        labels = (np.arange(height) * rows // height)[:, None] * columns + np.arange(width) * columns // width
    return np.unique(labels, return_inverse=True)[1].reshape(height, width)


def _grid_shape(number: int, height: int, width: int) -> tuple[int, int]:
    """The rows and columns of about so many square cells."""
    rows = int(np.clip(round((number * height / width) ** 0.5), 1, number))
    return rows, round(number / rows)


def _segment_means(frame: np.ndarray, labels: np.ndarray) -> np.ndarray:
    sums = np.zeros((labels.max() + 1, frame.shape[-1]))
    np.add.at(sums, labels, frame)
    return (sums / np.bincount(labels.ravel())[:, None]).astype(np.float32)[labels]


class SoftSegments(_Parts):
    """A fixed grid whose cells fade into their neighbours. Their shares of any pixel sum to 1."""

    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        height, width = frame.shape[:2]
        rows, columns = _grid_shape(cut.number, height, width)
        self.down, self.across = tents(height, rows), tents(width, columns)
        hidden = self._cell_means(frame) if cut.fill == "segment_mean" else fill_colour(frame, cut.fill)
        super().__init__(model, len(self.down) * len(self.across), frame, hidden)
        self._native = model.put(self.down.T.astype(np.float32)), model.put(self.across.astype(np.float32))

    def _cell_means(self, frame: np.ndarray) -> np.ndarray:
        down, across = (one.T @ (one / one.sum(axis=1, keepdims=True)) for one in (self.down, self.across))
        return np.moveaxis(down @ np.moveaxis(frame, -1, 0) @ across.T, 0, -1).astype(np.float32)

    def showing(self, shown: Native) -> Native:
        return self._under(self._native[0] @ shown.reshape(-1, len(self.down), len(self.across)) @ self._native[1])

    def to_map(self, values: np.ndarray) -> np.ndarray:
        # Less one of them, so that equal values give a map that is exactly flat.
        return values[0] + self.down.T @ (values - values[0]).reshape(len(self.down), -1) @ self.across


def tents(length: int, cells: int) -> np.ndarray:
    """(cells, length): linear interpolation between the cells' centres. No cell is narrower than a pixel."""
    cells = min(cells, length)
    position = np.clip((np.arange(length) + 0.5) * cells / length - 0.5, 0, cells - 1)
    return np.maximum(0, 1 - np.abs(position - np.arange(cells)[:, None]))


def _segments(model: Model, frame: np.ndarray, cut: Cut) -> Features:
    return (SoftSegments if cut.method == "soft" else Segments)(model, frame, cut)


class Windows(_Parts):
    """Patches that overlap. A pixel's value is the mean of those of the patches on it."""

    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        self.down, self.across = (_bands(length, cut.size, cut.number) for length in frame.shape[:2])
        super().__init__(model, len(self.down) * len(self.across), frame, fill_colour(frame, cut.fill))
        self._native = model.put(self.down.T.copy()), model.put(self.across)

    def showing(self, shown: Native) -> Native:
        hidden = (1 - shown).reshape(-1, len(self.down), len(self.across))
        covers = self._native[0] @ hidden @ self._native[1]
        return self._under(1 - covers.clip(0, 1))

    def to_map(self, values: np.ndarray) -> np.ndarray:
        sums = self.down.T @ values.reshape(len(self.down), -1) @ self.across
        return sums / np.outer(self.down.sum(axis=0), self.across.sum(axis=0))


def _bands(length: int, size: float, places: int) -> np.ndarray:
    """(places, length): the rows, or the columns, that a patch covers at each place."""
    side = max(1, round(size * length))
    without_gaps = -(-length // side)
    starts = np.unique(np.linspace(0, length - side, max(places, without_gaps)).round())[:, None]
    return ((starts <= np.arange(length)) & (np.arange(length) < starts + side)).astype(np.float32)


class Cells(_Parts):
    """A coarse grid, stretched smoothly over the picture and shifted for each mask, as in the RISE paper."""

    shifts = True

    def __init__(self, model: Model, frame: np.ndarray, cut: Cut) -> None:
        super().__init__(model, cut.number**2, frame, fill_colour(frame, cut.fill))
        self.side = cut.number

    def masks(self, shown: np.ndarray, rng: Callable[[], np.random.Generator], paired: bool) -> Masks:
        """Mask n is `down[y[n]] @ grids[n] @ across[x[n]]`, so only the small grids are ever stored."""
        grids = shown.reshape(-1, self.side, self.side)
        down = _stretcher(self.size[0], self.side)
        across = np.ascontiguousarray(_stretcher(self.size[1], self.side).swapaxes(1, 2))
        y, x = rng().integers(len(down), size=len(grids)), rng().integers(len(across), size=len(grids))
        if paired:
            y[1::2], x[1::2] = y[:-1:2], x[:-1:2]
        put = self.model.put
        put_down, put_grids, put_across = (put(part.astype(np.float32)) for part in (down, grids, across))
        put_y, put_x = put(y), put(x)

        def inputs(rows: slice | np.ndarray) -> Native:
            return self._under(put_down[put_y[rows]] @ put_grids[rows] @ put_across[put_x[rows]])

        def weighted_sums(weights: np.ndarray, groups: np.ndarray) -> np.ndarray:
            """Masks with the same shift are summed as grids, and all shifts are stretched in two products."""
            count, side = len(weights), self.side
            shape = (groups.max() + 1, len(down), side, len(across), side)
            row, column = np.indices((side, side))
            cells = np.ravel_multi_index((0, 0, row, 0, column), shape)
            corners = np.ravel_multi_index((groups, y[:count], 0, x[:count], 0), shape)
            weighted = grids[:count] * weights[:, None, None]
            sums = np.bincount((corners[:, None, None] + cells).ravel(), weighted.ravel(), prod(shape))
            return np.hstack(list(down)) @ sums.reshape(shape[0], len(down) * side, -1) @ np.vstack(list(across))

        def components(keep: float) -> Components:
            """Rows and columns vary apart, so each component is a wave down times a wave across."""
            (tall, tall_sizes), (wide, wide_sizes) = (_waves(length, self.side) for length in self.size)
            values = (tall.T @ down)[y] @ (grids - keep) @ (across @ wide)[x]
            return Components(
                values.reshape(len(grids), -1),
                keep * (1 - keep) * np.outer(tall_sizes, wide_sizes).ravel(),
                lambda along: tall @ along.reshape(values.shape[1:]) @ wide.T,
            )

        return Masks(inputs, components, weighted_sums)


@lru_cache(maxsize=4)
def _waves(length: int, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The main eigenvectors of a row of masks' covariance, as columns, and their eigenvalues."""
    stretchers = _stretcher(length, cells)
    every_shift = np.hstack(list(stretchers))
    sizes, waves = np.linalg.eigh(every_shift @ every_shift.T / len(stretchers))
    main = min(cells + 2, isqrt(MOST_COMPONENTS))
    return waves[:, -main:], sizes[-main:].clip(0)


@lru_cache(maxsize=4)
def _stretcher(length: int, cells: int) -> np.ndarray:
    """(shifts, length, cells): linear interpolation from a row of cells to pixels, at each shift."""
    cell = -(-length // cells)
    pixels = np.arange(cell)[:, None] + np.arange(length)
    position = np.abs((pixels + 0.5) * cells / ((cells + 1) * cell) - 0.5)
    position = cells - 1 - np.abs(cells - 1 - position)  # mirrored at both ends
    return np.maximum(0, 1 - np.abs(position[..., None] - np.arange(cells)))


FEATURES: dict[str, Callable[[Model, np.ndarray, Cut], Features]] = {
    "cells": Cells,
    "segments": _segments,
    "windows": Windows,
    "points": Pixels,
}
