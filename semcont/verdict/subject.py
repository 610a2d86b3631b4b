"""What a map should do when one thing in a scene changes and the rest stays, and whether it did."""

from typing import Literal, NamedTuple


class Story(NamedTuple):
    """What a variation does to the subject."""

    expects: Literal["stay", "follow", "leave"]  # of a map that lies on it
    meanwhile: str  # such as "while the background changed"
    depends_on: str  # what a model needs if it loses the class, such as "the background"
