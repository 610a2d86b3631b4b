"""Where a transformer's tokens lie on the picture, whatever runs it."""

from collections.abc import Iterable, Mapping

import numpy as np

from semcont.core.errors import Declined
from semcont.core.runtime import Attention

_SPECIAL = 8  # at most so many tokens stand for the class and the like


def token_count(shape: tuple[int, ...]) -> int:
    """0 if this is no shape for one picture's tokens."""
    return shape[0] * shape[1] if len(shape) == 3 and 1 in shape[:2] else 0


def grid_from_edges(plain: np.ndarray, with_top: np.ndarray, with_left: np.ndarray) -> np.ndarray | None:
    """The (h, w) token at each place, from the (tokens, channels) of a picture, and of it with one edge changed.

    Before any attention, a change to the top row of pixels reaches only the top row of tokens, and likewise the left.
    None unless the two edges meet in their first token and span an unbroken run of most tokens.
    """
    top, left, count = _changed(plain, with_top), _changed(plain, with_left), len(plain)
    if not (top.size and left.size and top[0] == left[0] and count / 2 < top.size * left.size <= count):
        return None
    grid = left[:, None] + (top - top[0])
    unbroken = np.array_equal(np.sort(grid, axis=None), top[0] + np.arange(grid.size))
    return grid if unbroken and grid.max() < count else None


def _changed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # an attention mask holds infinities
        change = np.abs(after - before).max(axis=1)
    return np.flatnonzero(change > 0.01 * change.max())


def usual_grid(count: int, aspect: float) -> np.ndarray | None:
    """For tokens that were mixed before they could be measured: a few special ones, then square patches by rows."""
    width = int((count / aspect) ** 0.5)
    height = round(width * aspect)
    if width > 1 and 0 <= count - height * width <= _SPECIAL:
        return np.arange(count - height * width, count).reshape(height, width)
    return None


def attention_among(softmaxes: Iterable[np.ndarray], grids: Mapping[int, np.ndarray], aspect: float) -> Attention:
    """From every softmax of one picture's pass. Raises Declined unless all tokens attend to all in each layer."""
    layers = [one for one in softmaxes if one.ndim > 2 and one.shape[-1] > 1]
    if not layers:
        raise Declined("the model has no attention")
    count = layers[0].shape[-1]
    grid = grids.get(count, usual_grid(count, aspect))
    is_windowed = any(one.ndim > 3 and np.prod(one.shape[:-3]) > 1 for one in layers)
    if grid is None or is_windowed or any(one.shape[-2:] != (count, count) for one in layers):
        raise Declined("the model attends within windows, or pools its tokens, so its layers cannot be chained")
    return Attention([one.reshape(-1, count, count).mean(axis=0, dtype=np.float64) for one in layers], grid)
