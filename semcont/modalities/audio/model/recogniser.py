"""What a speech recogniser hears in a sound, and how likely it finds that on another."""

from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import torch

from semcont.core.errors import InputError
from semcont.modalities.audio.model.preprocessing import SoundPreprocessor
from semcont.modalities.audio.model.transformer import SoundTransformer
from semcont.modalities.audio.sound import Clip, wave_of
from semcont.models.hubs.checkpoints import quietly
from semcont.models.loading import Loading, Parts
from semcont.tasks.transcript import Heard, Transcript


def _log_softmax(outputs: Any, size: int) -> torch.Tensor:
    """(N, moments, size). On the CPU, since Apple's GPUs have no float64."""
    return torch.as_tensor(outputs).cpu().double().reshape(len(outputs), -1, size).log_softmax(dim=-1)


class Letters:
    """What a CTC model, such as wav2vec2, hears. It gives each moment a letter or a blank."""

    def __init__(self, encoder: SoundTransformer, inputs: dict[str, torch.Tensor]) -> None:
        tokenizer, self._size = encoder.tokenizer, encoder.network.config.vocab_size
        self.feeds: Mapping[str, np.ndarray] = {}
        self._blank, self._space = tokenizer.pad_token_id, getattr(tokenizer, "word_delimiter_token_id", None)
        best = encoder.network(**inputs).logits[0].argmax(dim=-1).tolist()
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

    def log_probabilities(self, outputs: Any) -> np.ndarray:
        chances = _log_softmax(outputs, self._size)
        found = [self._likelihood(chances, self.tokens)]
        if self._space is not None:  # around one word, a space is as good as a blank
            chances[..., self._blank] = chances[..., [self._blank, self._space]].logsumexp(dim=-1)
        borders = (self._borders * chances.shape[1]).round().astype(int)
        for word, (start, stop) in zip(self._words, pairwise(borders), strict=False):
            found.append(self._likelihood(chances[:, min(start, chances.shape[1] - 1) : max(stop, start + 1)], word))
        return torch.stack(found, dim=1).numpy()


class Decoded:
    """What a decoder, such as Whisper's, hears. Each token is scored given the true ones before it."""

    def __init__(self, encoder: SoundTransformer, inputs: dict[str, torch.Tensor]) -> None:
        tokenizer, self._size = encoder.tokenizer, encoder.network.config.vocab_size
        tokenizer.clean_up_tokenization_spaces = False
        made = encoder.network.generate(
            **inputs, num_beams=1, do_sample=False, use_cache=True, return_dict_in_generate=True
        )
        self.tokens = made["sequences"][0].tolist()
        self.feeds: Mapping[str, np.ndarray] = {"decoder_input_ids": np.array(self.tokens[:-1])}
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

    def log_probabilities(self, outputs: Any) -> np.ndarray:
        each = _log_softmax(outputs, self._size)[:, range(len(self.tokens) - 1), self.tokens[1:]].numpy()
        whole = range(self._spoken[0], len(self.tokens))  # with the token that ends it
        return np.column_stack([each[:, np.subtract(part, 1)].sum(axis=1) for part in (whole, *self._words)])


def recogniser(encoder: SoundTransformer, clip: Clip, loading: Loading) -> Parts:
    if loading.settings.returns not in ("auto", "value", Transcript.name):
        words = "A speech recogniser gives the log-probability of a transcript. Leave model.returns unset."
        raise InputError(words, "setting_misfit", "model.returns")
    settings = loading.settings.model_copy(update={"returns": Transcript.name, "rate": loading.stated.rate})
    preprocessor = SoundPreprocessor(encoder, settings, clip, unlike=False)
    encoder.network.to(loading.device).eval()
    encoder.network.config.use_cache = False  # every token is scored in one pass

    def listen(frame: np.ndarray) -> Heard:
        features = encoder.batch(wave_of(frame)[None].astype(np.float32))
        inputs = {name: torch.as_tensor(rows, device=loading.device) for name, rows in features.items()}
        with torch.no_grad(), quietly():
            return (Decoded if encoder.network.config.is_encoder_decoder else Letters)(encoder, inputs)

    task = Transcript.of(listen, preprocessor.probes[0])
    sample = preprocessor.sample | {name: row[None] for name, row in task.feeds.items()}
    wanted = loading.wanted._replace(logits=False, any_shape=True)
    return Parts(
        preprocessor, encoder.open(sample, loading._replace(wanted=wanted), preprocessor.advice), settings, task=task
    )
