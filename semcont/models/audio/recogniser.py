"""A speech recogniser, as a model of values: the log-probability of what it hears in the reference.

Its first output is the whole transcript's, and each further one a word's.
"""

import copy
from itertools import groupby, pairwise
from typing import Any, Self

import numpy as np
import torch

from semcont.core.digests import digest, key
from semcont.core.errors import InputError
from semcont.core.sound import Clip, wave_of
from semcont.models.audio.model import SoundModel
from semcont.models.audio.transformer import Transformer
from semcont.models.hubs.checkpoints import quietly
from semcont.models.settings import SoundModelSettings


class Letters:
    """What a CTC model, such as wav2vec2, hears. It gives each moment a letter or a blank."""

    def __init__(self, network: Transformer, wave: np.ndarray) -> None:
        self._network, tokenizer = network, network.tokenizer
        self._blank, self._space = tokenizer.pad_token_id, getattr(tokenizer, "word_delimiter_token_id", None)
        best = network.scores(wave[None])[0].argmax(axis=-1).tolist()
        heard = [(letter, [at for at, _ in same]) for letter, same in groupby(enumerate(best), lambda one: one[1])]
        letters = [one for one in heard if one[0] != self._blank]
        words = [list(word) for is_space, word in groupby(letters, lambda one: one[0] == self._space) if not is_space]
        self._words = [[letter for letter, _ in word] for word in words]
        self.words = [tokenizer.decode(word, group_tokens=False) for word in self._words]
        self.tokens = tokenizer(" ".join(self.words), add_special_tokens=False).input_ids
        # Each word has the time up to halfway to the next, as a share of the sound, which keeps under another tempo.
        gaps = [(word[-1][1][-1] + 1 + following[0][1][0]) / 2 / len(best) for word, following in pairwise(words)]
        self._borders = np.array([0, *gaps, 1])

    def _likelihood(self, chances: torch.Tensor, tokens: list[int]) -> torch.Tensor:
        """From (N, moments, letters) log-probabilities."""
        count, moments = chances.shape[:2]
        wanted, *lengths = (torch.tensor([one] * count) for one in (tokens, moments, len(tokens)))
        loss = torch.nn.functional.ctc_loss(
            chances.transpose(0, 1), wanted, lengths[0], lengths[1], self._blank, "none"
        )
        return -loss.clamp(max=1e4)  # it is endless where a sound is too short for the letters

    def log_probabilities(self, waves: np.ndarray) -> np.ndarray:
        chances = torch.from_numpy(self._network.scores(waves)).double().log_softmax(dim=-1)
        found = [self._likelihood(chances, self.tokens)]
        if self._space is not None:  # around one word, a space is as good as a blank
            chances[..., self._blank] = chances[..., [self._blank, self._space]].logsumexp(dim=-1)
        borders = (self._borders * chances.shape[1]).round().astype(int)
        for word, (start, stop) in zip(self._words, pairwise(borders), strict=False):
            found.append(self._likelihood(chances[:, min(start, chances.shape[1] - 1) : max(stop, start + 1)], word))
        return torch.stack(found, dim=1).numpy()


class Tokens:
    """What a decoder, such as Whisper's, hears. Each token is scored given the true ones before it."""

    def __init__(self, network: Transformer, wave: np.ndarray) -> None:
        self._network, tokenizer = network, network.tokenizer
        tokenizer.clean_up_tokenization_spaces = False
        with torch.inference_mode(), quietly():
            made = network.module.generate(
                **network.inputs(wave[None]), num_beams=1, do_sample=False, return_dict_in_generate=True
            )
        self.tokens = made["sequences"][0].tolist()
        self._spoken = [at for at, token in enumerate(self.tokens) if token not in tokenizer.all_special_ids]
        pieces = tokenizer.convert_ids_to_tokens(self.tokens)
        words: list[list[int]] = []
        for at in self._spoken:
            if any(map(str.isalnum, tokenizer.decode([self.tokens[at]]).replace("\ufffd", "a"))):
                if not words or pieces[at][0] in "\u0120\u2581":  # the two ways of writing a space before it
                    words.append([])
                words[-1].append(at)
        self._words = words
        self.words = [tokenizer.decode([self.tokens[at] for at in word]).strip() for word in words]

    def log_probabilities(self, waves: np.ndarray) -> np.ndarray:
        network = self._network
        tokens = torch.tensor([self.tokens] * len(waves), device=network.device)
        with torch.inference_mode():
            logits = network.module(**network.inputs(waves), decoder_input_ids=tokens[:, :-1], use_cache=False).logits
            # Apple's GPUs have no float64.
            each = logits.cpu().double().log_softmax(dim=-1).gather(2, tokens[:, 1:, None].cpu())[..., 0].numpy()
        whole = range(self._spoken[0], len(self.tokens))  # with the token that ends it
        return np.column_stack([each[:, np.subtract(part, 1)].sum(axis=1) for part in (whole, *self._words)])


class Recogniser(SoundModel):
    def __init__(self, network: Transformer, settings: SoundModelSettings, clip: Clip) -> None:
        if settings.returns not in ("auto", "value"):
            words = "A speech recogniser gives the log-probability of a transcript. Leave model.returns unset."
            raise InputError(words, "setting_misfit", "model.returns")
        self.network = network
        self._listen(clip.at(network.rate or 0))
        super().__init__(network, settings.model_copy(update={"returns": "value"}), clip)

    def _listen(self, wave: np.ndarray) -> None:
        kind = Tokens if self.network.module.config.is_encoder_decoder else Letters
        self._wave, self._heard = wave, kind(self.network, wave)
        if not self._heard.words:
            raise InputError("The model hears no words in this sound. Give one with speech.", "no_speech")
        self.labels = [f"\u201c{' '.join(self._heard.words)}\u201d", *self._heard.words]
        self.classes = len(self.labels)

    def _samples(self, wave: np.ndarray) -> np.ndarray:
        return wave[None]

    @property
    def fingerprint(self) -> str:
        return key(super().fingerprint, digest(self._wave))

    def about(self, reference: np.ndarray) -> Self:
        if np.array_equal(wave_of(reference), self._wave):
            return self
        other = copy.copy(self)
        with self._running():
            other._listen(wave_of(reference))
        return other

    def _scores(self, waves: list[np.ndarray]) -> Any:
        return self._heard.log_probabilities(np.array(waves, np.float32))
