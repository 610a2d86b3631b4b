"""Filling a hole with patches of the picture around it, from coarse to fine, after Wexler and others (2007).

Fills that only spread colours inward leave a smear in the subject's shape, which a model may still recognise.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

_PATCH = 7
_FINEST = 112  # patches are matched at no larger a side than this
_ROUNDS = (5, 3, 1)  # at a quarter, a half and all of that size
_SMOOTHINGS = 10
_MARGIN = 0.02  # of the side: stray hairs and blurred edges lie there, and would stay as a ghost
_GRAIN = 8  # how much it counts, beside a colour
_LEEWAY = 1.0  # a patch this much worse than the best may be taken, or one patch would repeat as a pattern
_MOST_SOURCES, _FEWEST_SOURCES = 4000, 12


def hole_for(subject: np.ndarray) -> np.ndarray:
    """The subject with a margin, unless that leaves nothing to fill it from."""
    hole = ndimage.distance_transform_edt(subject == 0) <= _MARGIN * np.sqrt(subject.size)
    return subject > 0.5 if hole.all() else hole


def spread(pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The known pixels, and between them the colours of ever wider surroundings."""
    if known.all() or not known.any():
        return pixels
    weight = _shrunk(known[..., None].astype(np.float32), 2)
    coarse = spread(_shrunk(pixels * known[..., None], 2) / weight.clip(min=1e-6), weight[..., 0] > 0)
    wide = coarse.repeat(2, 0).repeat(2, 1)[: len(pixels), : pixels.shape[1]]
    for _ in range(_SMOOTHINGS):
        wide = np.where(known[..., None], pixels, ndimage.uniform_filter(wide, 3, mode="nearest", axes=(0, 1)))
    return wide


def filled(pixels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """Nothing outside the hole changes, and nothing inside it is used."""
    # Grain is matched as one more channel, or the smoothest patches would win everywhere.
    smooth = spread(np.dstack([pixels, _grain(pixels, hole)]), ~hole)
    unit = -(-max(hole.shape) // _FINEST)
    padding = [(0, -side % (4 * unit)) for side in hole.shape]
    whole, missing = np.pad(smooth, [*padding, (0, 0)], "edge"), np.pad(hole, padding, "edge")
    matches, last = None, 0
    for factor, rounds in zip((4 * unit, 2 * unit, unit), _ROUNDS, strict=True):
        level, gap = _shrunk(whole, factor), _shrunk(missing[..., None], factor)[..., 0] > 0
        if matches is not None:
            level = _pasted(level, gap, matches, last // factor)
        targets, sources = _corners(gap)
        if len(sources) < _FEWEST_SOURCES:
            continue
        for _ in range(rounds):
            matches, last = _matched(level, targets, sources), factor
            level = _pasted(level, gap, matches, 1)
    if matches is None:
        return smooth[..., :-1]
    # The patches also cover a ring around the hole. What they get wrong there is spread inward, which hides the seam.
    pasted = _pasted(whole, np.ones_like(missing), matches, last)[: len(hole), : hole.shape[1], :-1]
    return np.where(hole[..., None], pasted + spread(pixels - pasted, ~hole), pixels).clip(0, 1)


def _grain(pixels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    grey = spread(pixels.mean(axis=-1, keepdims=True), ~hole)[..., 0]
    detail = np.abs(grey - ndimage.gaussian_filter(grey, 1.5)) * ~hole
    near = ndimage.gaussian_filter((~hole).astype(np.float32), 2).clip(min=1e-6)
    return (_GRAIN * ndimage.gaussian_filter(detail, 2) / near).clip(0, 1)


def _shrunk(values: np.ndarray, factor: int) -> np.ndarray:
    even = np.pad(values, [(0, -len(values) % factor), (0, -values.shape[1] % factor), (0, 0)], "edge")
    return even.reshape(len(even) // factor, factor, -1, factor, even.shape[2]).mean(axis=(1, 3), dtype=np.float32)


def _corners(gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The top left corners of the patches that are to be replaced, and of those that are whole."""
    if min(gap.shape) < _PATCH:
        return np.empty((0, 2), int), np.empty((0, 2), int)
    touches = sliding_window_view(gap, (_PATCH, _PATCH)).any(axis=(2, 3))
    targets, sources = np.argwhere(touches), np.argwhere(~touches)
    is_on_grid = (targets % 2 == 0) | (targets == np.array(touches.shape) - 1)
    return targets[is_on_grid.all(axis=1)], sources[:: 1 + len(sources) // _MOST_SOURCES]


def _matched(level: np.ndarray, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each target with the source that is most like it, as (N, 2, 2)."""
    # Whole numbers add up exactly in any order, so the match does not depend on the threads.
    colours = (level[..., np.unique(np.linspace(0, level.shape[2] - 1, 4).round().astype(int))] * 127).round()
    windows = sliding_window_view(colours, (_PATCH, _PATCH), axis=(0, 1))
    wanted, offered = (windows[*corners.T].reshape(len(corners), -1) for corners in (targets, sources))
    errors = (wanted**2).sum(axis=1)[:, None] - 2 * wanted @ offered.T + (offered**2).sum(axis=1)
    best = ((errors + 1) * (1 + _LEEWAY * np.random.default_rng(0).random(errors.shape, np.float32))).argmin(axis=1)
    return np.stack([targets, sources[best]], axis=1)


def _pasted(level: np.ndarray, gap: np.ndarray, matches: np.ndarray, scale: int) -> np.ndarray:
    """The gap as a blend of the matched patches, each of which counts most at its middle."""
    side = _PATCH * scale
    bell = np.exp(-((np.linspace(-2.2, 2.2, side)) ** 2), dtype=np.float32)
    weight = np.outer(bell, bell)[..., None]
    total, weights = np.zeros_like(level), np.zeros((*gap.shape, 1), np.float32)
    for (top, left), (row, column) in (matches * scale).tolist():
        total[top : top + side, left : left + side] += weight * level[row : row + side, column : column + side]
        weights[top : top + side, left : left + side] += weight
    return np.where(gap[..., None] & (weights > 0), total / weights.clip(min=1e-12), level)
