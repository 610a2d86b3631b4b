"""A transformers sequence classifier, or encoder."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import torch

from semcont.core.digests import key
from semcont.core.errors import InputError
from semcont.core.files import refusing
from semcont.core.runtime import Batch, Runtime, as_array
from semcont.modalities.text.model import pooling
from semcont.modalities.text.model.encoders import Tokenized, Tokens, shortest
from semcont.modalities.text.model.tokenizing import Tokenizing
from semcont.models.hubs.checkpoints import CONFIG, LOCALLY, TO_ONNX, TOKENIZER, Heads, opened, opened_on, quietly
from semcont.models.loading import Downloading, Loading
from semcont.models.stated import Stated

_HEADS = Heads("text classifier", ("SEQUENCE_CLASSIFICATION",), (*TOKENIZER, *pooling.FILES), "input_ids")


class TextTransformer(Tokenized):
    def __init__(self, source: str | Path, downloading: Downloading, is_headless: bool = False) -> None:
        heads = _HEADS._replace(is_headless=lambda folder: is_headless or (folder / pooling.POOLING).is_file())
        checkpoint = opened(source, heads, downloading)
        self.network, config, folder, name = checkpoint
        if not any((folder / file).is_file() for file in ("tokenizer.json", "vocab.txt", "vocab.json")):
            raise InputError(f"{name} has no tokenizer.json. Save its tokenizer into the same folder.", "no_tokenizer")
        with refusing(f"The tokenizer of {name} cannot be used", TO_ONNX, "no_tokenizer"), quietly():
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(folder, config=config, **LOCALLY)
            longest = shortest(
                tokenizer.model_max_length, _positions(self.network), pooling.longest_beside(folder / CONFIG)
            )
            self.feeding = (longest, tokenizer.sep_token, tokenizer.truncation_side)
            self.tokenizing = Tokenizing(tokenizer.backend_tokenizer, *self.feeding)
        self.mask = tokenizer.mask_token
        takes = inspect.signature(self.network.forward).parameters
        self._takes_types = "token_type_ids" in tokenizer.model_input_names and "token_type_ids" in takes
        if getattr(self.network.config, "pad_token_id", None) is None:  # or a decoder refuses a batch, padded or not
            self.network.config.pad_token_id = -1
        self.stated = Stated(labels=checkpoint.labels, problem=config.problem_type, published=True)
        if checkpoint.gives:
            self.stated = Stated(
                gives=checkpoint.gives, pooling=pooling.pooling_beside(folder / CONFIG), published=True
            )
        self.digest = key(checkpoint.digest(), self.tokenizing.tokenizer.to_str())

    def open(self, sample: Batch, loading: Loading) -> Runtime:
        return opened_on(self.network, sample, loading, self.digest)

    def embeddings(self, ids: np.ndarray) -> np.ndarray:
        table = self.network.get_input_embeddings()
        return as_array(table(torch.as_tensor(ids, device=self.network.device)))

    def feeds(self, tokens: Tokens) -> Batch:
        ids, types, others, shares = tokens
        if shares.any():
            return self.of_embeddings((1 - shares) * self.embeddings(ids) + shares * self.embeddings(others), types)
        return {"input_ids": ids} | self._besides(types)

    def of_embeddings(self, points: np.ndarray, types: np.ndarray) -> Batch:
        return {"inputs_embeds": points.astype(np.float32)} | self._besides(types)

    def _besides(self, types: np.ndarray) -> dict[str, np.ndarray]:
        return {"attention_mask": np.ones_like(types)} | ({"token_type_ids": types} if self._takes_types else {})


def _positions(module: Any) -> int | None:
    """How many tokens it has a position for. RoBERTa's family counts them from past the padding token's id."""
    for name, table in module.named_modules():
        if name.endswith(".position_embeddings") and getattr(table, "padding_idx", None) is not None:
            return len(table.weight) - table.padding_idx - 1
    return getattr(module.config, "max_position_embeddings", None)
