"""Choosing the fastest way to run a model that changes no result. The choice never depends on a clock."""

import logging
from typing import Any

from semcont.core.errors import Declined, Note
from semcont.core.files import MB
from semcont.core.runtime import Batch, Runtime

log = logging.getLogger(__name__)
# Of the weights. A smaller model gains less than compiling it takes, and a larger one's copies would fill the memory.
_WORTH_COMPILING = (1 * MB, 500 * MB)
# The error of 16 bits, as a share of how far the outputs differ between inputs.
_SMALL_ERROR, _BEARABLE_ERROR = 0.08, 0.5


def compiled_for_speed(
    runtime: Runtime, settings: Any, device: str, sample: Batch, many_passes: bool
) -> tuple[Runtime, Any]:
    """Returns the settings as they were carried out. `sample` is a batch as the network gets it."""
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
        quick = quick.compiled(sample)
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


def _uncompiled(runtime: Runtime, settings: Any, device: str, precision: str) -> tuple[Runtime, Any]:
    """On the device, and with every perturbed input at this precision."""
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
