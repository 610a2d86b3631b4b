"""How a network takes its texts: as strings, or as tokens, of which one may be blended into another."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from semcont.core.errors import InputError
from semcont.core.preprocessing import Forward, by_length
from semcont.core.runtime import Batch, Runtime, as_array
from semcont.modalities.text.model.tokenizing import Tokenizing
from semcont.models import held
from semcont.models.loading import Loading, open_runtime
from semcont.models.stated import stated_by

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


class TextEncoder:
    """A network, with the way that it takes texts. By default it is a function of a list of strings."""

    digest = ""  # of the network and its tokenizer
    mask: str | None = None  # its token for a hidden word
    feeding: tuple[Any, ...] = ()  # what else decides its tokens, beside the files that are in its digest
    advice = "It gets a list of strings."

    def __init__(self, network: Any) -> None:
        self.network, self.stated = network, stated_by(network)

    def holding(self, inputs: str | None) -> Self:
        """With its further inputs at the values of model.inputs, and else at zero."""
        held.by_name(inputs, [])
        return self

    def unset(self, scores: Callable[[Self], np.ndarray]) -> dict[str, int]:
        """How many numbers each further input takes that was not given, and that the scores depend on."""
        return {}

    def open(self, sample: Batch, loading: Loading) -> Runtime:
        function = getattr(self.network, "predict_proba", self.network)
        takes_a_list = (lambda texts: function(texts.tolist())) if callable(function) else function
        return open_runtime(takes_a_list, sample, loading, self.advice)

    def batch(self, texts: list[Text]) -> Batch:
        return np.array(strings_in(texts), object)

    def sample(self, texts: list[Text]) -> Batch:
        return self.batch(texts[:3])

    def outputs(self, texts: list[Text], forward: Forward) -> np.ndarray:
        return as_array(forward(self.batch(texts)))


class Tokenized(TextEncoder):
    advice = "It may read fewer tokens than this text has. A config.json beside the model would say how many."
    tokenizing: Tokenizing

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

    def sample(self, texts: list[Text]) -> Batch:
        """The first text, and the same with its inner tokens backwards."""
        (own,) = self.rows(texts[:1])
        order = np.r_[0, len(own) - 2 : 0 : -1, len(own) - 1][: len(own)]
        return self.feeds(Tokens.of(np.array([own, own[order]])))

    def outputs(self, texts: list[Text], forward: Forward) -> np.ndarray:
        return by_length(self.rows(texts), _ROOM, lambda batch: forward(self.feeds(Tokens.of(np.array(batch)))))

    def feeds(self, tokens: Tokens) -> Batch:
        raise NotImplementedError
