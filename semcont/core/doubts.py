"""What a model leaves unstated, such as its scaling, and the question that the user gets in place of a guess."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from semcont.core.errors import InputError

if TYPE_CHECKING:  # the command line imports this before NumPy
    from semcont.core.drawing import Drawing

KEYS = ("model.scale", "model.rate", "model.returns", "model.inputs", "model.row", "model.windows")


class Doubt(NamedTuple):
    key: str  # of the setting that ends it
    question: str
    values: Mapping[Any, str]  # the usual ones, each with its title, the commonest first
    model: Callable[[Any], Any]  # the Model under a value
    advice: str = ""
    other: str = ""  # how to type a value that is not listed, where she may well need one
    changes_classes: bool = True  # so that a wrong value shows in the model's accuracy
    extremes: Sequence[Any] = ()  # further values that must change nothing, for her not to be asked
    surely_matters: bool = False  # though the usual values may give the same scores


class Option(NamedTuple):
    value: Any
    title: str
    answers: list[str]  # what the model then makes of each input that is shown
    accuracy: str = ""  # where her folders tell the true classes


class Prompt(NamedTuple):
    key: str
    words: str
    options: list[Option]
    advice: str
    other: str


class Shown(NamedTuple):
    """One of the user's inputs, as a prompt shows it."""

    name: str
    drawing: "Drawing"


class Unstated(InputError):
    """Raised in place of a guess. The dashboard and the terminal ask its first prompt, and its message has all."""

    def __init__(self, questions: Sequence[Prompt], shown: Sequence[Shown], digest: str) -> None:
        self.questions, self.shown, self.digest = questions, shown, digest
        keys = [question.key for question in questions]
        super().__init__("\n\n".join(map(self._in_full, questions)), "unstated", *keys)

    def __reduce__(self) -> tuple[Any, ...]:
        return Unstated, (self.questions, self.shown, self.digest)

    def lines(self, question: Prompt, numbered: bool = False) -> list[str]:
        """Each option's setting, and below it what the model then makes of her inputs."""
        lines = [question.words]
        for number, option in enumerate(question.options, 1):
            about = "; ".join(filter(None, [option.title, option.accuracy]))
            lines.append(f"  {f'{number}. ' if numbered else ''}{question.key}={option.value} ({about})")
            lines += [f"      {one.name}: {answer}" for one, answer in zip(self.shown, option.answers, strict=True)]
        return [*lines, *filter(None, [question.advice])]

    def _in_full(self, question: Prompt) -> str:
        value = question.other or question.options[0].value
        setting = f"{question.key}={value}"
        flag = f'"{setting}"' if " " in setting or ";" in setting else setting
        how = f'Add the right one, in this form: --set {flag}, or in Python settings={{"{question.key}": "{value}"}}.'
        return "\n".join([*self.lines(question), how])
