"""Two models: choosing an explainer if there is none, explaining with each model, and comparing the galleries."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

from semcont.core.doubts import Unstated
from semcont.core.errors import InputError
from semcont.core.model import Model
from semcont.engine.preparing import resolved
from semcont.engine.requests import arguments_of, request_of
from semcont.engine.target import asked_class
from semcont.questions.choose import question as choosing
from semcont.questions.choose.record import Answer
from semcont.questions.compare import saved
from semcont.questions.compare.classes import Matching, Outputs
from semcont.questions.compare.comparing import check_tasks, comparison
from semcont.questions.compare.record import Comparison
from semcont.questions.compare.request import AFTER, BEFORE, SIDES, CompareRequest
from semcont.questions.explain import saved as galleries
from semcont.questions.explain.question import Question, question
from semcont.questions.explain.record import Gallery
from semcont.questions.explain.request import ExplainRequest, request_from
from semcont.questions.explain.running import check_apart, first_plan

R = TypeVar("R", bound=ExplainRequest)
ANSWER = "answer"  # the folder of the choice
_WHICH = {BEFORE: "The first model", AFTER: "The second model"}


class Face(Protocol):
    """Does the long work, in its own way of showing progress and of saving."""

    def choose(self, asked: choosing.Question, folder: Path) -> Answer: ...

    def explain(self, asked: Question, folder: Path) -> Gallery: ...


def compare_models(request: CompareRequest, folder: Path, face: Face, device: str = "auto") -> Comparison:
    """Both models are loaded first, so that what is wrong with the second shows before any long work."""
    notes: list[str] = []
    first = request_from(request.answer, request.check, **request.shared, **request.own[BEFORE])
    second = _for_the_second(first, request)
    _check_folder(folder, question(first), question(second))
    with _about(BEFORE):
        old = _loaded(first, device)
    with _about(AFTER):
        second, new = _loaded_like_the_first(second, request.answer, device, notes)
    check_tasks(old.task.terms.subject, new.task.terms.subject)
    second = replace(second, target=_same_target(first.target, old, new))
    quickest = None if first.explainers else _quickest(first, old)
    del old

    its_own = request.of_the_second_alone
    if quickest:
        with _about(BEFORE):
            answer = face.choose(_choice(first, request.seconds), folder / ANSWER)
        name = answer.use or answer.leader or quickest
        first, second = _using(name, first, answer), _using(name, second, answer).adjusted(its_own)
        notes += [] if answer.use else [_no_winner(answer, name)]
    with _about(AFTER):
        second, lacking = fitted(second, new, its_own)
    notes += [
        f"The second model has no layer '{layer}', so its usual one is used. To name another, set {AFTER}:{key}. "
        "To have the maps compared, name the explainer, with no answer and no layer."
        for key, layer in lacking.items()
    ]
    del new

    found = []
    for side, one in zip(SIDES, (first, second), strict=True):
        with _about(side):
            found.append(face.explain(question(one), folder / side))
    return comparison(found[0], found[1], notes)


@contextmanager
def _about(side: str) -> Iterator[None]:
    """An error says which model it is about, and a question is answered for that one alone."""
    try:
        yield
    except Unstated as unstated:
        alone = f"A setting that begins with {side}: is for this model alone."
        questions = [
            one._replace(
                key=f"{side}:{one.key}", words=f"{_WHICH[side]}: {one.words}", advice=f"{one.advice} {alone}".strip()
            )
            for one in unstated.questions
        ]
        raise Unstated(questions, unstated.shown, unstated.digest) from None
    except InputError as error:
        keys = error.note.settings
        how = f" For this model alone, write {side}:{keys[0]}." if keys else ""
        raise InputError(f"{_WHICH[side]}: {error}{how}", error.note.code, *keys) from None


def _for_the_second(first: ExplainRequest, request: CompareRequest) -> ExplainRequest:
    """An answer's way of reading inputs and its winner's settings carry over. Its way of feeding its model does not."""
    own = request.own[AFTER]
    inherited = {
        key: value
        for key, value in first.settings.items()
        if key == "model.returns" or not key.startswith(("model.", "labels."))
        if key not in request.own[BEFORE]["settings"]
    }
    return replace(
        first, model=own["model"], labels=own.get("labels"), settings=inherited | own["settings"], judged=None
    )


def _check_folder(folder: Path, *asked: Question) -> None:
    check_apart(asked[0], folder)
    files = [file for one in asked for file in one.files()]
    for output in (saved.output(folder), *(galleries.output(folder / side) for side in SIDES)):
        output.check(files)


def _loaded(request: ExplainRequest, device: str) -> Model:
    return replace(first_plan(question(request)), compiles=False).load_model(device)


def _loaded_like_the_first(
    request: ExplainRequest, answer: Answer | None, device: str, notes: list[str]
) -> tuple[ExplainRequest, Model]:
    """What the new model leaves unstated, an answer may know of the old one."""
    while True:
        try:
            return request, _loaded(request, device)
        except Unstated as unstated:
            key = unstated.questions[0].key
            if not answer or key in request.settings or (value := answer.request.settings.get(key)) in (None, "auto"):
                raise
            request = request.adjusted({key: value})
            notes.append(
                f"The second model does not state {key}, so it gets the first one's, {value}. "
                f"To give another, set {AFTER}:{key}."
            )


def _same_target(wanted: int | str | None, old: Model, new: Model) -> int | str | None:
    """The second model's output for the one that is explained with the first."""
    subject = old.task.terms.subject
    matching = Matching(Outputs.of(old), Outputs.of(new), subject)
    if matching.by_words or (wanted is None and (old.task.has_classes or not matching.is_possible)):
        return wanted
    with _about(BEFORE):
        output = 0 if wanted is None else asked_class(wanted, old)
    if (place := matching.place(output)) is None:
        why = "Name another target." if matching.is_possible else matching.note
        raise InputError(f"The second model has no {subject} '{old.label(output)}'. {why}", "no_such_class")
    return wanted if wanted is None and not place else place


def _choice(first: ExplainRequest, seconds: float | None) -> choosing.Question:
    arguments = {name: value for name, value in arguments_of(first).items() if name not in ("against", "judged")}
    settings = {key: value for key, value in first.settings.items() if key != "evidence.deletion"}
    more = {"explainers": None, "settings": settings, "seconds": seconds}
    return choosing.question(request_of(choosing.ChoiceRequest, **arguments | more))


def _quickest(request: ExplainRequest, model: Model) -> str:
    """For when no explainer wins, or even leads."""
    with _about(BEFORE):
        explainers, declined = resolved(first_plan(question(request)), model)
    if usable := [name for name in explainers if name not in declined]:
        return usable[0]
    raise InputError(" ".join([*declined.values(), "Name another explainer."]), "no_explainer")


def _using(name: str, request: ExplainRequest, answer: Answer) -> ExplainRequest:
    best = {key: value for key, value in answer.explainers[name].settings.items() if value is not None}
    own = {key: value for key, value in request.settings.items() if not key.startswith("choose.")}
    return replace(request, explainers=(name,), settings=own | best)


def _no_winner(answer: Answer, used: str) -> str:
    why = "the most promising" if answer.leader else "the quickest"
    return f"The choice for the first model found no winner. {answer.explainers[used].title} is used, as {why}."


def fitted(request: R, model: Model, its_own: Container[str] = ()) -> tuple[R, dict[str, str]]:
    """A layer of the first model that the second lacks gives way to the second's usual one. With those, by setting."""
    lacking = {}
    while True:
        try:
            explainers, declined = resolved(first_plan(question(request)), model)
        except InputError as error:
            if error.note.code != "no_such_layer" or (key := error.note.settings[0]) in its_own:
                raise
            settings = dict(request.settings)
            lacking[key] = settings.pop(key)
            request = replace(request, settings=settings)
        else:
            if (first := next(iter(explainers))) in declined:
                raise InputError(f"{declined[first]} Name an explainer that serves both models.", "no_explainer")
            return request, lacking
