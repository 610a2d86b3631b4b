"""How pictures are read."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from semcont.core.settings import Numbers, Settings
from semcont.modalities.image.canvas import Fit


def _one_or_three(numbers: tuple[float, ...] | None) -> tuple[float, ...] | None:
    if numbers and (len(numbers) not in (1, 3) or not all(number >= 1 and number % 1 == 0 for number in numbers)):
        raise ValueError("give one band or three, counted from 1, such as 4,3,2")
    return numbers or None


def _centre_and_width(numbers: tuple[float, ...] | None) -> tuple[float, ...] | None:
    if numbers and (len(numbers) != 2 or numbers[1] <= 0):
        raise ValueError("give a centre and a width above 0, such as 40,400")
    return numbers or None


class ImageSettings(Settings):
    name = "image"
    fit: Fit = Field("crop", description="How a picture of another shape is brought to the model's.")
    white: float | None = Field(
        None, gt=0, description="The stored value that means white, such as 4095. Read from the data if unset."
    )
    background: float | None = Field(
        None, ge=0, le=1, description="The grey behind transparent pixels: 0 black, 1 white. White if unset."
    )
    window: Annotated[Numbers, AfterValidator(_centre_and_width)] = Field(
        None,
        title="Window of values",
        description="The centre and width of the values between black and white, such as 40,400 for a CT scan. "
        "A DICOM file's own if unset.",
    )
    bands: Annotated[Numbers, AfterValidator(_one_or_three)] = Field(
        None,
        description="The bands that are shown as red, green and blue, such as 4,3,2. A model of colour or grey is "
        "given just those.",
    )
    plane: Literal["axial", "coronal", "sagittal"] = Field("axial", description="How a NIfTI volume is sliced.")
