"""What a shared server allows its visitors. On one's own machine there are no such limits."""

import os
import re
from functools import lru_cache

from pydantic import Field

from semcont.core.errors import InputError
from semcont.core.settings import Settings

VARIABLE = "SEMCONT_LIMITS"  # on, off, or settings such as "days=7 visitor_mb=500"
_MODELS = (
    "timm:resnet18.a1_in1k",
    "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "hf:distilbert/distilbert-base-uncased",
    "hf:facebook/wav2vec2-base-960h",
    "timm:vit_small_patch14_reg4_dinov2.lvd142m",  # it finds a photo's subject
)


class Limits(Settings):
    name = "limits"
    visitor_mb: float = Field(2000, gt=0, description="Of one visitor's uploads and results.")
    total_mb: float = Field(20_000, gt=0, description="Of everyone's.")
    days: float = Field(30, gt=0, description="That work is kept for, after it was last opened.")
    jobs: int = Field(2, ge=1, description="That one visitor may have under way.")
    job_mb: int = Field(3000, ge=100, description="Of memory, for one job.")
    passes: int = Field(1_000_000, ge=1, description="Of the model, in one job.")
    step_seconds: float = Field(
        180, gt=0, description="Of processor time, for an uploaded model to load or give a map."
    )
    models: str = Field(",".join(_MODELS), description="Those that may be downloaded, with commas. * is any text.")


def limits() -> Limits | None:
    return _parsed(os.environ.get(VARIABLE, "off"))


@lru_cache(maxsize=4)
def _parsed(text: str) -> Limits | None:
    if text.strip().lower() == "off":
        return None
    pairs = [pair.partition("=") for pair in re.split(r"[\s;]+|,(?=\s*\w+=)", text) if pair.lower() not in ("", "on")]
    if bare := [key for key, equals, _ in pairs if not equals]:
        raise InputError(f"The limit '{bare[0]}' has no value. Give on, off, or such as days=7.", "bad_setting")
    return Limits.parse({f"limits.{key.lower().removeprefix('limits.')}": value for key, _, value in pairs})
