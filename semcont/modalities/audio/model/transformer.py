"""A transformers audio classifier or speech recogniser."""

from pathlib import Path
from typing import Any

import numpy as np
from torch.nn.utils import parametrize

from semcont.core.digests import key
from semcont.core.files import refusing
from semcont.core.runtime import Batch, Runtime
from semcont.modalities.audio.model.extractor import Extractor
from semcont.modalities.audio.model.preprocessing import WaveEncoder
from semcont.models.hubs.checkpoints import LOCALLY, PROCESSOR, TO_ONNX, TOKENIZER, Heads, opened, opened_on, quietly
from semcont.models.loading import Downloading, Loading
from semcont.models.stated import Stated

_FILES = (PROCESSOR, "processor_config.json", "generation_config.json", *TOKENIZER)
_HEADS = Heads("audio classifier or speech recogniser", ("AUDIO_CLASSIFICATION", "CTC", "SPEECH_SEQ_2_SEQ"), _FILES)


class SoundTransformer(WaveEncoder):
    room, at_once = 2**17, 8

    def __init__(self, source: str | Path, downloading: Downloading) -> None:
        checkpoint = opened(source, _HEADS, downloading)
        self.network, config, folder, name = checkpoint
        head = type(self.network).__name__
        self.recognises = not head.endswith("Classification")
        self._extractor = Extractor(folder, name, TO_ONNX)
        with refusing(f"The processor of {name} cannot be used", TO_ONNX, "processor_unusable"), quietly():
            from transformers import AutoTokenizer, GenerationConfig

            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, **LOCALLY) if self.recognises else None
            if config.is_encoder_decoder and self.recognises:
                self.network.generation_config = GenerationConfig.from_pretrained(folder, local_files_only=True)
        self.digest = key(checkpoint.digest(), self._extractor.as_text)
        for layer in filter(parametrize.is_parametrized, list(self.network.modules())):
            parametrize.remove_parametrizations(layer, "weight")  # or it could not be pickled, for a worker
        problem = getattr(config, "problem_type", None)
        self.stated = Stated(labels=checkpoint.labels, problem=problem, rate=self._extractor.rate, published=True)

    def open(self, sample: Batch, loading: Loading, advice: str) -> Runtime:
        return opened_on(self.network, sample, loading, self.digest)

    def batch(self, waves: np.ndarray) -> Batch:
        return self._extractor(waves)
