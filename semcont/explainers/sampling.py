"""What RISE, LIME and KernelSHAP share: a number of samples, which the engine may choose."""

from collections.abc import Hashable, Mapping
from typing import Any, ClassVar, Self

from semcont.core.explainer import Explain, Perturbing
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.score_cache import ScoreCache

# The counts that the engine chooses from.
COUNTS = (384, 512, 768, 1000)
_SAMPLES_ON_A_BUDGET, _SEGMENTS_ON_A_BUDGET = 128, 25  # more segments would be too noisy with so few samples
AUTOMATIC = f"If unset, as many as the verdict needs, up to {COUNTS[-1]:,}."


class Sampling(Perturbing):
    count_field: ClassVar[str]  # the field that holds the number of samples
    preview_count: ClassVar[int]  # samples for a first look
    # Between two seeds' maps: clearly repeatable, and about as close as 1,000 plain samples.
    min_agreement: ClassVar[float]

    @property
    def refines(self) -> bool:
        """Whether more samples begin with the same ones, so that none is wasted."""
        raise NotImplementedError

    @property
    def pool(self) -> Hashable:
        """Explainers with equal pools ask the model the same."""
        return self.name

    @property
    def is_automatic(self) -> bool:
        return self.refines and getattr(self, self.count_field) is None

    @property
    def count(self) -> int:
        return getattr(self, self.count_field) or COUNTS[-1]

    @property
    def cost(self) -> int:
        return COUNTS[1] if self.is_automatic else self.count

    def with_count(self, count: int) -> Self:
        return self.model_copy(update={self.count_field: count})

    def on_a_budget(self) -> dict[str, Any]:
        return super().on_a_budget() | {self.count_field: _SAMPLES_ON_A_BUDGET, "segments": _SEGMENTS_ON_A_BUDGET}

    def suited(self, defaults: Mapping[str, Any]) -> Self:
        """With these values for those of its fields that the user has left alone."""
        given = {name for name in self.model_fields_set if getattr(self, name) is not None}
        return self.model_copy(
            update={name: defaults[name] for name in type(self).model_fields.keys() & defaults.keys() - given}
        )

    def resolved(self, model: Model) -> Self:
        scored = super().resolved(model).suited(getattr(model.form, "sampling_defaults", {}))
        return scored if scored.is_automatic else scored.with_count(scored.count)

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        return self.prepare_with(ScoreCache(model, modality), seed)

    def prepare_with(self, score_cache: ScoreCache, seed: int) -> Explain:
        raise NotImplementedError
