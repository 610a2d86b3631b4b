"""The contract that every explainer keeps."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field
from scipy.special import expit, log_expit
from threadpoolctl import ThreadpoolController

from semcont.core.errors import Declined, InputError
from semcont.core.estimate import Estimate
from semcont.core.modality import Modality
from semcont.core.model import ROUNDING, Model
from semcont.core.settings import Settings
from semcont.core.task import Target

# From a frame and some targets to an estimate for each. One pass scores them all, so more may come free.
Explain = Callable[[np.ndarray, Sequence[Target]], list[Estimate]]
# From log-odds.
SCORES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "probability": expit,
    "log_probability": log_expit,
    "log_odds": np.asarray,
    "value": np.asarray,
}
Score = Literal["probability", "log_probability", "log_odds", "value"]
_LIBRARIES = ThreadpoolController()
_LIMITING = threading.Lock()  # the limit is a global, which overlapping frames would restore in the wrong order


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limits BLAS to one thread for small fits. Its idle threads would spin, and slow the model's next frame."""
    with _LIMITING, _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


def one_by_one(explain: Callable[[np.ndarray, Target], np.ndarray]) -> Explain:
    return lambda frame, targets: [Estimate(explain(frame, target)) for target in targets]


class Explainer(Settings):
    """A plug-in sets `name` and `title`, declares its settings as fields, and writes `explain`."""

    title: ClassVar[str]
    version: ClassVar[int | str] = 1  # raise it when the maps change, so that cached ones are not reused
    random: ClassVar[bool] = True
    signed: ClassVar[bool] = False  # zero means no effect, and values lie on both sides of it
    cached: ClassVar[bool] = True
    overlaps: ClassVar[bool] = False  # several frames may be explained at once, on threads
    needs: ClassVar[str | None] = None  # gradients, layers or pixels, where scores alone will not do
    caution: ClassVar[str | None] = None  # goes with every run that uses it

    @classmethod
    def __pydantic_init_subclass__(cls, **more: Any) -> None:
        if hasattr(cls, "name") and not hasattr(cls, "title"):
            cls.title = cls.name

    @classmethod
    def missing(cls) -> str | None:
        """Why it cannot run in this installation, if so."""
        return None

    @classmethod
    def fits(cls, modality: Modality) -> bool:
        return cls.needs is None or cls.needs in modality.offers

    @property
    def cost(self) -> int:
        """Roughly how many model evaluations a frame takes."""
        return 100

    def passes(self, model: Model, modality: Modality, frame: np.ndarray) -> int:
        """The passes that one map of this frame takes. A short sentence needs fewer than `cost`."""
        return self.cost

    def on_a_budget(self) -> dict[str, Any]:
        """Settings, by field, that give a fair map in few passes."""
        return {}

    def economical(self, modality: Modality) -> dict[str, Any]:
        """The settings, by field, with which it enters a contest on a budget."""
        return {name: value for name, value in self.on_a_budget().items() if name not in modality.ignored_settings}

    def resolved(self, model: Model) -> Self:
        """These settings with automatic choices made. Raises Declined if the model cannot be served."""
        return self

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        """The function that explains a frame. All randomness comes from `seed`, so the frames' order has no effect."""

        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            calls = []

            def predict(inputs: Any) -> np.ndarray:
                calls.append(len(inputs))
                scores = model.scores(modality.from_user(inputs, frame), altered=True)
                if target.against is not None:
                    scores[:, target.output] = model.task.score(scores, target._replace(sign=1))
                # To ask what lowers a value, the explainer is shown a model whose values are negative.
                return target.sign * model.task.terms.shown(scores)

            result = self.explain(predict, modality.to_user(frame), target.output, seed)
            if target != Target(target.output) and not calls:
                asked = model.task.terms.rival if target.against is None else "why this and not that"
                raise Declined(f"it never calls predict, so it cannot be asked {asked}")
            return modality.as_map(np.asarray(result.detach().cpu() if hasattr(result, "detach") else result), frame)

        return one_by_one(explain)

    def explain(self, predict: Callable[[Any], np.ndarray], frame: Any, target: int, seed: int) -> Any:
        """The (H, W) map of an (H, W, C) frame in 0..1. `predict` gives a stack of frames' (N, K) probabilities.

        For a regression it gives the values. docs/reference.md says what other modalities hand over.
        """
        raise NotImplementedError


class Perturbing(Explainer):
    """An explainer that hides parts of the input and watches the score."""

    overlaps = True
    score: Score = Field(
        "probability",
        description="What is explained. The logarithms still move when a model is saturated. In a regression it is "
        "always the value.",
    )

    def on_a_budget(self) -> dict[str, Any]:
        return {"score": "log_odds"}  # `resolved` makes it the value, where a task has no odds

    def resolved(self, model: Model) -> Self:
        if self.score == "value" and model.task.terms.are_log_odds:
            key = f"{self.prefix()}.score"
            raise InputError(f"{key}=value is for a regression. Set model.returns=value too.", "bad_setting", key)
        return self if model.task.terms.are_log_odds else self.model_copy(update={"score": "value"})

    def from_odds(self, odds: np.ndarray) -> np.ndarray:
        return SCORES[self.score](without_rounding(odds))


def without_rounding(odds: np.ndarray) -> np.ndarray:
    """Constant scores if they differ only by rounding, which scaling a map would blow up into a pattern."""
    is_rounding = np.ptp(odds) <= ROUNDING * max(1, np.abs(odds).max())
    return np.full(len(odds), odds[0]) if is_rounding else odds
