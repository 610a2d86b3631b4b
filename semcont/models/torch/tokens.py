"""Where a transformer's tokens lie on the picture."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor

from semcont.models.torch.watching import Calls

_EARLIEST = 4  # tensors with so many tokens; the very first may have its axes the other way round
_SPECIAL = 8  # at most so many tokens stand for the class and the like


def as_tokens(tensor: Tensor) -> Tensor:
    """(tokens, channels) of one picture, whether its batch comes first or second."""
    return tensor[0] if len(tensor) == 1 else tensor[:, 0]


def token_count(shape: tuple[int, ...]) -> int:
    """0 if this is no shape for one picture's tokens."""
    return shape[0] * shape[1] if len(shape) == 3 and 1 in shape[:2] else 0


def measured_grids(run: Callable[[Tensor], object], picture: Tensor) -> dict[int, np.ndarray]:
    """By number of tokens: the (h, w) token at each place.

    Before any attention, a change to the top row of pixels reaches only the top row of tokens, and likewise the left.
    """
    top, left = picture.clone(), picture.clone()
    top[..., 0, :] += 1
    left[..., 0] += 1
    plain, with_top, with_left = (_earliest_tokens(run, one) for one in (picture.clone(), top, left))
    grids: dict[int, np.ndarray] = {}
    for count in plain:
        for before, after_top, after_left in zip(plain[count], with_top[count], with_left[count], strict=False):
            grid = _grid(_changed(before, after_top), _changed(before, after_left), count)
            if grid is not None:
                grids.setdefault(count, grid)
    return grids


def usual_grid(count: int, aspect: float) -> np.ndarray | None:
    """For tokens that were mixed before they could be measured: a few special ones, then square patches by rows."""
    width = int((count / aspect) ** 0.5)
    height = round(width * aspect)
    if width > 1 and 0 <= count - height * width <= _SPECIAL:
        return np.arange(count - height * width, count).reshape(height, width)
    return None


def _earliest_tokens(run: Callable[[Tensor], object], picture: Tensor) -> dict[int, list[np.ndarray]]:
    found: dict[int, list[np.ndarray]] = defaultdict(list)

    def keep(_name: str, _number: int, _source: Any, result: Tensor) -> Tensor:
        count = token_count(result.shape)
        if count > 1 and result.is_floating_point() and len(found[count]) < _EARLIEST:
            found[count].append(as_tokens(result).detach().cpu().numpy().copy())
        return result

    with Calls(keep):
        run(picture)
    return found


def _changed(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # an attention mask holds infinities
        change = np.abs(after - before).max(axis=1)
    return np.flatnonzero(change > 0.01 * change.max())


def _grid(top: np.ndarray, left: np.ndarray, count: int) -> np.ndarray | None:
    """None unless the two edges meet in their first token and span an unbroken run of most tokens."""
    if not (top.size and left.size and top[0] == left[0] and count / 2 < top.size * left.size <= count):
        return None
    grid = left[:, None] + (top - top[0])
    unbroken = np.array_equal(np.sort(grid, axis=None), top[0] + np.arange(grid.size))
    return grid if unbroken and grid.max() < count else None
