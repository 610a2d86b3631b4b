"""The few layers that are worth a contest, whatever runs the network."""

import re
from collections.abc import Mapping

MOST_STAGES = 4


def stages(sizes: Mapping[str, tuple[int, ...]], default: str) -> list[str]:
    """From the height and width of some layers, first to last. The default is among them, and is the last stage."""
    names = list(sizes)
    names = names[: names.index(default) + 1]
    last_of_size = {sizes[name]: name for name in names}
    if len(last_of_size) > 1:
        return [name for name in names if name in last_of_size.values()][-MOST_STAGES:]
    # A transformer keeps one size. Its stages are the default's like in other blocks, from halfway on.
    alike = [name for name in names if _role(name) == _role(default)]
    blocks = alike if len(alike) > 1 else names
    return list(dict.fromkeys(blocks[-(-len(blocks) * sixths // 6) - 1] for sixths in (3, 4, 5, 6)))


def deepest(shapes: Mapping[str, tuple[int, ...]], outputs: Mapping[str, tuple[int, ...]]) -> str | None:
    """For a model that tells where things are: the last of its coarsest layers, given as channels, height and width.

    A segmenter's later ones are all but its answer, and those with no more channels than that are the answer itself.
    """
    answer = min(next(iter(outputs.values())))
    inner = [name for name, (channels, *_) in shapes.items() if channels != answer]
    return min(reversed(inner), key=lambda name: shapes[name][1] * shapes[name][2], default=None)


def _role(name: str) -> str:
    """Without the number of its block, as in `blocks.7.norm1`."""
    return re.sub(r"(?<=[._])\d+", "", name)
