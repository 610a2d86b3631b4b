"""What the variations of a subject share."""

from dataclasses import replace

import numpy as np

from semcont.core.series import Series
from semcont.modalities.image.reference import PictureReference
from semcont.modalities.image.subject.finding import subject_notes, subject_of
from semcont.modalities.image.variation import Variation


class OfTheSubject(Variation):
    family = "The subject"
    reads = ("subject",)
    amount = "{:.0%}"

    def place(self, subject: np.ndarray, theta: float) -> np.ndarray:
        """Where the subject is at theta, from where it is on the reference."""
        return subject

    def remarks(self, reference: PictureReference) -> list[str]:
        return list(subject_notes(reference))

    def series(self, reference: PictureReference, steps: int) -> Series:
        series, subject = super().series(reference, steps), subject_of(reference) > 0.5
        places = [self.place(subject, theta) if theta else subject for theta in series.thetas]
        return replace(series, subject=np.stack(places))
