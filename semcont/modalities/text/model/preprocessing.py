"""From a sentence's places to the texts that a network reads, each only once."""

import copy
import threading
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from cachetools import LRUCache

from semcont.core.errors import Declined, InputError
from semcont.core.files import MB
from semcont.core.preprocessing import Forward, Preprocessor
from semcont.core.runtime import Batch
from semcont.modalities.text.model.encoders import Text, Tokenized, Tokens
from semcont.modalities.text.model.settings import TextModelSettings
from semcont.modalities.text.model.tokenizing import TokenForm
from semcont.modalities.text.sentence import TextForm, frames_of, pieces, text_of

_SAMPLES = 8
_NEUTRAL = "It is not a bad thing, and we love the good or great parts of this, but they hate what was awful."


class TextPreprocessor(Preprocessor):
    batch_size = 256  # of sentences. The encoder cuts them into batches of one length
    _types = np.zeros(0)  # of the tokens whose embeddings get gradients

    def __init__(self, encoder: Any, settings: TextModelSettings, sentence: str) -> None:
        parts = sentence.split()
        texts = [sentence, "a", *parts[:_SAMPLES], *(" ".join(parts[: cut + 2]) for cut in range(_SAMPLES))]
        form = TokenForm(encoder.tokenizing, encoder.digest) if isinstance(encoder, Tokenized) else TextForm()
        super().__init__(form, frames_of([[(text, "", "", "", 0)] for text in texts]))
        self.encoder, self.mask, self.advice = (
            encoder.holding(settings.inputs),
            _mask_of(encoder, settings),
            encoder.advice,
        )
        self.identity, self._sentence = [encoder.feeding, self.mask, settings.inputs], sentence
        # A short sentence has few subsets, and every explainer and every test asks about the same ones.
        self._known: LRUCache | None = LRUCache(32 * MB, lambda entry: 400 + 2 * len(entry[0]) + entry[1].nbytes)
        self._lock = threading.Lock()

    @property
    def sample(self) -> Batch:
        return self.encoder.sample(self.texts(self.probes))

    def neutral(self) -> list[np.ndarray]:
        return [frames_of([[(text, "", "", "", 0)]]) for text in (_NEUTRAL, "a")]

    def texts(self, frames: Iterable[np.ndarray]) -> list[Text]:
        def of(frame: np.ndarray) -> Text:
            text, share = text_of(frame, self.mask), float(frame["share"][frame["shown"]].max(initial=0))
            return (text, text_of(frame, self.mask, blended=True), share) if share else (text, text, 0)

        return list(map(of, frames))

    def run(self, inputs: np.ndarray, forward: Forward, is_rounded: bool) -> np.ndarray:
        texts, known = self.texts(inputs), self._known
        if known is None:
            return self.encoder.outputs(texts, forward)
        with self._lock:
            rows = {text: known[text, is_rounded][1] for text in texts if (text, is_rounded) in known}
            if new := [text for text in dict.fromkeys(texts) if text not in rows]:
                for text, row in zip(new, self.encoder.outputs(new, forward), strict=True):
                    rows[text], known[text, is_rounded] = row, (text[0], row.copy())  # a view would keep its batch
        return np.array([rows[text] for text in texts])

    def under(self, settings: TextModelSettings) -> Any:
        return TextPreprocessor(self.encoder, settings, self._sentence)

    def uncached(self) -> Self:
        other = copy.copy(self)
        other._known = None
        return other

    def about(self, reference: np.ndarray) -> Self:
        if not hasattr(self.encoder, "embeddings"):
            return self
        other = copy.copy(self)
        other._types = self._tokens(reference).types
        return other

    def _tokens(self, frame: np.ndarray) -> Tokens:
        return Tokens.of(self.encoder.rows(self.texts([frame]))[0])

    def need_gradients(self) -> None:
        if not hasattr(self.encoder, "embeddings"):
            raise Declined("the model shows no gradients; give it as hf:NAME or as a transformers folder")

    def gradients(self, points: np.ndarray, compute: Callable[[Batch], np.ndarray]) -> np.ndarray:
        return compute(self.encoder.of_embeddings(points, np.tile(self._types, (len(points), 1))))

    def embedded(self, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Its tokens' embeddings, those of the baseline, and each token's place in a map, or -1 for none.

        In the baseline each word's tokens are the mask token, or zero without one.
        """
        encoder, tokens = self.encoder, self._tokens(frame)
        first, second = encoder.embeddings(tokens.ids), encoder.embeddings(tokens.others)
        point = first + tokens.shares * (second - first)
        # The place of each character, and so of each token.
        owners = [
            place if part == 1 else -1
            for place, parts in enumerate(pieces(frame, None))
            for part, letters in enumerate(parts)
            for _ in letters
        ]
        spans = encoder.tokenizing.spans(text_of(frame))
        places = np.array([max(owners[start:stop], default=-1) for start, stop in spans])
        mask = encoder.tokenizing.tokenizer.encode(self.mask or "", add_special_tokens=False).ids
        hidden = encoder.embeddings(np.array(mask)).mean(axis=0) if mask else 0
        return point, np.where(places[:, None] >= 0, hidden, point), places


def _mask_of(encoder: Any, settings: TextModelSettings) -> str | None:
    """What takes a hidden word's place, if anything does."""
    mask, keys = settings.mask_token or encoder.mask, ("model.mask_token", "model.hide")
    if settings.hide == "mask" and not mask:
        words = "The model has no mask token. Give one as model.mask_token, or set model.hide=remove."
        raise InputError(words, "no_mask_token", *keys)
    if settings.hide == "remove" and settings.mask_token:
        words = "With model.hide=remove, nothing takes a hidden word's place. Leave out that or model.mask_token."
        raise InputError(words, "setting_misfit", *keys)
    return None if settings.hide == "remove" else mask
