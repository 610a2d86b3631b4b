"""A file whose frames can be read in any order, and so picked from without reading them all."""

from collections.abc import Iterator, Sequence

import numpy as np

from semcont.core.errors import Note
from semcont.modalities.image.formats.page import Page


class Reel:
    count: int
    seconds: np.ndarray | None = None  # of each frame
    most: int | None = None  # frames that are taken, unless the user says

    def pages(self, numbers: Sequence[int]) -> Iterator[Page]:
        """The frames with these `numbers`, which must be ascending."""
        raise NotImplementedError

    def still(self) -> tuple[int, Note]:
        """The frame that stands for the file where one picture is wanted."""
        raise NotImplementedError
