"""The contract that every explainer keeps."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field
from scipy.special import expit, log_expit
from threadpoolctl import ThreadpoolController

from semcont.core.canvas import border_colour, mean_colour
from semcont.core.errors import Declined
from semcont.core.settings import Settings
from semcont.modalities.image.ready.maps import as_plane, enlarge, same_aspect
from semcont.models.classifier import Classifier, Native
from semcont.models.outputs import ROUNDING

# From an (H, W, C) frame in 0..1 and a class to a raw (H, W) float64 map.
Explain = Callable[[np.ndarray, int], np.ndarray]
# From log-odds.
SCORES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "probability": expit,
    "log_probability": log_expit,
    "log_odds": np.asarray,
}
_LIBRARIES = ThreadpoolController()
_LIMITING = threading.Lock()  # the limit is a global, which overlapping frames would restore in the wrong order


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For the small sums after a model has run. BLAS's other threads would spin on, and slow the next frame."""
    with _LIMITING, _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


class Explainer(Settings):
    """A plug-in sets `name` and `title`, declares its settings as fields, and writes `explain`."""

    title: ClassVar[str]
    version: ClassVar[int | str] = 1  # raise it when the maps change, so that cached ones are not reused
    random: ClassVar[bool] = True
    signed: ClassVar[bool] = False  # zero means no effect, and values lie on both sides of it
    cached: ClassVar[bool] = True
    overlaps: ClassVar[bool] = False  # several frames may be explained at once, on threads
    caution: ClassVar[str | None] = None  # goes with every run that uses it

    @classmethod
    def missing(cls) -> str | None:
        """Why it cannot run in this installation, if so."""
        return None

    @property
    def cost(self) -> int:
        """Roughly how many model evaluations a frame takes."""
        return 100

    def resolved(self, classifier: Classifier) -> Self:
        """These settings with automatic choices made. Raises Declined if the model cannot be served."""
        return self

    def prepare(self, classifier: Classifier, seed: int) -> Explain:
        """All randomness comes from `seed`, so a map cannot depend on which frames came before it."""
        size = classifier.canvas.size

        def predict(frames: Any) -> np.ndarray:
            return expit(classifier.log_odds(np.asarray(frames), altered=True))

        def explain(frame: np.ndarray, target: int) -> np.ndarray:
            result = self.explain(predict, frame.copy(), target, seed)
            result = np.asarray(result.detach().cpu() if hasattr(result, "detach") else result)
            plane = as_plane(result)
            if plane is None or not same_aspect(plane.shape, size):
                raise Declined(f"it returned {result.dtype} of shape {result.shape}, not a map of shape {size}")
            return enlarge(plane, size)

        return explain

    def explain(self, predict: Callable[[Any], np.ndarray], frame: np.ndarray, target: int, seed: int) -> Any:
        """The (H, W) map of an (H, W, C) frame in 0..1. `predict` gives a stack of frames' (N, K) probabilities."""
        raise NotImplementedError


class Perturbing(Explainer):
    """An explainer that hides parts of the picture and watches the score."""

    overlaps = True
    score: Literal["probability", "log_probability", "log_odds"] = Field(
        "probability", description="What is explained. The logarithms still move when a model is saturated."
    )

    def scores(self, classifier: Classifier, make: Callable[[slice], Native], count: int, target: int) -> np.ndarray:
        return self.from_odds(classifier.stream(make, count, target))

    def from_odds(self, odds: np.ndarray) -> np.ndarray:
        # Scaling a map would blow mere rounding up into a convincing picture.
        if np.ptp(odds) <= ROUNDING * max(1, np.abs(odds).max()):
            odds = np.full(len(odds), odds[0])
        return SCORES[self.score](odds)


def fill_colour(frame: np.ndarray, fill: str) -> np.ndarray:
    if fill == "black":
        return np.zeros(frame.shape[-1], np.float32)
    return mean_colour(frame) if fill == "mean" else border_colour(frame)
