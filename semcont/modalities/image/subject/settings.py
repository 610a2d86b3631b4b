"""How the user marks a picture's subject."""

from typing import Annotated

from pydantic import AfterValidator, Field

from semcont.core.settings import IsFile, Numbers, OfTheInput, Settings, ShownFirst

Shares = tuple[float, ...] | None
_MOST_POINTS = 100  # each is compared with every pixel


def _box(shares: Shares) -> Shares:
    if not shares:
        return None
    if len(shares) != 4:
        raise ValueError("give left, top, right and bottom, such as 0.2,0.1,0.8,0.9")
    if not all(0 <= share <= 1 for share in shares):
        raise ValueError("the box is off the picture; give shares of it from 0 to 1, such as 0.2,0.1,0.8,0.9")
    if shares[0] >= shares[2] or shares[1] >= shares[3]:
        raise ValueError("the box is empty; give left, top, right and bottom in that order, such as 0.2,0.1,0.8,0.9")
    return shares


def _points(shares: Shares) -> Shares:
    if shares and (len(shares) % 2 or not all(0 <= share <= 1 for share in shares)):
        raise ValueError("give x and y of each point, as shares of the picture from 0 to 1, such as 0.5,0.4")
    if len(shares or ()) > 2 * _MOST_POINTS:
        raise ValueError(f"give at most {_MOST_POINTS} points, or a mask")
    return shares or None


class SubjectSettings(Settings):
    mask: Annotated[str | None, IsFile, OfTheInput] = Field(
        None, description="A picture of the same shape, white or opaque on the subject. Found for you if unset."
    )
    box: Annotated[Numbers, AfterValidator(_box), OfTheInput] = Field(
        None, description="Around the subject: left, top, right, bottom as shares of the picture, such as .2,.1,.8,.9."
    )
    on: Annotated[Numbers, AfterValidator(_points), OfTheInput] = Field(
        None,
        title="Points on it",
        description="Points that belong to the subject: x,y,x,y and so on, as shares of the picture.",
    )
    off: Annotated[Numbers, AfterValidator(_points), OfTheInput] = Field(
        None, title="Points off it", description="Points that do not belong to it."
    )
    name: Annotated[str | None, OfTheInput, ShownFirst] = Field(  # type: ignore[misc, assignment]
        None,
        title="Name of the subject",
        max_length=60,
        description="Your word for it, such as bird. The model's label if unset.",
    )

    @classmethod
    def prefix(cls) -> str:
        return "subject"  # `name` is a setting here
