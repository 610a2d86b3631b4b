"""Reading run.json. It may be damaged or edited, so every value is checked before it is used."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter, ValidationError, model_validator

from semcont.core.errors import InputError, Note, brief
from semcont.core.files import MB, read_file
from semcont.core.request import Request
from semcont.engine.catalogue import catalogue
from semcont.engine.requests import input_fields, request_of
from semcont.engine.settings import Explaining, Scoring
from semcont.store.inputs import R, found_from, given_again, refuse_changes, with_files
from semcont.store.migrations import stored_request, with_modality, with_order
from semcont.verdict.recommendation import Recommendation
from semcont.verdict.verdict import Verdict

FORMAT_VERSION = 1
InMemory = Annotated[dict[Literal["in_memory"], str], Field(min_length=1)]
CANCELLED = Note("The run was cancelled. Running it again picks up where it stopped.", "cancelled")
Setting = bool | int | float | str | list[Any] | None


class Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


Inputs = str | InMemory | list[str | InMemory] | dict[str, str | InMemory] | None


class Arguments(Strict, extra="allow"):
    """Those of a request. Someone who edits them may leave some out, or write them as flags."""

    shape: ClassVar[type[Request]] = Request
    __pydantic_extra__: dict[str, Inputs]  # the input, under its modality's name for it
    model: str | InMemory
    modality: str
    series: list[str] | str | InMemory | None = None
    labels: list[str] | str | InMemory | None = None
    like: Inputs = None
    variation: str | None = None
    steps: int | None = None
    explainers: list[str | InMemory] | str = []
    target: int | str | None = None
    seed: int = 0
    preset: str | None = None
    settings: dict[str, Setting]

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, stored: Any) -> Any:
        return with_modality(stored, cls.shape) if isinstance(stored, dict) else stored

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        name = input_fields(self.shape)[catalogue(self.modality).modality.name]
        if others := [key for key, value in (self.model_extra or {}).items() if key != name and value is not None]:
            raise ValueError(f"{others[0]} is no argument of it")
        if self.shape is Request and isinstance(self.input, list):
            raise ValueError(f"its {name} is a list")
        return self

    @property
    def input(self) -> Inputs:
        return (self.model_extra or {}).get(input_fields(self.shape)[self.modality])

    def request(self) -> Request:
        """As it was saved."""
        return request_of(Request, **self.model_dump(exclude_unset=True))


class WrittenOut(Arguments):
    """The arguments as a run records them, which scoring and drawing rely on."""

    explainers: list[str | InMemory]
    target: int

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not (self.model and (self.series or (self.input and self.variation))):
            raise ValueError("it lacks the model, the image or the series")
        if variation := catalogue(self.modality).variations.get(self.variation or ""):
            variation.parse(self.settings)
        needed = Scoring.parse(self.settings).flat() | Explaining.parse(self.settings).flat()
        if missing := [key for key in needed if key not in self.settings]:
            raise ValueError(f"it lacks {missing[0]}")
        self.settings |= needed
        return self


class Repeatable(Strict):
    """As much of run.json as a repeat needs."""

    experiment: Arguments
    fingerprints: dict[str, str] = {}


# A strict model takes no dict for a dataclass.
SavedVerdict = Annotated[Verdict, PlainValidator(TypeAdapter(Verdict).validate_python)]
SavedAnswer = Annotated[Recommendation, PlainValidator(TypeAdapter(Recommendation).validate_python)]


class RunRecord(Strict):
    """As much of run.json as opening the run needs."""

    experiment: WrittenOut
    labels: list[str] | None
    axis: str
    changes_class: bool
    failures: dict[str, str]
    warnings: list[str]
    device: str
    versions: dict[str, str]
    fingerprints: dict[str, str]
    verdicts: dict[str, SavedVerdict]
    controls: dict[str, SavedVerdict] = {}
    # The first release wrote none of these.
    answer: SavedAnswer | None = None
    trace_digest: str | None = None
    codes: dict[str, list[str]] = {}
    rule: int = 1  # a run that names none was judged by the first
    unseen: str | None = None

    def note(self, words: str) -> Note:
        if words == CANCELLED:  # the one note of the first release that a program must know
            return CANCELLED
        return Note(words, *self.codes.get(words, ()))


Shape = TypeVar("Shape", bound=BaseModel)


def parse(path: Path, shape: type[Shape], what: str, newest: int, limit: int) -> Shape:
    """A JSON file of ours with a `format_version`."""
    data = read_file(path, what, limit)
    try:
        record = json.loads(data)
        version = record.get("format_version") if isinstance(record, dict) else None
        if type(version) is not int:
            raise ValueError("it has no format_version")
        if version <= newest:
            return shape.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        problem = brief(ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}"))
    except (ValueError, RecursionError) as error:
        problem = brief(error)
    else:
        raise InputError(
            f"'{path.name}' was saved by a newer semcont (format {version}). Upgrade to open it.", "newer_format"
        )
    raise InputError(
        f"'{path.name}' is damaged or is not a {what} ({problem}). Correct it, or give one that semcont wrote.",
        "damaged_record",
    )


def record_path(path: str | os.PathLike, name: str = "run.json") -> Path:
    """Saved work is named by its folder or by its record."""
    path = Path(path).expanduser()
    return path / name if os.path.isdir(path) else path


def read_record(path: str | os.PathLike, shape: type[Shape]) -> Shape:
    return parse(record_path(path), shape, "saved run", FORMAT_VERSION, 64 * MB)


def to_repeat(path: str | os.PathLike, given: Mapping[str, Any] | None = None) -> Request:
    """The request of a saved run. `given` are its scans, and any file that has gone, by field or setting."""
    refuse_changes(given or {}, "run")
    return with_order(
        repeated(Request, read_record(path, Repeatable).experiment, record_path(path), given or {}, "run")
    )


def repeated(shape: type[R], arguments: Arguments, record: Path, given: Mapping[str, Any], what: str) -> R:
    """The request that repeats the `arguments` of a record, with its files found."""
    stored = arguments.model_dump(exclude_unset=True)
    if names := [name for name, value in stored.items() if '{"in_memory":' in json.dumps(value)]:
        name = "explainer" if names[0] == "explainers" else names[0]
        words = f"The {name} of this {what} was a Python object, which {what}.json cannot hold. Repeat it from Python."
        raise InputError(words, "not_repeatable")
    return given_again(with_files(stored_request(shape, stored), found_from(record.parent)), given, what)
