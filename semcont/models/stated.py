"""What a model says of itself, which goes before anything that semcont would assume."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_SIDE = 2048
# A mean and a spread. A model gets (value - mean) / std, with values in 0..1.
Scale = tuple[tuple[float, ...], tuple[float, ...]]
SCALES: dict[str, Scale] = {
    "unit": ((0,), (1,)),
    "byte": ((0,), (1 / 255,)),
    "symmetric": ((0.5,), (0.5,)),
    "imagenet": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}
_RETURNS = {"multi_label_classification": "multilabel", "regression": "value"}


@dataclass(frozen=True)
class Stated:
    """None where the model is silent."""

    scale: Scale | None = None
    bgr: bool | None = None
    size: tuple[int, int] | None = None  # height, width
    rate: int | None = None  # of samples, in hertz
    labels: list[str] | str | None = None  # or the text that holds them
    problem: str | None = None  # transformers' problem_type
    gives: str | None = None  # the task, as model.returns
    pooling: str | None = None  # as model.pooling
    published: bool = False  # bundled or from a hub: nothing about it is in doubt

    @property
    def returns(self) -> str:
        return self.gives or _RETURNS.get(self.problem or "", "auto")


def stated_by(network: Any) -> Stated:
    """Of a file or a hub model, a transformers module, a Keras model or a scikit-learn estimator, or its method."""
    if isinstance(stated := getattr(network, "stated", None), Stated):
        return stated
    owner = getattr(network, "__self__", network)
    shape = owner.input_shape if is_keras(owner) and hasattr(owner, "input_shape") else ()
    has_size = len(shape) == 4 and all(isinstance(side, int) for side in shape[1:3])
    return Stated(
        scale=SCALES["byte"] if is_keras(owner) and _divides_bytes(owner) else None,
        size=tuple(shape[1:3]) if has_size else None,
        labels=[str(name) for name in getattr(owner, "classes_", ())] or None,
        problem=getattr(getattr(owner, "config", None), "problem_type", None),
        gives="value" if is_regressor(owner) else None,
    )


def is_regressor(model: Any) -> bool:
    """Of scikit-learn's kind, as XGBoost's and LightGBM's are too."""
    return hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().estimator_type == "regressor"


def is_keras(model: Any) -> bool:
    """On Keras' torch backend it is a torch module too, but one that takes its channels last."""
    return any(kind.__module__.startswith(("keras.", "tf_keras.")) for kind in type(model).__mro__)


def _divides_bytes(keras_model: Any) -> bool:
    """Whether it has a Rescaling layer for values up to 255, as Keras' tutorials and EfficientNet do."""
    if type(keras_model).__name__ == "Rescaling":
        return 1 / 300 < np.max(keras_model.scale) < 1 / 20
    return any(map(_divides_bytes, getattr(keras_model, "layers", ())))
