"""Text: a frame is a row of places for words, as sentence.py describes, and a map has a value for each."""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np

from semcont.core import folders
from semcont.core.drawing import Word, WordRow
from semcont.core.features import Cut, Features
from semcont.core.modality import Modality, Space, misfit
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.sources import ListSettings, Source, Variations, Varied
from semcont.core.variation import Augmentation
from semcont.modalities.text import reading
from semcont.modalities.text.controls import CONTROLS
from semcont.modalities.text.features import Words
from semcont.modalities.text.form import TextInputs
from semcont.modalities.text.model.loading import TextLoader
from semcont.modalities.text.sentence import TEXTS, frames_of, text_of
from semcont.modalities.text.settings import TextSettings
from semcont.modalities.text.variations import VARIATIONS
from semcont.modalities.text.words import TextReference, checked, joined, split


class UserText(str):
    """A sentence for someone's own explainer, which gives a value for each of its `words`."""

    words: list[str]


class Text(Modality):
    name, plural, noun, steps = "text", "texts", "sentence", 8
    loader, offers = TextLoader(), ("gradients",)
    variations, groups, controls = VARIATIONS, (ListSettings, TextSettings), CONTROLS
    has_few_places, inputs_are_files = True, False
    input_help, example = "a sentence, in quotes", "new.txt"
    inputs_help = "a file with a sentence on each line, or a CSV or Excel file of texts"
    input_form = TextInputs
    ignored_settings = ("fill", "segmentation", "segments", "cells", "size", "places")
    augmentations = ((Augmentation("typos", 6),), (Augmentation("filler", 6), Augmentation("synonyms", 6)))
    resolve, resolve_series = staticmethod(reading.sentence), staticmethod(reading.series)
    resolve_many, inputs_by_name = staticmethod(reading.texts), staticmethod(reading.by_name)
    carried_over, resolve_like = staticmethod(reading.carried_over), staticmethod(reading.one_or_more)

    def claims(self, series: Any) -> bool:
        parts = folders.paths_in(series)
        may_be_files = (
            not isinstance(one, str) or os.path.exists(one) or re.search(r"\.\w{2,5}$", one) for one in parts
        )
        return reading.is_file_of_texts(series) or (len(parts) > 1 and not all(may_be_files))

    def reference(self, given: Any, form: Any, settings: Mapping[str, Any]) -> TextReference:
        return checked(given, form, TextSettings.parse(settings).truncate)

    def hint(self, given: Any, settings: Mapping[str, Any]) -> str:
        return joined(checked(given, truncate=TextSettings.parse(settings).truncate).places)

    def called(self, name: str) -> str:
        return f"\u201c{reading.shortened(name)}\u201d"

    def source(self, request: Request, variations: Variations) -> Source:
        return Varied(self, request, variations) if request.series is None else reading.TextSeries(self, request)

    def is_visible(self, first: np.ndarray, last: np.ndarray) -> bool:
        return text_of(first) != text_of(last, blended=True)

    def map_shape(self, frame: np.ndarray) -> tuple[int, ...]:
        kinds = [(name, frame.dtype[name].kind) for name in frame.dtype.names or ()]
        if frame.ndim != 1 or kinds != [*((name, "U") for name in TEXTS), ("share", "f"), ("shown", "b")]:
            raise ValueError("its frames are no sentences")
        return frame.shape

    def features(self, model: Model, frame: np.ndarray, cut: Cut) -> Features:
        return Words(model, frame, cut)

    def probe_masks(self, model: Model, frame: np.ndarray, rng: np.random.Generator, count: int) -> np.ndarray:
        return np.where(frame["word"] == "", 0.5, rng.random((count, len(frame))) < 0.5).astype(np.float32)

    def space(self, model: Model, frame: np.ndarray, fill: str) -> Space:
        point, baseline, places = cast(Any, model.preprocessor).embedded(frame)

        def to_map(values: np.ndarray) -> np.ndarray:
            return np.bincount(places + 1, values.sum(axis=-1), len(frame) + 1)[1:]

        return Space(point, baseline, to_map, float(point.std()))

    def to_user(self, frame: np.ndarray) -> UserText:
        text = UserText(text_of(frame))
        text.words = [word for word in frame["word"].tolist() if word]
        return text

    def from_user(self, inputs: Any, frame: np.ndarray) -> np.ndarray:
        """A word that is being blended is still blended in her copies."""
        blends = {word: (into, share) for word, into, share in frame[["word", "into", "share"]].tolist() if into}

        def places(text: Any) -> list[Any]:
            left = dict(blends)
            return [(*place[:3], *left.pop(place[1], ("", 0))) for place in split(str(text))]

        return frames_of([places(text) for text in ([inputs] if isinstance(inputs, str) else inputs)])

    def as_map(self, result: np.ndarray, frame: np.ndarray) -> np.ndarray:
        places, values = np.flatnonzero(frame["word"] != ""), result.ravel()
        # She may have cut it at its spaces. Each such piece's value is shared among the words in it.
        inside = [sum(bool(place[1]) for place in split(piece)) for piece in text_of(frame).split()]
        if result.dtype.kind in "biuf" and len(values) == len(inside) != len(places):
            values = np.repeat(values / np.maximum(inside, 1), inside)
        if result.dtype.kind not in "biuf" or len(values) != len(places):
            raise misfit(result, f"a number for each of the {len(places)} words in frame.words")
        return np.bincount(places, values.astype(np.float64), len(frame))

    def drawing(
        self, frame: np.ndarray, values: np.ndarray | None, first: np.ndarray, settings: Mapping[str, Any]
    ) -> WordRow:
        words = []
        for (before, word, after, into, share, _), was in zip(frame.tolist(), first["word"].tolist(), strict=True):
            if share:
                words.append(Word(before, into if share == 1 else f"{word}\u2192{into}", after, "changed"))
            elif word:
                words.append(Word(before, word, after, "" if word == was else "changed" if was else "added"))
            elif was:
                words.append(Word("", was, " ", "removed"))
        return WordRow(words, None if values is None else values[(frame["word"] != "") | (first["word"] != "")])

    def as_given(
        self, given: Any, reference: Any, values: np.ndarray, unseen: float, settings: Mapping[str, Any], outline: Any
    ) -> tuple[np.ndarray, WordRow]:
        frame = reference.frame
        return values[frame["word"] != ""], self.drawing(frame, values, frame, settings)

    def axis_arrays(self, frames: np.ndarray) -> dict[str, np.ndarray]:
        words = frames["word"]
        return {
            "texts": np.array([text_of(frame, blended=frame["share"].max() > 0.5) for frame in frames]),
            "words": words[0][words[0] != ""],
            "columns": words[(words != "").argmax(axis=0), np.arange(words.shape[1])],
        }

    def to_arrays(self, frames: np.ndarray, maps: np.ndarray) -> dict[str, np.ndarray]:
        is_own = frames["word"][0] != ""
        return {"map_": maps[:, is_own], "inserted_": maps[:, ~is_own]}

    def from_arrays(self, frames: np.ndarray, read: Callable[[str], np.ndarray]) -> np.ndarray:
        is_own, maps = frames["word"][0] != "", np.empty(frames.shape)
        maps[:, is_own], maps[:, ~is_own] = read("map_"), read("inserted_")
        return maps


TEXT = Text()
