"""What a classifier makes of generated pictures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from scipy.special import expit

from semcont.core.errors import Note
from semcont.core.model import Model
from semcont.modalities.image.canvas import Fit

WARNINGS = ("weak_boundary", "destination_missed", "destination_at_start")  # codes of a series that may be of no use


@dataclass(frozen=True)
class Generated:
    frames: np.ndarray  # (N, H, W, C) in 0..1
    thetas: np.ndarray
    notes: list[Note]
    extras: dict[str, np.ndarray] = field(default_factory=dict)  # saved beside the frames


@dataclass(frozen=True)
class Judge:
    classifier: Model
    target: int  # the class that a series should end in
    fit: Fit

    @property
    def destination(self) -> str:
        """The target's label, or its index where the label could be taken for another class."""
        names = [name.casefold() for name in self.classifier.labels or ()]
        if not names:
            return str(self.target)
        is_clear = names.count(names[self.target]) == 1 and not names[self.target].isdecimal()
        return self.classifier.label(self.target) if is_clear else f"index:{self.target}"

    def scores(self, pictures: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Each picture's log-odds of the target, and its predicted class."""
        placed = (self.classifier.form.place(picture, self.fit) for picture in pictures)
        own, predicted = [], []
        while batch := list(islice(placed, 64)):
            log_odds = self.classifier.scores(np.stack(batch))
            own += log_odds[:, self.target].tolist()
            predicted += log_odds.argmax(axis=1).tolist()
        return np.array(own), np.array(predicted)

    def remarks(self, frames: np.ndarray) -> Iterator[Note]:
        """Generators fail at times, and such a series should not be scored as if it changed class."""
        log_odds, (first, last) = self.scores(frames[[0, -1]])
        label = self.classifier.label
        start, end = expit(log_odds)
        yield Note(
            f"The model's confidence in {label(self.target)} goes from {start:.1%} to {end:.1%}.", "confidence_range"
        )
        if last != self.target:
            yield Note(
                f"Warning: the series does not end in {label(self.target)}; the model sees {label(last)} in its "
                "last frame. Look at the frames, then try a larger end or another seed.",
                "destination_missed",
            )
        if first == self.target:
            yield Note(
                f"Warning: the model sees {label(first)} in the first frame already. Start from another picture.",
                "destination_at_start",
            )
