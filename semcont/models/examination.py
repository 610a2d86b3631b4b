"""Finding out how a model behaves by running it. Every model is examined as it loads, whatever its runtime."""

from contextlib import suppress

import numpy as np

from semcont.core.errors import InputError, Note, brief
from semcont.models.outputs import agree
from semcont.models.runtime import Runtime, probes

_RANDOM = 1e-3  # of the largest output. The order of a GPU's sums moves it by less


def failed(error: Exception) -> InputError:
    return InputError(f"The model failed while running ({brief(error)}). Check its size and export.", "model_failed")


def examine_passes(runtime: Runtime, sample: np.ndarray) -> list[Note]:
    """Let the runtime batch if that changes nothing, and say what was found. `sample` is scaled for the model."""
    runtime.batches = False
    try:
        alone, again = runtime.outputs(sample), runtime.outputs(sample)
    except Exception as error:
        raise failed(error) from error
    if np.isnan(alone).any():
        return []  # refused as soon as the outputs are read
    if not agree(alone, again, _RANDOM):
        words = (
            f"The model is random: two passes over one picture gave outputs up to {np.abs(alone - again).max():.2g} "
            "apart, so its maps would change for no reason. Turn off its dropout or augmentation, and give it again."
        )
        raise InputError(words, "model_random")
    try:
        together = runtime.get(runtime.run(runtime.put(sample)))
    except Exception:
        return []  # it was built for one picture at a time
    runtime.batches = agree(alone, together)
    if runtime.batches or together.shape != alone.shape:
        return []
    words = "The model's scores for a picture depend on the others in its batch, so each picture is run by itself."
    return [Note(words, "model_mixes_batch")]


def stays_a_probability(runtime: Runtime, sample: np.ndarray, raw: np.ndarray) -> bool:
    """Whether outputs keep to 0..1 even for absurd pictures. `raw` are those of `sample`.

    A logit can lie there by chance, but not when the input is 30 times too strong.
    """
    if runtime.ending == "linear" or not _in_unit_range(raw):
        return False
    with suppress(Exception):  # a model may refuse them
        return _in_unit_range(runtime.outputs(np.concatenate([30 * sample[:2], -30 * sample[:2]])))
    return True


def _in_unit_range(values: np.ndarray) -> bool:
    return not ((values < 0) | (values > 1.001)).any()


def own_scaling(runtime: Runtime) -> str | None:
    """`byte` or `unit` if the network begins by scaling pixels of that range, however that is written."""
    picture = probes(runtime.canvas.size, runtime.canvas.channels)[:1]
    picture /= picture.max()
    try:
        stem = runtime.stem()
        black, dim, bright = (stem(np.float32(level) * picture).astype(np.float64) for level in (0, 1, 255))
        only_multiplies_and_adds = agree(bright - black, 255 * (dim - black), 0.01)
    except Exception:
        return None
    if not only_multiplies_and_adds:
        return None
    gain, offset = np.abs(bright - black).max() / 255, np.abs(black).max()
    divides_bytes = 1 / 300 < gain < 1 / 20
    centres_bytes = 0.5 < gain < 1.5 and offset > 50  # as Caffe's models do
    if divides_bytes or centres_bytes:
        return "byte"
    normalises = 1.5 < gain < 10 and offset > 0.5
    return "unit" if normalises or 250 < gain < 260 else None
