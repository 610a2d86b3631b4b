"""A variation that makes one edit after another, and keeps them all."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from semcont.core.errors import InputError, Note, count
from semcont.core.series import Series, reported
from semcont.core.variation import BaseVariation
from semcont.modalities.text.sentence import EMPTY, Place, frames_of
from semcont.modalities.text.words import TextReference, joined


class Edit(NamedTuple):
    number: int  # of the reference's word
    word: str  # that takes its place
    space: str | None = None  # if given, the word is inserted before it instead, with this after it


class Editing(BaseVariation):
    is_smooth = False
    nothing: ClassVar[str] = "This variation finds nothing to change in the text."
    end: float = Field(8, ge=1, le=500, title="Edits", description="How many edits the last sentence has.")
    seed: int = Field(0, ge=0, le=2**32, title="Seed of the edits", description="Which edits, in which order.")

    def edits(self, reference: TextReference, rng: np.random.Generator) -> Iterator[Edit]:
        raise NotImplementedError

    def planned(self, reference: TextReference) -> list[Edit]:
        return self._within_limit(reference, self._wanted(reference))

    def _wanted(self, reference: TextReference) -> list[Edit]:
        return list(islice(self.edits(reference, np.random.default_rng(self.seed)), int(self.end)))

    def _within_limit(self, reference: TextReference, edits: list[Edit]) -> list[Edit]:
        """The edits that fit the model's limit of tokens. A later one would push the last words out."""
        for made in range(len(edits)):
            if not reference.limit.fits(joined(_edited(reference, edits, made + 1))):
                return edits[:made]
        return edits

    def series(self, reference: TextReference, steps: int) -> Series:
        if not (wanted := self._wanted(reference)):
            raise InputError(self.nothing, "nothing_to_edit")
        edits = self._within_limit(reference, wanted)
        notes = [reported("The text was", note) for note in reference.notes]
        if len(edits) < len(wanted):
            words = (
                f"Edit {len(edits) + 1} would make the text longer than the {reference.limit.longest:,} tokens that "
                f"the model reads{', so the series ends before it' if edits else ''}. "
                "Set text.truncate=true to let edits push the last words out."
            )
            if not edits:
                raise InputError(words, "text_too_long", "text.truncate")
            notes.append(Note(words, "edits_overflow", "text.truncate"))
        if len(edits) < steps:
            notes.append(
                Note(f"There are {count(len(edits), 'edit')} for {steps} steps, so some sentences repeat.", "few_edits")
            )
        thetas = len(edits) * (np.arange(steps + 1) / steps)
        frames = frames_of([list(_edited(reference, edits, int(theta + 1e-9))) for theta in thetas])
        return Series(frames, thetas, self.axis, notes=tuple(notes), by_edits=True)


def _edited(reference: TextReference, edits: list[Edit], made: int) -> Iterator[Place]:
    """A word that is yet to be inserted has its empty place already."""
    words = {edit.number: edit.word for edit in edits[:made] if edit.space is None}
    inserted: dict[int, list[Place]] = {}
    for turn, edit in enumerate(edits):
        if edit.space is not None:
            inserted.setdefault(edit.number, []).append(("", edit.word, edit.space, "", 0) if turn < made else EMPTY)
    for number, (before, word, after, into, share) in enumerate(reference.places):
        yield from inserted.get(number, [])
        yield before, words.get(number, word), after, into, share
