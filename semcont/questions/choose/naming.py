"""What an answer says of its inputs: paths from its own folder, and of scans only their codes."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from semcont.core.paths import without_folders
from semcont.engine import privacy
from semcont.engine.catalogue import catalogue
from semcont.engine.input_files import is_file
from semcont.questions.choose.question import SCAN, Question
from semcont.questions.choose.record import Answer, Part
from semcont.store.inputs import Change, files_in, with_file_settings, with_files_in

P = TypeVar("P", bound=Part)
_NUMBERED = re.compile(SCAN.format(r"\d+"))


def discreet(answer: Answer, question: Question) -> Answer:
    """With no folder in a message, and no name of a scan anywhere."""
    if question.of_scans:
        answer = _with_codes(answer, question)
    answer = with_paths(answer, lambda value, name: privacy.withheld(value) if "." in name or name == "like" else value)
    files = [value for values in files_in(answer.request.model_dump()).values() for value in values]

    def shortened(part: P, field: str) -> P:
        return part.model_copy(update={field: without_folders(getattr(part, field), files)})

    # An explainer's failure quotes its error.
    witnesses = {name: shortened(trial, "words") for name, trial in answer.exhibits.witnesses.items()}
    marked = {
        name: [shortened(one, "error") if one.error else one for one in each]
        for name, each in answer.exhibits.marked.items()
    }
    parts = {
        "explainers": {name: shortened(finding, "reason") for name, finding in answer.explainers.items()},
        "exhibits": answer.exhibits.model_copy(update={"witnesses": witnesses, "marked": marked}),
        "notes": [without_folders(note, files) for note in answer.notes],
        "left_out": {
            name: without_folders(why, [question.inputs.get(name), *files]) for name, why in answer.left_out.items()
        },
    }
    return answer.model_copy(update=parts)


def _with_codes(answer: Answer, question: Question) -> Answer:
    def code(source: Any) -> Any:
        return privacy.code(source) if is_file(source) else source

    def called(numbered: re.Match[str]) -> str:
        source = question.inputs.get(numbered[0])
        return privacy.code(str(source)) if is_file(source) else numbered[0]

    record = answer.model_dump() | {"exhibits": answer.exhibits.model_dump()}
    record["request"][question.modality.plural] = privacy.SEVERAL
    record["pictures"] = {name: code(source) for name, source in answer.pictures.items()}
    for name, why in answer.left_out.items():
        if is_file(source := question.inputs[name]):
            record["left_out"][name] = privacy.nameless_error(why, source)
    return Answer.model_validate(_in_texts(record, lambda text: _NUMBERED.sub(called, text)))


def _in_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {change(name): _in_texts(one, change) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_in_texts(one, change) for one in value)
    return change(value) if isinstance(value, str) else value


def with_paths(answer: Answer, change: Change) -> Answer:
    """With each value that may name a file changed."""
    asked = answer.request
    parts = {
        "request": asked.model_copy(update=with_files_in(asked.model_dump(exclude_unset=True), change)),
        "settings": with_file_settings(answer.settings, change),
    }
    if catalogue(answer.kind).modality.inputs_are_files:
        parts["pictures"] = {name: change(source, "pictures") for name, source in answer.pictures.items()}
    return answer.model_copy(update=parts)
