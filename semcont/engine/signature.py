"""Telling whether a model is still the one that was judged, on any machine and with any inputs."""

from contextlib import suppress
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.core.task import finite
from semcont.runtimes.outputs import agree

_OUTPUTS = 16  # that are kept
_ROUNDING = 1e-4  # of the largest output, between machines


class Signature(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    network: str  # a digest of its weights
    feeding: str | None = None  # a digest of its preprocessing and its task. None where only `Model.digest` is known
    outputs: list[float] = []  # on neutral inputs. They stand in for Python code, which no digest shows

    @classmethod
    def of(cls, model: Model) -> Self:
        feeding = key(model.preprocessor.identity, model.runtime.output, model.task.name)
        if model.structure is None:
            return cls(network=model.digest, feeding=feeding)
        for probes in model.preprocessor.neutral():
            with suppress(InputError):
                outputs = finite(model.probed(probes)[:, :_OUTPUTS])
                return cls(network=model.structure, feeding=feeding, outputs=outputs.ravel().tolist())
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
        is_alike = len(now.outputs) == len(self.outputs) and (
            not self.outputs or agree(np.array(now.outputs), np.array(self.outputs), _ROUNDING)
        )
        return None if is_alike else "it gives other scores"
