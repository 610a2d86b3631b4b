"""Each kind of saved work as a `Result`. A reader gets the other work too, and the explainer whose maps to show."""

from collections.abc import Callable
from typing import Any, NamedTuple

from semcont.core.trace import Trace
from semcont.questions.choose.record import Answer
from semcont.questions.compare.kinds import answers, galleries, runs, studies
from semcont.questions.compare.record import Kind
from semcont.questions.compare.result import Result
from semcont.questions.explain.record import Gallery
from semcont.questions.study.summary import StudyResults


class Reader(NamedTuple):
    kind: Kind
    read: Callable[[Any, Any, str | None], Result]
    rule: str  # how its items are paired
    noun: str | None = None  # for an item, unless it is an input
    caveat: str = ""  # what its record cannot tell


READERS: dict[type, Reader] = {
    Gallery: Reader("gallery", galleries.read, "Inputs are paired by their content, whatever their names."),
    Answer: Reader(
        "answer",
        answers.read,
        "Inputs are paired by their names, and a map's class is known by its label, or else by its number.",
        caveat="An answer keeps the maps and marks of only its first few inputs, so its merit has no paired interval. "
        "For one, compare the first answer with the new model, on your inputs.",
    ),
    StudyResults: Reader(
        "study",
        studies.read,
        "Series are paired by their input's name and their variation.",
        "series",
        "A study keeps too few maps to compare, and no digest of each input: a file that was replaced under its name "
        "is not noticed.",
    ),
    Trace: Reader(
        "run",
        runs.read,
        "Frames are paired by their content or, where the models take different sizes, by their place in the series.",
        "frame",
        "A run is about one input, so its merit has no paired interval. For one, compare the models on several inputs.",
    ),
}
