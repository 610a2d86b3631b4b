"""Telling whether a model is still the one that was judged, on any machine and with any inputs."""

from contextlib import suppress
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.runtimes.outputs import agree

_SCORES = 32  # that are kept
_ROUNDING = 1e-4  # of the largest score, between machines


class Signature(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    network: str  # a digest of its weights
    feeding: str | None = None  # a digest of its preprocessing and its task. None where only `Model.digest` is known
    scores: list[float] = []  # on a neutral input. They stand in for Python code, which no digest shows

    @classmethod
    def of(cls, model: Model) -> Self:
        feeding = key(model.preprocessor.identity, model.runtime.output, model.task.name)
        if model.structure is None:
            return cls(network=model.digest, feeding=feeding)
        for frame in model.preprocessor.neutral():
            with suppress(InputError):
                return cls(
                    network=model.structure, feeding=feeding, scores=model.scores(frame[None])[0, :_SCORES].tolist()
                )
        return cls(network=model.structure, feeding=feeding)

    def difference(self, model: Model) -> str | None:
        """What has changed since, as a clause."""
        if self.feeding is None:
            return None if self.network == model.digest else "its network differs"
        now = self.of(model)
        if now.network != self.network:
            return "its network differs"
        if now.feeding != self.feeding:
            return "it is fed or read in another way"
        is_alike = len(now.scores) == len(self.scores) and (
            not self.scores or agree(np.array(now.scores), np.array(self.scores), _ROUNDING)
        )
        return None if is_alike else "it gives other scores"
