"""Finding out how a model behaves by running it. Every model is examined as it loads, whatever its runtime."""

import numpy as np

from semcont.core.errors import InputError, Note
from semcont.core.runtime import Batch, ModelFailed, Runtime
from semcont.runtimes.outputs import MOST_LISTED, agree

_RANDOM = 1e-3  # of the largest output. The order of a GPU's sums moves it by less


def examine_passes(runtime: Runtime, sample: Batch, advice: str) -> list[Note]:
    """Let the runtime batch if that changes nothing, and say what was found."""
    if runtime.batches:  # its makers vouch for it
        return []
    try:
        alone, again = runtime.outputs(sample), runtime.outputs(sample)
    except InputError:
        raise
    except Exception as error:
        raise ModelFailed(error, advice) from error
    if np.isnan(alone).any():
        return []  # refused as soon as the outputs are read
    if not agree(alone, again, _RANDOM):
        words = (
            f"The model is random: two passes over one input gave outputs up to {np.abs(alone - again).max():.2g} "
            "apart, so its maps would change for no reason. Turn off its dropout or augmentation, and give it again."
        )
        raise InputError(words, "model_random")
    if runtime.selection and next(iter(runtime.selection.shapes.values()))[:1] == (MOST_LISTED,):
        return []  # rounding reorders a list, so nothing could show that a batch changes none
    try:
        together = runtime.get(runtime.run(runtime.put(sample)))
    except Exception:
        return []  # it was built for one input at a time
    runtime.batches = agree(alone, together)
    if runtime.batches or together.shape != alone.shape:
        return []
    words = "The model's scores for an input depend on the others in its batch, so each input is run by itself."
    return [Note(words, "model_mixes_batch")]
