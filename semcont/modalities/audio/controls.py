"""Maps of a sound that never ask the model."""

import numpy as np

from semcont.modalities.audio.spectrum import Spectrum
from semcont.modalities.planes import blobs


def energy(frame: np.ndarray, index: int) -> np.ndarray:
    return Spectrum(frame).loudness()


def random(frame: np.ndarray, index: int) -> np.ndarray:
    return blobs(Spectrum(frame).shape, index)


CONTROLS = {"control_energy": energy, "control_random": random}
