"""From a network in memory to a Model. A modality's `Loader` does the steps that depend on what the network takes."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from semcont.core.doubts import Doubt
from semcont.core.errors import InputError, Note
from semcont.core.model import Model
from semcont.core.preprocessing import FixedShape, Preprocessor
from semcont.core.runtime import Batch, ModelFailed, Runtime, Wanted, main_input
from semcont.core.task import Task
from semcont.models.settings import ModelSettings
from semcont.models.stated import Stated, is_keras, is_regressor
from semcont.runtimes.function import FunctionRuntime

Downloading = Callable[[float], object] | None  # told the share that has arrived


class Loading(NamedTuple):
    """What a loader is given besides the network."""

    settings: Any  # of the loader's own class
    stated: Stated
    wanted: Wanted
    device: str
    hint: Callable[[], Any]  # that of a `Source`
    again: Callable[[Mapping[str, Any]], Model]  # the model loaded anew, with these settings changed
    labels: Callable[[], list[str] | None] = lambda: None  # the user's, for a model that takes words as its classes


class Parts(NamedTuple):
    """What a loader makes of a network."""

    preprocessor: Preprocessor
    runtime: Runtime
    settings: Any  # with its automatic choices made
    doubts: Callable[[Model], list[Doubt]] = lambda model: []
    task: Task | None = None  # where the network itself tells it
    notes: Sequence[Note] = ()
    labels: list[str] | None = None  # where it has made its classes of the user's words


class Loader:
    """By default it takes ONNX files, torch modules and functions of one array, and gives them frames as they are."""

    settings: ClassVar[type[ModelSettings]] = ModelSettings
    needs_input = True  # so a bad one is refused before any download
    along_time = False  # its inputs are signals
    locates = False  # its models may say where in an input something is

    def parsed(self, settings: Mapping[str, Any]) -> Any:
        return self.settings.parse(settings)

    def fetch(self, source: str, settings: Any, modality: str, downloading: Downloading) -> Any:
        """The network that a name or a path stands for. It can be pickled, and so sent to a worker."""
        from semcont.models.onnx.model import onnx_model

        return onnx_model(source, modality)

    def preprocessor(self, loading: Loading) -> Preprocessor:
        shape = loading.hint().shape
        return Preprocessor(FixedShape(shape, shape), np.random.default_rng(0).random((4, *shape), np.float32))

    def open(self, network: Any, loading: Loading) -> Parts:
        preprocessor = self.preprocessor(loading)
        return Parts(preprocessor, open_runtime(network, preprocessor.sample, loading), loading.settings)


def as_function(network: Any) -> Callable[..., Any] | None:
    """None for a torch module, or for what is no model. A scikit-learn estimator stands for its scores."""
    torch = sys.modules.get("torch")  # until it is imported whole, there can be no module
    if torch and hasattr(torch, "nn") and isinstance(network, torch.nn.Module) and not is_keras(network):
        return None
    names = ("predict",) if is_regressor(network) else ("predict_proba", "decision_function")
    return next(filter(callable, (network, *(getattr(network, name, None) for name in names))), None)


def first_runtime(ways: Sequence[tuple[Any, Batch]], loading: Loading, advice: str) -> tuple[int, Runtime]:
    """Of some networks, each with a sample, the first that runs: its place, and its runtime."""
    problems = []
    for place, (network, sample) in enumerate(ways):
        try:
            return place, open_runtime(network, sample, loading, advice)
        except InputError as error:
            problems.append(error)
    raise problems[0]


def open_runtime(network: Any, sample: Batch, loading: Loading, advice: str | None = None) -> Runtime:
    """For a network that takes `sample` as it is."""
    from semcont.models.onnx.model import OnnxModel

    try:
        if function := as_function(network):
            return FunctionRuntime(function, sample, loading.wanted)
        if isinstance(network, OnnxModel):
            return _onnx_runtime(network, sample, loading.wanted)
        from semcont.runtimes.torch.runtime import TorchRuntime, own_copy

        return TorchRuntime(own_copy(checked_module(network), loading.device), sample, loading.device, loading.wanted)
    except ModelFailed as failed:
        raise ModelFailed(failed.cause, advice or failed.advice) from None


def _onnx_runtime(network: Any, sample: Batch, wanted: Wanted) -> Runtime:
    from semcont.runtimes.onnx.layout import Layout
    from semcont.runtimes.onnx.runtime import OnnxRuntime

    if not (network.output_shapes and wanted.select(network.output_shapes, ())):
        wanted = wanted._replace(output=network.output(wanted.output))
    name = next(iter(sample if isinstance(sample, dict) else network.shapes))
    has_batch_axis = len(network.shapes[name]) != main_input(sample).ndim - 1
    runtime = OnnxRuntime(network.graph, Layout.of(network.graph, name, has_batch_axis), sample, wanted)
    runtime.digest, runtime.notes = network.digest, [*network.notes, *runtime.notes]
    return runtime


def checked_module(network: Any) -> Any:
    import torch

    if not isinstance(network, torch.nn.Module):
        words = (
            f"A {type(network).__name__} is no model. Give a name, an ONNX file, a torch module, "
            "or a function from a batch of inputs to scores."
        )
        raise InputError(words, "no_such_model")
    return network
