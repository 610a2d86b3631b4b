"""Speech recognition. The scores are log-probabilities of what the model hears in the reference.

The first is the whole transcript's, and each further one a word's.
"""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from semcont.core.digests import digest
from semcont.core.errors import InputError
from semcont.core.task import Task, finite
from semcont.verdict.terms import Terms


class Heard(Protocol):
    """What a recogniser made of one input."""

    words: list[str]
    feeds: Mapping[str, np.ndarray]  # such as the tokens that a decoder is given

    def log_probabilities(self, outputs: Any) -> np.ndarray:
        """(N, 1 + words), from the network's outputs for a batch."""


class Transcript(Task):
    name = "transcript"
    terms = Terms("transcript", "log-probability", "log-probability", "what speaks against it")
    takes_any_shape = has_own_targets = True
    _listen: Callable[[np.ndarray], Heard] | None = None
    _heard: Heard

    @classmethod
    def of(cls, listen: Callable[[np.ndarray], Heard], reference: np.ndarray) -> "Transcript":
        task = cls()
        task._listen, task._heard, task.identity = listen, listen(reference), digest(reference)
        if not (words := task._heard.words):
            raise InputError("The model hears no words in this sound. Give one with speech.", "no_speech")
        task.labels, task.feeds = [f"\u201c{' '.join(words)}\u201d", *words], task._heard.feeds
        return task

    def about(self, reference: np.ndarray) -> Any:
        assert self._listen
        return self if digest(reference) == self.identity else self.of(self._listen, reference)

    def reduced(self, outputs: Any) -> np.ndarray:
        if self._listen is None:
            words = "model.returns=transcript is for a speech recogniser, and this model is none. Leave it unset."
            raise InputError(words, "setting_misfit", "model.returns")
        return self._heard.log_probabilities(outputs)

    def scores(self, raw: np.ndarray) -> np.ndarray:
        return finite(raw)
