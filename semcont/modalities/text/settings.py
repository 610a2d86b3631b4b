"""How a user's texts are read."""

from typing import Annotated

from pydantic import Field

from semcont.core.settings import Settings
from semcont.core.tables import MAX_HEADER_ROWS

WHOLE_LINE = "all"
_Name = Annotated[str | None, Field(coerce_numbers_to_str=True, max_length=1000)]


class TextSettings(Settings):
    name = "text"
    column: _Name = Field(
        None, title="Column of texts", description="Its title, its number from 1, or 'all' for the whole line."
    )
    sheet: _Name = Field(None, description="Of an Excel file that has several: its name, or its number from 1.")
    header_rows: int | None = Field(
        None, ge=0, le=MAX_HEADER_ROWS, description="How many rows above the first text to leave out."
    )
    truncate: bool = Field(
        False, title="Cut long texts", description="Keep as much of a long text as the model reads, and drop the rest."
    )
