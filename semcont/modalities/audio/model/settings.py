"""What a sound model cannot tell about itself."""

from typing import Literal

from pydantic import Field

from semcont.models.settings import ModelSettings

LOWEST_RATE, HIGHEST_RATE = 4000, 96_000


class SoundModelSettings(ModelSettings):
    rate: int | None = Field(
        None,
        ge=LOWEST_RATE,
        le=HIGHEST_RATE,
        title="Sample rate",
        description="In hertz, for a model that states none.",
    )
    windows: Literal["auto", "mean", "max"] = Field(
        "auto", description="For a model that scores each window of time: which score stands for the whole sound."
    )
    hide: Literal["auto", "cells", "time"] = Field(
        "auto",
        title="Parts to hide",
        description="Patches of time and frequency, or whole stretches of time. Auto is "
        "time for a speech recogniser, whose passes are slow, and else cells.",
    )
