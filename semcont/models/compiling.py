"""Choosing the fastest way to run a model that changes no result. The choice never depends on a clock."""

import logging

import numpy as np

from semcont.core.errors import Declined, Note
from semcont.core.files import MB
from semcont.models.runtime import Runtime
from semcont.models.settings import ModelSettings

log = logging.getLogger(__name__)
# Of the weights. A smaller model gains less than compiling it takes, and a larger one's copies would fill the memory.
_WORTH_COMPILING = (1 * MB, 500 * MB)
# The error of 16 bits, as a share of how far the outputs differ between pictures.
_SMALL_ERROR, _BEARABLE_ERROR = 0.08, 0.5


def compiled_for_speed(
    runtime: Runtime, settings: ModelSettings, device: str, sample: np.ndarray, many_passes: bool
) -> tuple[Runtime, ModelSettings]:
    """Returns the settings as they were carried out. `sample` is a batch that is scaled for the model."""
    wanted = settings.precision
    is_given = wanted not in ("auto", "float32")
    is_worth_it = many_passes and _WORTH_COMPILING[0] < runtime.weight_bytes < _WORTH_COMPILING[1]
    as_it_is = settings.model_copy(update={"compile": False})
    if not settings.compile or (is_given and not is_worth_it):
        return _uncompiled(runtime, as_it_is, device, wanted if is_given else "float32")
    quick, settings = _uncompiled(runtime, settings, device, "float32")
    if not is_worth_it:
        return quick, settings
    try:
        quick = _compiled(quick, sample)
        if wanted != "float32":
            precision, error = (wanted, _BEARABLE_ERROR) if is_given else ("bfloat16", _SMALL_ERROR)
            quick.tune_samples(precision, sample, error)
            settings = settings.model_copy(update={"precision": precision})
    except Declined as reason:
        log.debug("The model is not compiled in full: %s", reason)
        if is_given:
            return _uncompiled(runtime, as_it_is, device, wanted)
    quick.drop_graph()
    return quick, settings


def _compiled(runtime: Runtime, sample: np.ndarray) -> Runtime:
    """Raises Declined where a model stays in torch, on a CPU or on MPS: there, 16 bits gain little."""
    from semcont.models.onnx.runtime import OnnxRuntime

    if isinstance(runtime, OnnxRuntime) or runtime.device == "cuda":
        return runtime
    from semcont.models.torch.exported import Exported
    from semcont.models.torch.runtime import TorchRuntime

    if runtime.device != "cpu" or not isinstance(runtime, TorchRuntime):
        raise Declined("it runs in torch")
    return Exported(runtime, sample)


def _uncompiled(
    runtime: Runtime, settings: ModelSettings, device: str, precision: str
) -> tuple[Runtime, ModelSettings]:
    """On the device, and with every altered picture at this precision."""
    in_float32 = settings.model_copy(update={"precision": "float32"})
    try:
        quick = runtime.moved(device, precision)
    except Declined as reason:
        wanted = f"in {precision}" if device == "cpu" else f"on {device.upper()}"
        runtime.notes.append(Note(f"The model runs on the CPU in float32, not {wanted}: {reason}.", "stays_on_cpu"))
        return runtime, in_float32
    try:
        quick.tune(precision)
    except Declined as reason:
        runtime.notes.append(Note(f"The model runs in float32, not in {precision}: {reason}.", "stays_in_float32"))
        return runtime if device == "cpu" else quick, in_float32
    return quick, settings.model_copy(update={"precision": precision})
