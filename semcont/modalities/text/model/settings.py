"""What a text model cannot tell about itself."""

from typing import Literal

from pydantic import Field

from semcont.models.settings import Inputs, ModelSettings


class TextModelSettings(ModelSettings):
    hide: Literal["auto", "mask", "remove"] = Field(
        "auto",
        title="Hide a word by",
        description="Auto puts the mask token in its place if there is one, and else removes it.",
    )
    mask_token: str | None = Field(
        None, min_length=1, max_length=40, description="Such as [MASK]. If unset, the tokenizer's."
    )
    inputs: Inputs = None
