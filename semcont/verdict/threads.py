"""Working on a few large maps at once. NumPy and SciPy let go of the interpreter for those."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_WORTH_A_THREAD, _MOST_AT_ONCE = 10_000, 2**23  # values


def each(work: Callable[[int], T], count: int, size: int) -> Iterator[T]:
    """`work(n)` for each n up to `count`, in order. `size` is the number of values that one call works on."""
    workers = min(os.cpu_count() or 1, 8, _MOST_AT_ONCE // size)
    if size < _WORTH_A_THREAD or workers < 2:
        yield from map(work, range(count))
        return
    with ThreadPoolExecutor(workers) as pool:
        for first in range(0, count, 8 * workers):  # so that results never pile up
            yield from pool.map(work, range(first, min(count, first + 8 * workers)))
