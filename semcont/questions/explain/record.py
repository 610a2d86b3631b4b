"""What explanations.json holds. It may be damaged or edited, so every value is checked on reading."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, PrivateAttr

from semcont.core.errors import InputError, count
from semcont.core.request import RequestForMany
from semcont.engine.catalogue import catalogue
from semcont.engine.signature import Signature
from semcont.engine.trial import Outcome
from semcont.questions.choose.record import Panel, Part
from semcont.store.record import Arguments, Setting
from semcont.store.trial_files import PATH
from semcont.store.trials import read_trial
from semcont.tasks.known import task_of
from semcont.verdict.notebook import DrawsItself
from semcont.verdict.terms import Terms

FORMAT_VERSION = 1


class Home:
    """The folder of a gallery's files. Without a path it is a temporary one, which lasts while any of them is held."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="semcont-")) if path is None else path.absolute()
        if path is None:
            weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Home) and other.path == self.path

    def __deepcopy__(self, memo: Any) -> "Home":
        return self


class Guess(Part):
    output: int
    label: str
    score: float  # as it is shown: a probability, or a value


class Explanation(Part):
    """One input's map, and its check."""

    name: str
    target: int
    against: int | None
    label: str  # of what the map explains
    score: float  # the target's, as it is shown
    leading: list[Guess] = Field(min_length=1)  # the likeliest classes, or the first values
    truth: Guess | None = None  # the class that its folder is named after, without a score
    explainer: str
    failed: list[str]  # the other explainers whose maps did not hold on it
    fidelity: float | None
    merit: float | None
    trusted: bool | None
    reason: str
    span: tuple[float, float]  # the values at the ends of its colours
    is_signed: bool  # zero means no effect, and values lie on both sides of it
    seen: tuple[int, int, int, int] | None  # left, top, right, bottom, if the model gets only that part
    words: list[str]  # of a sentence: one for each value of the map
    columns: list[str] = Field(default_factory=list)  # of a row: one for each value of the map
    content: str  # a digest of the input, to find it again under any name
    trial: str = Field(pattern="^[0-9a-f]{32}$")
    map_file: str = Field(pattern=PATH)
    overlay_file: str = Field(pattern=PATH)
    _home: Home = PrivateAttr()

    @property
    def map(self) -> np.ndarray:
        """Read from its file each time, so that thousands take no memory."""
        try:
            return np.load(self._home.path / self.map_file, allow_pickle=False)
        except (OSError, ValueError, EOFError):
            raise self._gone() from None

    @property
    def overlay(self) -> Path:
        if not (path := self._home.path / self.overlay_file).is_file():
            raise self._gone()
        return path

    @property
    def outcome(self) -> Outcome:
        if not (found := read_trial(self._home.path, self.trial)):
            raise self._gone()
        return found

    @property
    def panel(self) -> Panel:
        """The input and its map, small."""
        return Panel.model_validate(self.outcome["panel"])

    @property
    def is_mistake(self) -> bool:
        return self.truth is not None and self.truth.output != self.leading[0].output

    def _gone(self) -> InputError:
        words = f"A file of '{self.name}' is missing from '{self._home.path.name}', or damaged. Explain it again."
        return InputError(words, "damaged_gallery")

    def __repr__(self) -> str:
        return f"<Explanation of {self.name}: {self.label}. {self.reason}>"


class Average(Part):
    """Of the maps for one label that did not fail."""

    label: str
    maps: int
    panel: Panel
    finding: str


class Method(Part):
    title: str
    settings: dict[str, Setting]


class Options(Arguments):
    shape = RequestForMany


class About(Part):
    """All but the explanations."""

    format_version: int = FORMAT_VERSION
    options: Options
    explainers: dict[str, Method] = Field(min_length=1)  # in the order in which they were tried
    is_checked: bool
    is_judged: bool  # an answer of `choose` was given, and the model is still that one
    has_classes: bool
    outputs: int | None = None  # how many the model has, unless each input has its own, as a transcript has words
    labels: list[str] | None = None  # their names
    pending: int  # inputs that it was stopped before
    left_out: dict[str, str]
    notes: list[str]
    averages: list[Average]
    signature: Signature
    versions: dict[str, str]


class Record(About):
    explanations: list[Explanation]


class Gallery(list[Explanation], DrawsItself):
    """An explanation for each input that could be read."""

    def __init__(self, explanations: Iterable[Explanation], about: About, home: Home) -> None:
        super().__init__(explanations)
        self.about, self.home = about, home
        for one in self:
            one._home = home

    @property
    def left_out(self) -> dict[str, str]:
        return self.about.left_out

    @property
    def averages(self) -> list[Average]:
        return self.about.averages

    @property
    def terms(self) -> Terms:
        return task_of(self.about.options.settings).terms

    @property
    def noun(self) -> str:
        return catalogue(self.about.options.modality).modality.noun

    def __repr__(self) -> str:
        return f"<Gallery of {count(len(self), self.noun)}>"
