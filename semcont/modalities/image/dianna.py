"""DIANNA's own RISE, LIME and KernelSHAP, with the paper's settings as their defaults."""

import io
import threading
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr
from importlib.util import find_spec
from math import prod
from types import FunctionType, SimpleNamespace
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from semcont.core.errors import Declined
from semcont.core.explainer import SCORES, Explain, Perturbing, Score, one_by_one
from semcont.core.files import MB
from semcont.core.modality import Modality
from semcont.core.model import Model
from semcont.core.task import Target

Scorer = Callable[[Any], np.ndarray]
_CHANNELS_LAST = {2: "channels"}
_MOST_BYTES = 3072 * MB
_GLOBAL_GENERATOR = threading.Lock()


class Dianna(Perturbing):
    overlaps = False
    needs = "pixels"
    held: ClassVar[int] = 0  # the bytes that DIANNA holds at once, for each value of each sample

    @classmethod
    def missing(cls) -> str | None:
        return None if find_spec("dianna") else "it needs the dianna package, which installs only on Python below 3.13"

    def resolved(self, model: Model) -> Self:
        most = _MOST_BYTES // (prod(model.form.frame_shape) * self.held) if self.held else self.cost
        if self.cost > most:
            raise Declined(f"DIANNA holds all its samples in memory, and {most} fit at this size; use fewer")
        return super().resolved(model)

    def call(self, scorer: Scorer, frame: np.ndarray, seed: int) -> np.ndarray:
        """DIANNA's maps. `scorer` gives the target's score as class 0."""
        raise NotImplementedError

    def prepare(self, model: Model, modality: Modality, seed: int) -> Explain:
        def explain(frame: np.ndarray, target: Target) -> np.ndarray:
            def scorer(batch: Any) -> np.ndarray:
                frames = np.asarray(batch)
                odds = model.stream(lambda rows: model.put_frames(frames[rows]), len(frames), [target])
                return SCORES[self.score](odds)

            # DIANNA draws from NumPy's global generator, and prints a progress bar per frame.
            with _GLOBAL_GENERATOR, redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
                before = np.random.get_state()
                np.random.seed(seed % 2**32)
                try:
                    return np.asarray(self.call(scorer, frame, seed % 2**32)[0], np.float64)
                finally:
                    np.random.set_state(before)

        return one_by_one(explain)


class DiannaRise(Dianna):
    """DIANNA's RISE as the paper ran it: the plain sum, which needs many masks."""

    name = "dianna_rise"
    title = "DIANNA RISE"
    held = 8
    score: Score = Field(
        "log_probability", description="What is explained. The paper's model returned log-probabilities."
    )
    masks: int = Field(10_000, ge=10, le=100_000, description="Random masks per frame.")
    cells: int = Field(8, ge=2, le=32, description="Cells along a mask's side.")
    keep: float = Field(0.8, gt=0, lt=1, description="The share of cells that a mask leaves visible.")

    @property
    def cost(self) -> int:
        return self.masks

    def call(self, scorer: Scorer, frame: np.ndarray, seed: int) -> np.ndarray:
        from dianna.methods.rise_image import RISEImage

        return RISEImage(self.masks, self.cells, self.keep, _CHANNELS_LAST).explain(scorer, frame, [0])


class DiannaLime(Dianna):
    """DIANNA's LIME as the paper ran it. It marks ten segments, and is flat on plain shapes."""

    name = "dianna_lime"
    title = "DIANNA LIME"
    signed = True
    samples: int = Field(5000, ge=10, le=100_000, description="Pictures with hidden segments, per frame.")

    @property
    def cost(self) -> int:
        return self.samples

    def call(self, scorer: Scorer, frame: np.ndarray, seed: int) -> np.ndarray:
        from dianna.methods.lime_image import LIMEImage

        lime = LIMEImage(random_state=seed, axis_labels=_CHANNELS_LAST)
        return lime.explain(scorer, frame, [0], num_samples=self.samples, batch_size=100)


class DiannaKernelShap(Dianna):
    """DIANNA's KernelSHAP. It is off by one: each value is drawn on the segment after the one that earned it."""

    name = "dianna_kernelshap"
    title = "DIANNA KernelSHAP"
    caution = "DIANNA's KernelSHAP draws each value on the segment after the one that earned it."
    version = 2
    signed = True
    held = 12
    samples: int = Field(2248, ge=10, le=100_000, description="Pictures with hidden segments, per frame.")
    segments: int = Field(100, ge=2, le=500, description="About how many segments.")

    @property
    def cost(self) -> int:
        return self.samples

    def call(self, scorer: Scorer, frame: np.ndarray, seed: int) -> np.ndarray:
        from dianna.methods import kernelshap_image
        from onnx import parser

        # It insists on an ONNX file. So our model goes in as the preprocessing, and the file only passes scores on.
        relay = parser.parse_model(
            '<ir_version: 8, opset_import: ["": 17]> relay (double[N, 1] x) => (double[N, 1] y) { y = Identity(x) }'
        )
        method = kernelshap_image.KERNELSHAPImage(_CHANNELS_LAST, scorer)
        file = io.BytesIO(relay.SerializeToString())
        # DIANNA passes no options on to shap, so a copy of its method is run that sees another shap.
        own = kernelshap_image.KERNELSHAPImage.explain
        explain = FunctionType(own.__code__, own.__globals__ | {"shap": _shap_of_the_paper()}, argdefs=own.__defaults__)
        return explain(method, file, frame, [0], nsamples=self.samples, n_segments=self.segments)


def _shap_of_the_paper() -> SimpleNamespace:
    """shap with the choice of segments that it made before 0.47. Since then it keeps only ten."""
    import shap

    class Explainer(shap.KernelExplainer):
        def shap_values(self, shown: np.ndarray, nsamples: int) -> np.ndarray:
            segments = shown.shape[1]
            # AIC chooses where under a fifth of the coalitions is sampled. It needs more rows than segments.
            choose = segments + 1 < 2 * nsamples and 5 * nsamples < 2**segments - 2
            return super().shap_values(shown, nsamples=nsamples, l1_reg="aic" if choose else False)

    return SimpleNamespace(KernelExplainer=Explainer)
