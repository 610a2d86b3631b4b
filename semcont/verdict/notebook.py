"""What lets a result draw itself in Jupyter."""

from collections.abc import Callable
from typing import Any, ClassVar


class DrawsItself:
    draw: ClassVar[Callable[[Any], str]]  # given by the package, since the views lie above the results

    def _repr_html_(self) -> str:
        return DrawsItself.draw(self)
