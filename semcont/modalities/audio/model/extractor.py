"""A transformers feature extractor: what is done to a wave before its network gets it."""

from pathlib import Path
from typing import Any

import numpy as np

from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.models.hubs.checkpoints import LOCALLY, quietly
from semcont.models.onnx.beside import CONFIG, PROCESSOR, read_json


class Extractor:
    def __init__(self, folder: Path, name: str, remedy: str) -> None:
        steps, config = (read_json(folder / PROCESSOR, file) for file in (PROCESSOR, CONFIG))
        with refusing(f"The {PROCESSOR} of {name} cannot be used", remedy, "processor_unusable"), quietly():
            from transformers import AutoFeatureExtractor, Wav2Vec2FeatureExtractor

            if "feature_extractor_type" in steps or "model_type" in config:
                self._own: Any = AutoFeatureExtractor.from_pretrained(folder, **LOCALLY)
            else:  # a file that names no kind gets the plain steps that it lists, and no others
                self._own = Wav2Vec2FeatureExtractor.from_dict({"do_normalize": False, "sampling_rate": None} | steps)
        self.rate: int | None = self._own.sampling_rate
        self.as_text: str = self._own.to_json_string()

    def __call__(self, waves: np.ndarray) -> dict[str, np.ndarray]:
        """The network's inputs, by name. Whisper's and AST's would cut what is too long for them, and say nothing."""
        own, rate = self._own, self.rate or 1
        longest = getattr(own, "n_samples", None) or getattr(own, "max_length", np.inf) * rate / 100
        if waves.shape[1] > 1.01 * longest:
            words = f"The model hears at most {longest / rate:.1f} s. Take a part of it with audio.seconds."
            raise InputError(words, "sound_too_long", "audio.seconds")
        with quietly():
            return dict(own(list(waves), sampling_rate=self.rate, return_tensors="np"))
