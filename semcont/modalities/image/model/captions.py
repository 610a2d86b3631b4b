"""A model of pictures and words, as CLIP is. It takes the user's labels as its classes."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize


def _vectors(features: Any) -> Tensor:
    return normalize(getattr(features, "pooler_output", features), dim=-1)


class PictureTower(nn.Module):
    """Without labels it gives a picture's embedding."""

    captions: Tensor | None

    def __init__(self, both: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = both, tokenizer
        self.register_buffer("captions", None)
        self.are_rivals = not hasattr(both, "logit_bias")  # SigLIP gives each caption a sigmoid of its own

    def ready(self, labels: Sequence[str] | None, prompt: str) -> "PictureTower":
        """With each label's embedding, and without the half that made those."""
        tower = PictureTower(copy.copy(self.model), None)
        if labels:
            captions = [prompt.replace("{}", label) for label in labels]
            tokens = self.tokenizer(captions, padding="max_length", truncation=True, return_tensors="pt")
            batches = (
                {name: rows[first : first + 32] for name, rows in tokens.items()} for first in range(0, len(labels), 32)
            )
            with torch.no_grad():
                tower.captions = torch.cat([_vectors(self.model.get_text_features(**batch)) for batch in batches])
        tower.model._modules = {name: part for name, part in self.model._modules.items() if name != "text_model"}
        return tower

    def forward(self, pictures: Tensor) -> Any:
        vectors = _vectors(self.model.get_image_features(pixel_values=pictures))
        if self.captions is None:
            return {"image_embeds": vectors}
        return nn.functional.linear(vectors * self.model.logit_scale.exp(), self.captions) + getattr(
            self.model, "logit_bias", 0
        )
