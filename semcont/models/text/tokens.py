"""What the networks that read tokens share: their batches, and blending one word into another."""

from typing import Any, NamedTuple

import numpy as np

from semcont.core.errors import InputError
from semcont.models.scorer import Network, by_length
from semcont.models.text.tokenizing import Tokenizing

# A sentence, the same with a word replaced, and how far its embeddings are moved towards that.
Text = tuple[str, str, float]
_NO_LIMIT = 10**9  # a tokenizer that states none gives a larger number still
_ROOM = 1024  # tokens in a batch


class Tokens(NamedTuple):
    """Each is (tokens,), or (sentences, tokens) for a batch."""

    ids: np.ndarray
    types: np.ndarray  # which sentence of a pair each belongs to
    others: np.ndarray  # the ids that they are blended into
    shares: np.ndarray  # with a last axis of 1

    @classmethod
    def of(cls, rows: np.ndarray) -> "Tokens":
        ids, types, others = np.moveaxis(rows[..., :3], -1, 0).astype(np.int64)
        return cls(ids, types, others, rows[..., 3:].astype(np.float32))


def shortest(*limits: float | None) -> int | None:
    return min((int(limit) for limit in limits if limit and 0 < limit < _NO_LIMIT), default=None)


def strings_in(texts: list[Text]) -> list[str]:
    """For a model that takes them as they are."""
    if any(share for *_, share in texts):
        words = "A blend moves a word's embedding, and this model shows none. Choose another variation."
        raise InputError(words, "no_embeddings")
    return [text for text, _, _ in texts]


class Tokenized(Network):
    tokenizing: Tokenizing
    feeding: tuple[Any, ...]  # what else decides its tokens, beside the files that are in its digest
    mask: str | None = None

    def rows(self, texts: list[Text]) -> list[np.ndarray]:
        """For each: (tokens, 4), with the columns of `Tokens`."""
        own = self.tokenizing.encoded([text for text, _, _ in texts])
        is_blend = any(share for *_, share in texts)
        others = self.tokenizing.encoded([other for _, other, _ in texts]) if is_blend else own
        if any(len(one) != len(other) for one, other in zip(own, others, strict=True)):
            words = (
                "The model cuts the two words into different numbers of pieces, so one cannot move into the other. "
                "Give a commoner word as blend.word or blend.into."
            )
            raise InputError(words, "pieces_differ", "blend.word", "blend.into")
        # A tokenizer that adds no token of its own gives none for a sentence with every word removed.
        return [
            np.column_stack([one.ids, one.type_ids, other.ids, [share] * len(one)]) if len(one) else np.zeros((1, 4))
            for one, other, (*_, share) in zip(own, others, texts, strict=True)
        ]

    def scores(self, texts: list[Text]) -> np.ndarray:
        return by_length(self.rows(texts), _ROOM, lambda batch: self.forward(Tokens.of(np.array(batch))))

    def forward(self, tokens: Tokens) -> np.ndarray:
        raise NotImplementedError
