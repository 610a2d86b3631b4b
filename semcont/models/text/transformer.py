"""A transformers sequence classifier."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import torch

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.models.hubs.checkpoints import LOCALLY, TO_ONNX, TOKENIZER, Heads, opened, quietly
from semcont.models.hubs.downloads import Downloading
from semcont.models.outputs import logit
from semcont.models.stated import Stated
from semcont.models.text.tokenizing import Tokenizing
from semcont.models.text.tokens import Tokenized, Tokens, shortest

_HEADS = Heads("text classifier", ("SEQUENCE_CLASSIFICATION",), TOKENIZER)


class Transformer(Tokenized):
    ending = "linear"

    def __init__(self, source: str | Path, downloading: Downloading) -> None:
        checkpoint = opened(source, _HEADS, downloading)
        self._module, config, folder, name = checkpoint
        if not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.txt", "vocab.json")):
            raise InputError(f"{name} has no tokenizer.json. Save its tokenizer into the same folder.", "no_tokenizer")
        with refusing(f"The tokenizer of {name} cannot be used", TO_ONNX, "no_tokenizer"), quietly():
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(folder, config=config, **LOCALLY)
            longest = shortest(tokenizer.model_max_length, _positions(self._module))
            self.feeding = (longest, tokenizer.sep_token, tokenizer.truncation_side)
            self.tokenizing = Tokenizing(tokenizer.backend_tokenizer, *self.feeding)
        self.mask = tokenizer.mask_token
        takes = inspect.signature(self._module.forward).parameters
        self._takes_types = "token_type_ids" in tokenizer.model_input_names and "token_type_ids" in takes
        if getattr(self._module.config, "pad_token_id", None) is None:  # or a decoder refuses a batch, padded or not
            self._module.config.pad_token_id = -1
        self.stated = Stated(labels=checkpoint.labels, problem=config.problem_type, published=True)
        self.digest = key(checkpoint.digest(), self.tokenizing.tokenizer.to_str())

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        if output not in (None, "logits"):
            words = f"The model has no output '{output}': it gives only its logits. Leave out model.output."
            raise InputError(words, "several_outputs", "model.output")
        self.device = device
        self._module.to(device).eval().requires_grad_(False)

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(array, device=self.device)

    def embeddings(self, ids: np.ndarray) -> np.ndarray:
        return self._module.get_input_embeddings()(self._tensor(ids)).cpu().numpy()

    def _logits(self, types: np.ndarray, **given: torch.Tensor) -> torch.Tensor:
        kinds = self._tensor(types)
        given |= {"token_type_ids": kinds} if self._takes_types else {}
        with quietly():
            return self._module(attention_mask=torch.ones_like(kinds), **given).logits

    def forward(self, tokens: Tokens) -> np.ndarray:
        ids, types, others, shares = tokens
        with torch.inference_mode():
            if shares.any():
                points = (1 - shares) * self.embeddings(ids) + shares * self.embeddings(others)
                return self._logits(types, inputs_embeds=self._tensor(points)).cpu().numpy()
            return self._logits(types, input_ids=self._tensor(ids)).cpu().numpy()

    def gradients(self, points: np.ndarray, types: np.ndarray, target: int) -> np.ndarray:
        with torch.enable_grad():
            inputs = self._tensor(points.astype(np.float32)).requires_grad_()
            logits = self._logits(np.tile(types, (len(points), 1)), inputs_embeds=inputs)
            score = logit(logits, target).sum()  # type: ignore[arg-type]
            return torch.autograd.grad(score, inputs)[0].cpu().numpy().astype(np.float64)


def _positions(module: Any) -> int | None:
    """How many tokens it has a position for. RoBERTa's family counts them from past the padding token's id."""
    for name, table in module.named_modules():
        if name.endswith(".position_embeddings") and getattr(table, "padding_idx", None) is not None:
            return len(table.weight) - table.padding_idx - 1
    return getattr(module.config, "max_position_embeddings", None)
