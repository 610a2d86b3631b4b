"""From whatever names a model to a Classifier."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from semcont.classifiers.classifier import Classifier, Runtime
from semcont.classifiers.devices import choose_device
from semcont.classifiers.labels import check_count, read_labels
from semcont.classifiers.settings import SCALES, ModelSettings
from semcont.errors import Declined, InputError
from semcont.paths import MODELS
from semcont.series.fitting import Canvas
from semcont.tables import LabelSettings

if TYPE_CHECKING:
    from semcont.classifiers.torch_device import TensorRuntime

AnySize = Callable[[], tuple[int, int]]


def bundled_models() -> dict[str, dict[str, Any]]:
    """Each bundled model's card, by name."""
    return {card.stem: json.loads(card.read_text(encoding="utf-8")) for card in sorted(MODELS.glob("*.json"))}


def is_hub(source: str) -> bool:
    return source.lower().startswith(("timm:", "torchvision:"))


def load_classifier(
    source: Any,
    settings: ModelSettings | None = None,
    labels: str | Sequence[str] | None = None,
    device: str = "cpu",
    any_size: AnySize = lambda: (224, 224),
    downloading: Callable[[float], object] | None = None,
    label_settings: LabelSettings | None = None,
) -> Classifier:
    """`source` is a bundled name, an ONNX file, a hub name or a torch module.

    `any_size` is asked for a height and width only if neither the model nor the settings give them.
    """
    settings = settings or ModelSettings()
    if settings.weights and not (isinstance(source, str) and is_hub(source)):
        raise InputError("model.weights needs a named architecture. Give the model as timm:NAME or torchvision:NAME.")
    guessed = []

    def guess() -> tuple[int, int]:
        guessed.append(any_size())
        return guessed[-1]

    if isinstance(source, str) and not is_hub(source):
        classifier = _onnx(source, settings, device, guess)
    else:
        classifier = _torch(source, settings, choose_device(device), guess, downloading)
    if guessed:
        classifier.notes.append(
            f"The model does not state its size, so it is run at {classifier.settings.size}. "
            "If it was trained on another, set model.size."
        )
    if isinstance(labels, str):
        classifier.labels = read_labels(Path(labels), classifier.classes, label_settings or LabelSettings())
    elif labels is not None:
        classifier.labels = check_count(list(labels), classifier.classes, "The list of labels")
    return classifier


def tuned(runtime: "TensorRuntime", settings: ModelSettings) -> ModelSettings:
    """The settings, with the precision that the runtime could take."""
    try:
        runtime.tune(settings.precision)
    except Declined as reason:
        runtime.notes.append(f"The model runs in float32, not in {settings.precision}: {reason}.")
        return settings.model_copy(update={"precision": "float32"})
    return settings


def _onnx(source: str, settings: ModelSettings, device: str, any_size: AnySize) -> Classifier:
    from semcont.classifiers.onnx_file import read_onnx
    from semcont.classifiers.onnx_runtime import OnnxRuntime

    card = bundled_models().get(source, {})
    path = MODELS / f"{source}.onnx" if card else Path(source)
    if not path.suffix and not path.exists():
        raise InputError(
            f"There is no model '{path.name}'. Give an ONNX file, timm:NAME, torchvision:NAME, "
            f"or one of: {', '.join(bundled_models())}."
        )
    cpu = OnnxRuntime(read_onnx(path), settings, any_size)
    takes_bytes = cpu.layout.dtype == np.uint8
    settings = settings.with_scale(*SCALES["byte" if takes_bytes else card.get("scale", "unit")])
    if takes_bytes and settings.scale != "byte":
        raise InputError("The model takes whole numbers from 0 to 255. Set model.scale=byte.")
    runtime: Runtime = cpu
    if (chosen := choose_device(device)) != "cpu" or settings.precision != "float32":
        from semcont.classifiers.onnx_on_torch import OnnxOnTorch

        try:
            runtime = converted = OnnxOnTorch(cpu, chosen)
        except Declined as reason:
            wanted = f"in {settings.precision}" if chosen == "cpu" else f"on {chosen.upper()}"
            cpu.notes.append(f"The model runs on the CPU in float32, not {wanted}: {reason}.")
            settings = settings.model_copy(update={"precision": "float32"})
        else:
            settings = tuned(converted, settings)
            runtime = cpu if (chosen, settings.precision) == ("cpu", "float32") else runtime
    return Classifier(runtime, settings.model_copy(update={"output": cpu.output}), card.get("labels"))


def _torch(
    source: Any, settings: ModelSettings, device: str, any_size: AnySize, downloading: Callable[[float], object] | None
) -> Classifier:
    import torch

    from semcont.classifiers.hub import load_hub
    from semcont.classifiers.torch_runtime import TorchRuntime

    if isinstance(source, torch.nn.Module):
        runtime = TorchRuntime(source, Canvas(settings.shape or any_size(), 3), device, settings.output)
        return Classifier(runtime, tuned(runtime, settings))
    if not isinstance(source, str):
        raise InputError(f"A {type(source).__name__} is no model. Give a name, an ONNX file or a torch module.")
    model = load_hub(source, settings.weights, downloading)
    canvas = replace(model.canvas, size=settings.shape or model.canvas.size)
    mean, std = (values if canvas.channels == 3 else (float(np.mean(values)),) for values in (model.mean, model.std))
    runtime = TorchRuntime(model.module, canvas, device, settings.output)
    return Classifier(runtime, tuned(runtime, settings).with_scale(mean, std), model.labels)
