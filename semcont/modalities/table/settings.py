"""How a table is read."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from semcont.core.settings import IsFile
from semcont.modalities.sheets import SheetSettings, Text
from semcont.models.settings import ModelSettings

MAX_FEATURES = 1000


def _joined(value: Any) -> Any:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


class TableSettings(SheetSettings):
    name = "table"
    row: int = Field(0, ge=0, description="Which row to explain. They count from 0, after the header.")
    columns: Annotated[Text, BeforeValidator(_joined)] = Field(
        None, description="Those that the model takes, in its order and with commas: titles, or numbers from 1."
    )
    background: Annotated[str | None, IsFile] = Field(
        None, description="A table whose rows give a hidden column its values. If unset, the table itself."
    )
    background_rows: int = Field(
        100, ge=1, le=1000, description="How many of those rows are used. Each hidden input runs once for every one."
    )


class TableModelSettings(ModelSettings):
    missing: Literal["auto", "yes", "no"] = Field(
        "auto", title="Takes missing values", description="Auto is yes where the model shows that it does."
    )
