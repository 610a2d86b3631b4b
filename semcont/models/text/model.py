"""A text model, whatever runs it."""

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from cachetools import LRUCache

from semcont.core.digests import key
from semcont.core.errors import Declined, InputError
from semcont.core.files import MB
from semcont.core.model import opposite
from semcont.core.sentence import TextForm, frames_of, pieces, text_of
from semcont.models import doubts, held
from semcont.models.scorer import Function, Scorer
from semcont.models.settings import TextModelSettings
from semcont.models.text.tokenizing import TokenForm
from semcont.models.text.tokens import Text, Tokenized, Tokens, strings_in

_CLOSED = "the model shows no gradients; give it as hf:NAME or as a transformers folder"
_SAMPLES = 8


class TextFunction(Function):
    mask = None

    def scores(self, texts: list[Text]) -> np.ndarray:
        return self.call(strings_in(texts))


class TextModel(Scorer):
    _types = np.zeros(0)  # of the tokens whose embeddings get gradients

    def __init__(self, network: Any, settings: TextModelSettings, sentence: str) -> None:
        self.network, self._mask = network, _mask_of(network, settings)
        self.form = TokenForm(network.tokenizing, str(network.digest)) if isinstance(network, Tokenized) else TextForm()
        # A short sentence has few subsets, and every explainer and every test asks about the same ones.
        self._known: LRUCache | None = LRUCache(32 * MB, lambda entry: 400 + 2 * len(entry[0]) + entry[1].nbytes)
        parts = sentence.split()
        samples = [sentence, "a", *parts[:_SAMPLES], *(" ".join(parts[: cut + 2]) for cut in range(_SAMPLES))]
        unset: dict[str, int] = {}
        if hasattr(network, "hold"):
            unset = network.hold(settings.inputs, [(text, text, 0) for text in samples])
        else:
            held.by_name(settings.inputs, [])
        settled = settings.model_copy(update={"hide": "mask" if self._mask else "remove", "mask_token": self._mask})
        super().__init__(network, settled, frames_of([[(text, "", "", "", 0)] for text in samples]))

        def holding(inputs: str) -> TextModel:
            other = TextModel(copy.copy(network), settings.model_copy(update={"inputs": inputs}), sentence)
            other.labels = self.labels
            return other

        if unset:
            self.doubts = [doubts.further_inputs(settings.inputs, unset, holding)._replace(surely_matters=True)]

    @property
    def batch_size(self) -> int:
        """Of sentences. The network cuts them into batches of one length."""
        return 256

    @property
    def identity(self) -> str:
        return key(super().identity, getattr(self.network, "feeding", ()))

    def forgetful(self) -> Self:
        other = copy.copy(self)
        other._known = None
        return other

    def _what_it_gets(self) -> str:
        if isinstance(self.network, Tokenized):
            return "It may read fewer tokens than this text has. A config.json beside the model would say how many."
        return "It gets a list of strings."

    def about(self, reference: np.ndarray) -> Self:
        if not hasattr(self.network, "gradients"):
            return self
        other = copy.copy(self)
        other._types = self._tokens(reference).types
        return other

    def _tokens(self, frame: np.ndarray) -> Tokens:
        return Tokens.of(self.network.rows([self._text(frame)])[0])

    def _text(self, frame: np.ndarray) -> Text:
        text, share = text_of(frame, self._mask), float(frame["share"][frame["shown"]].max(initial=0))
        return (text, text_of(frame, self._mask, blended=True), share) if share else (text, text, 0)

    def _raw(self, frames: np.ndarray) -> np.ndarray:
        texts, known = list(map(self._text, frames)), self._known
        if known is None:
            return self.network.scores(texts)
        rows = {text: known[text][1] for text in texts if text in known}
        if new := [text for text in dict.fromkeys(texts) if text not in rows]:
            for text, row in zip(new, self.network.scores(new), strict=True):
                rows[text], known[text] = row, (text[0], row.copy())  # a view would keep its whole batch
        return np.array([rows[text] for text in texts])

    def input_gradients(self) -> Callable[[np.ndarray, int], np.ndarray]:
        if not hasattr(self.network, "gradients"):
            raise Declined(_CLOSED)

        def gradients(points: np.ndarray, target: int) -> np.ndarray:
            index = max(target, opposite(target)) if self.classes > 1 else 1  # a lone value is class 1 to the network
            with self._running():
                return (1 if target >= 0 else -1) * self.network.gradients(points, self._types, index)

        return gradients

    def embedded(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """In the blank sentence each word's tokens are the mask token, or zero without one."""
        network, tokens = self.network, self._tokens(frame)
        first, second = network.embeddings(tokens.ids), network.embeddings(tokens.others)
        point = first + tokens.shares * (second - first)
        # The place of each character, and so of each token.
        owners = [
            place if part == 1 else -1
            for place, parts in enumerate(pieces(frame, None))
            for part, letters in enumerate(parts)
            for _ in letters
        ]
        spans = network.tokenizing.spans(text_of(frame))
        places = np.array([max(owners[start:stop], default=-1) for start, stop in spans])
        mask = network.tokenizing.tokenizer.encode(self._mask or "", add_special_tokens=False).ids
        hidden = network.embeddings(np.array(mask)).mean(axis=0) if mask else 0
        return point, np.where(places[:, None] >= 0, hidden, point), places


def _mask_of(network: Any, settings: TextModelSettings) -> str | None:
    """What takes a hidden word's place, if anything does."""
    mask, keys = settings.mask_token or network.mask, ("model.mask_token", "model.hide")
    if settings.hide == "mask" and not mask:
        words = "The model has no mask token. Give one as model.mask_token, or set model.hide=remove."
        raise InputError(words, "no_mask_token", *keys)
    if settings.hide == "remove" and settings.mask_token:
        words = "With model.hide=remove, nothing takes a hidden word's place. Leave out that or model.mask_token."
        raise InputError(words, "setting_misfit", *keys)
    return None if settings.hide == "remove" else mask
