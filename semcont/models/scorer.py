"""What text and sound models share: a network's raw outputs become log-odds, and its classes get their names."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from semcont.core.digests import digest, key
from semcont.core.errors import InputError, Note, brief
from semcont.core.model import Batches, Model
from semcont.models import outputs
from semcont.models.function import scores_in, stated_by
from semcont.models.stated import Stated

_MOST_SCORES = 2**19  # in a batch, so that memory does not grow with the classes


class Network:
    """What runs a model. Until `open` is called it can be pickled, and so sent to a worker."""

    stated = Stated()
    digest: str | None = None  # of its content. Nothing tells when a function's code has changed
    ending = "unknown"  # or the activation that was taken off
    device = "cpu"

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        """A last softmax or sigmoid is taken off, unless it is to be kept, as that of a quantity is."""
        raise NotImplementedError


class Function(Network):
    def __init__(self, given: Any) -> None:
        self._function = getattr(given, "predict_proba", given)  # a scikit-learn pipeline stands for that method
        if not callable(self._function):
            words = (
                f"A {type(given).__name__} is no model. Give hf:NAME, an ONNX file, "
                "or a function from a batch to scores."
            )
            raise InputError(words, "no_such_model")
        self.stated = stated_by(self._function)

    def open(self, device: str, output: str | None, keep_ending: bool = False) -> None:
        self._output = output

    def call(self, batch: Any) -> np.ndarray:
        return scores_in(self._function(batch), len(batch), self._output)


class Scorer(Model):
    def __init__(self, network: Network, settings: Any, samples: np.ndarray) -> None:
        """`samples` are frames whose outputs show what kind those are."""
        self.device, self.groups = network.device, [settings]
        self._is_known, self._one_at_a_time = network.digest is not None, threading.Lock()
        with self._running():
            raw = self._raw(samples)
        is_bounded = network.ending == "unknown" and 0 <= raw.min() <= raw.max() <= 1
        self.kind, assumed = outputs.recognise(raw, network.ending, settings.returns, is_bounded)
        self.is_bare = outputs.is_bare(raw, network.ending, settings.returns, self.kind)
        self.notes: list[Note] = [] if network.stated.published else assumed
        self.of_values, self.classes = self.kind == "value", outputs.log_odds(raw, self.kind).shape[1]
        self.digest = network.digest or digest(raw)

    @property
    def identity(self) -> str:
        return key(self.digest, self.kind, self.groups[0].flat())

    @property
    def fingerprint(self) -> str | None:
        return f"{self.identity} {self.device}" if self._is_known else None

    def _raw(self, frames: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    @contextmanager
    def _running(self) -> Iterator[None]:
        if self._watch:
            self._watch()
        try:
            with self._one_at_a_time:
                yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The model failed while running ({brief(error)}). {self._what_it_gets()}", "model_failed"
            ) from error

    def _what_it_gets(self) -> str:
        raise NotImplementedError

    def log_odds(self, frames: np.ndarray, altered: bool = False) -> np.ndarray:
        with self._running():
            return outputs.log_odds(self._raw(frames), self.kind)

    def stream(self, make: Batches, count: int, classes: Sequence[int], sampled: bool = False) -> np.ndarray:
        size = max(1, min(self.batch_size, _MOST_SCORES // self.classes))
        found = np.empty((count, len(classes)))
        for first in range(0, count, size):
            rows = slice(first, min(count, first + size))
            frames = make(rows)
            with self._running():
                raw = self._raw(frames)
            found[rows] = np.column_stack([outputs.class_log_odds(raw, self.kind, target) for target in classes])
        return found


def by_length(inputs: Sequence[Any], room: int, run: Callable[[list[Any]], np.ndarray]) -> np.ndarray:
    """Batches hold inputs of one length, so that none is padded, and about `room` values in all."""
    numbers: dict[int, list[int]] = {}
    for number, one in enumerate(inputs):
        numbers.setdefault(len(one), []).append(number)
    rows: dict[int, np.ndarray] = {}
    for length, alike in numbers.items():
        for batch in np.array_split(alike, min(len(alike), -(-len(alike) * max(1, length) // room))):
            rows |= zip(batch.tolist(), run([inputs[number] for number in batch]), strict=True)
    return np.array([rows[number] for number in range(len(inputs))])
