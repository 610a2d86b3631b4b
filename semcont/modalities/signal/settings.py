"""How a signal is read, and how its model takes it."""

from typing import Literal

from pydantic import Field

from semcont.modalities.sheets import SheetSettings, Text
from semcont.models.settings import ModelSettings

MAX_SAMPLES, MAX_CHANNELS, MAX_VALUES = 100_000, 256, 1_000_000  # of what a model takes
FEWEST_SAMPLES = 4


class SignalSettings(SheetSettings):
    name = "signal"
    layout: Literal["auto", "rows", "columns"] = Field(
        "auto", description="A signal in each row, or a channel in each column. Auto goes by the model's shape."
    )
    label: Literal["auto", "first", "last", "none"] = Field(
        "auto", title="Class column", description="Where a row holds its class, which is no part of the signal."
    )
    channels: Text = Field(None, description="Those that the model takes, in its order: names, or numbers from 1.")
    fit: Literal["refuse", "cut", "stretch"] = Field(
        "refuse",
        title="If too long or short",
        description="What to do with a signal of another length than the model's.",
    )
    start: int = Field(0, ge=0, title="First sample", description="Those before it are left out.")


class SignalModelSettings(ModelSettings):
    axes: Literal["auto", "time_first", "channels_first"] = Field(
        "auto", description="Whether it takes (time, channels) or (channels, time). Auto takes the longer for time."
    )
