"""From whatever names a picture model to a Classifier."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from semcont.core.canvas import Canvas
from semcont.core.errors import InputError, Note
from semcont.core.memory import release
from semcont.core.tables import LabelSettings
from semcont.models import doubts
from semcont.models.bundled import bundled_models, onnx_file, transformers_model
from semcont.models.classifier import Classifier
from semcont.models.compiling import compiled_for_speed
from semcont.models.devices import choose_device
from semcont.models.examination import examine_passes
from semcont.models.function import FunctionRuntime, is_keras, stated_by
from semcont.models.hubs.names import is_architecture
from semcont.models.labels.names import problem_type
from semcont.models.labels.naming import name_outputs
from semcont.models.runtime import Runtime, probes
from semcont.models.settings import SCALES, ModelSettings
from semcont.models.stated import Stated, settle, with_problem

if TYPE_CHECKING:
    from semcont.models.onnx.picture import OnnxModel

AnySize = Callable[[], tuple[int, ...]]  # a picture's height and width, and perhaps its bands
Downloading = Callable[[float], object] | None


def fetch(source: Any, settings: ModelSettings, downloading: Downloading = None) -> Any:
    """The network that a name or a path stands for, in memory. `load_classifier` takes that too, on any machine."""
    if not isinstance(source, str):
        return source
    if is_architecture(source):
        from semcont.models.hubs.hub import load_hub

        return load_hub(source, settings.weights, downloading)
    if found := transformers_model(source):
        from semcont.models.hubs.hugging_face import picture_model

        return picture_model(found, downloading)
    from semcont.models.onnx.picture import picture_model as exported

    return exported(onnx_file(source, "image"))


def load_classifier(
    source: Any,
    settings: ModelSettings | None = None,
    labels: str | Sequence[str] | None = None,
    device: str = "cpu",
    any_size: AnySize = lambda: (224, 224),
    downloading: Downloading = None,
    label_settings: LabelSettings | None = None,
    many_passes: bool = False,
) -> Classifier:
    """`source` is a bundled name, an ONNX file, a hub name, a torch module or a function.

    `any_size` is asked for a height and width only if neither the model nor the settings give them. It is compiled
    only for `many_passes`. What the model leaves open is in its `doubts`.
    """
    from semcont.models.onnx.picture import OnnxModel

    settings, label_settings = settings or ModelSettings(), label_settings or LabelSettings()
    asked = settings
    if settings.weights and not (isinstance(source, str) and is_architecture(source)):
        words = "model.weights needs a named architecture. Give the model as timm:NAME or torchvision:NAME."
        raise InputError(words, "weights_without_architecture", "model.weights")
    device, network = choose_device(device), fetch(source, settings, downloading)
    notes: list[Note] = []

    def guess_size() -> tuple[int, int]:
        height, width = any_size()[:2]
        words = (
            f"The model does not state its size, so it is run at {width}x{height}. "
            "If it was trained on another, set model.size."
        )
        notes[:] = [Note(words, "size_assumed", "model.size")]
        return height, width

    stated = _stated(network, source)
    if isinstance(labels, str):
        stated = replace(stated, problem=problem_type(Path(labels)) or stated.problem)
    settings = with_problem(settings, stated)
    known_size = settings.shape or stated.size

    def size() -> tuple[int, int]:
        return known_size or guess_size()

    def again(field: str) -> Callable[[Any], Classifier]:
        def under(value: Any) -> Classifier:
            changed = asked.model_copy(update={field: value})
            return load_classifier(source, changed, labels, device, any_size, None, label_settings)

        return under

    unset: dict[str, int] = {}
    if isinstance(network, OnnxModel):
        runtime, stated, unset = _onnx(network, stated, settings, size)
    elif _is_function(network):
        channels = settings.channels or next(iter(any_size()[2:]), 3)
        runtime = FunctionRuntime(network, Canvas(size(), channels), settings)
    else:
        runtime = _torch(network, settings, device, size)
    del network  # the runtime has its own copy, and compiling makes more
    release()
    is_a_row = any(note.code == "row_folded" for note in runtime.notes)
    _refuse_idle_settings(settings, runtime.canvas, is_a_row)
    settings, choices = settle(settings, stated, runtime)
    lacks_scale = settings.scale == "auto" and not isinstance(runtime, FunctionRuntime)  # which is promised 0..1
    lacks_order = is_a_row and runtime.canvas.channels == 3 and settings.row == "auto"
    settings = settings.with_scale(*SCALES["unit"]).model_copy(update={"output": runtime.output})
    sample = settings.scaled(probes(runtime.canvas.size, runtime.canvas.channels))
    findings = examine_passes(runtime, sample)

    # Nothing is compiled before a question, which should come at once.
    may_be_bare = settings.returns == "auto" and runtime.ending != "sigmoid" and runtime.outputs(sample[:1]).size == 1
    is_in_doubt = unset or lacks_scale or lacks_order or (may_be_bare and Classifier(runtime, settings).is_bare)
    classifier = Classifier(*compiled_for_speed(runtime, settings, device, sample, many_passes and not is_in_doubt))
    if stated.published:
        classifier.notes = [note for note in classifier.notes if note.code != "softmax_assumed"]
    classifier.notes += [*findings, *choices, *notes]
    name_outputs(classifier, labels, stated.labels, label_settings)
    classifier.doubts = [
        *([doubts.further_inputs(settings.inputs, unset, again("inputs"))] if unset else []),
        *([doubts.row_order(again("row"))] if lacks_order else []),
        *([classifier.scalings()] if lacks_scale else []),
    ]
    return classifier


def _refuse_idle_settings(settings: ModelSettings, canvas: Canvas, is_a_row: bool) -> None:
    misfits = {
        "channels": settings.channels not in (None, canvas.channels),
        "bgr": settings.bgr and canvas.channels != 3,
        "row": settings.row == "planes" and not is_a_row,
    }
    for field in filter(misfits.get, misfits):
        words = f"The model takes {canvas.kind} pictures, so model.{field} does not fit it. Leave that unset."
        raise InputError(words, "setting_misfit", f"model.{field}")


def _is_function(network: Any) -> bool:
    torch = sys.modules.get("torch")  # without it, there can be no module
    return callable(network) and (is_keras(network) or not (torch and isinstance(network, torch.nn.Module)))


def _stated(network: Any, source: Any) -> Stated:
    if isinstance(source, str) and (card := bundled_models().get(source)):
        return Stated(scale=SCALES[card["scale"]], labels=card["labels"], published=True)
    if _is_function(network):
        return stated_by(network)
    if isinstance(stated := getattr(network, "stated", None), Stated):  # from a hub or an ONNX file
        return stated
    config = getattr(network, "config", None)  # as transformers' modules have
    return Stated(problem=getattr(config, "problem_type", None))


def _onnx(
    network: "OnnxModel", stated: Stated, settings: ModelSettings, size: Callable[[], tuple[int, int]]
) -> tuple[Runtime, Stated, dict[str, int]]:
    """With the further inputs that have no values."""
    from semcont.models.onnx import adapting
    from semcont.models.onnx.runtime import OnnxRuntime

    graph = network.graph
    keys = adapting.unzip(graph)
    stated = replace(stated, labels=stated.labels or keys)
    unset = adapting.hold_other_inputs(graph, settings)
    notes = adapting.fold_row(graph, settings, size)
    runtime = OnnxRuntime(graph, settings, size)
    runtime.notes += [*notes, *network.notes]
    if network.canvas:
        runtime.canvas = replace(network.canvas, size=runtime.canvas.size, channels=runtime.canvas.channels)
    if runtime.layout.dtype != np.uint8:
        return runtime, stated, unset
    if settings.with_scale(*SCALES["byte"]).scale != "byte":
        words = "The model takes whole numbers from 0 to 255. Set model.scale=byte."
        raise InputError(words, "scale_must_be_byte", "model.scale")
    return runtime, replace(stated, scale=SCALES["byte"]), unset


def _torch(network: Any, settings: ModelSettings, device: str, size: Callable[[], tuple[int, int]]) -> Runtime:
    import torch

    from semcont.models.hubs.hub import HubModel
    from semcont.models.torch.runtime import TorchRuntime

    if isinstance(network, torch.nn.Module):
        return TorchRuntime(network, Canvas(size(), settings.channels or 3), device, settings)
    if not isinstance(network, HubModel):
        words = (
            f"A {type(network).__name__} is no model. Give a name, an ONNX file, a torch module, "
            "or a function from a batch of frames to scores."
        )
        raise InputError(words, "no_such_model")
    canvas = replace(network.canvas, size=settings.shape or network.canvas.size)
    runtime = TorchRuntime(network.module, canvas, device, settings)
    runtime.notes += network.notes
    return runtime
