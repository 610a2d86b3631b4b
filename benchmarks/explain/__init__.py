"""What `explain` costs, how often its check is right, and whether its averages show a shortcut.

EXPLAIN narrows it to some parts, as in EXPLAIN="marks corners". A number among its words stands for the 200 photos.
With `tuning`, it runs on the inputs that the thresholds were set on.
"""

import os
from collections.abc import Callable

from benchmarks.explain import corners, costs, marks


def main() -> None:
    words = os.environ.get("EXPLAIN", "").split()
    held_out, photos = "tuning" not in words, next((int(word) for word in words if word.isdecimal()), 200)
    parts: dict[str, Callable[[], None]] = {
        "peer": lambda: costs.against_the_peer(photos),
        "passes": lambda: costs.passes(photos),
        "memory": lambda: costs.memory(photos),
        "marks": lambda: marks.on_built_models(held_out),
        "photos": lambda: marks.on_photos(held_out),
        "corners": lambda: corners.main(held_out),
    }
    for part in [part for part in parts if part in words] or parts:
        parts[part]()
