"""A transformers audio classifier or speech recogniser."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from semcont.core.digests import key
from semcont.core.files import refusing
from semcont.models.audio.extractor import Extractor
from semcont.models.audio.model import Listening
from semcont.models.hubs.checkpoints import LOCALLY, PROCESSOR, TO_ONNX, TOKENIZER, Heads, opened, quietly
from semcont.models.hubs.downloads import Downloading
from semcont.models.outputs import chosen_output
from semcont.models.scorer import Network
from semcont.models.stated import Stated

_FILES = (PROCESSOR, "processor_config.json", "generation_config.json", *TOKENIZER)
_HEADS = Heads("audio classifier or speech recogniser", ("AUDIO_CLASSIFICATION", "CTC", "SPEECH_SEQ_2_SEQ"), _FILES)


class Transformer(Network, Listening):
    room, at_once = 2**17, 8
    ending = "linear"

    def __init__(self, source: str | Path, downloading: Downloading) -> None:
        checkpoint = opened(source, _HEADS, downloading)
        self.module, config, folder, name = checkpoint
        head = type(self.module).__name__
        self.recognises = not head.endswith("Classification")
        self._extractor = Extractor(folder, name, TO_ONNX)
        with refusing(f"The processor of {name} cannot be used", TO_ONNX, "processor_unusable"), quietly():
            from transformers import AutoTokenizer, GenerationConfig

            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, **LOCALLY) if self.recognises else None
            if config.is_encoder_decoder and self.recognises:
                self.module.generation_config = GenerationConfig.from_pretrained(folder, local_files_only=True)
        self.rate = self._extractor.rate
        self.digest = key(checkpoint.digest(), self._extractor.as_text)
        problem = getattr(config, "problem_type", None)
        self.stated = Stated(labels=checkpoint.labels, problem=problem, published=True)

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        chosen_output({"logits": None}, output)
        self.device = device
        self.module.to(device).eval().requires_grad_(False)

    def inputs(self, waves: np.ndarray) -> dict[str, torch.Tensor]:
        return {name: torch.as_tensor(rows, device=self.device) for name, rows in self._extractor(waves).items()}

    def scores(self, waves: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.module(**self.inputs(waves)).logits.cpu().numpy()
