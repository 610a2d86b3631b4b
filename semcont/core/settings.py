"""A parameter is declared once, on a `Settings` class. `--set`, forms, run.json and cache keys follow."""

import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.fields import FieldInfo

from semcont.core.errors import InputError, either


class IsFile:
    """Marks a setting that names a file: saved as an absolute path, and uploaded in the dashboard."""


class ShownFirst:
    """Marks a variation's setting that the dashboard shows at once, and does not fold away."""


class OfTheInput:
    """Marks a variation's setting that the dashboard starts afresh for another input, such as a place in it."""


class SecondInput(NamedTuple):
    """Marks an `IsFile` setting that names another input, so that the dashboard offers the bundled ones too."""

    usual: str | None = None


class IsHubModel:
    """Marks a setting that names a model to download, which a shared server may not allow."""


class OneOf(NamedTuple):
    """Marks a setting whose choices are known only once plug-ins are loaded."""

    choices: Callable[[], Iterable[str]]


def choices_of(info: FieldInfo) -> tuple[Any, ...]:
    """Empty unless the setting takes one of a few values."""
    marks = [one for one in info.metadata if isinstance(one, OneOf)]
    if marks:
        return tuple(marks[0].choices())
    return get_args(info.annotation) if get_origin(info.annotation) is Literal else ()


def _split(value: Any) -> Any:
    if isinstance(value, Real):
        return [value]
    return [part for part in re.split(r"[,;\s]+", value.strip("[]() ")) if part] if isinstance(value, str) else value


Numbers = Annotated[tuple[float, ...] | None, BeforeValidator(_split)]


def _not_zero(value: float) -> float:
    if value == 0:
        raise ValueError("nothing would change; choose another end")
    return value


Signed = Annotated[float, AfterValidator(_not_zero)]


class Settings(BaseModel):
    """A group of parameters whose keys are `<name>.<field>`. A default of None means automatic."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    name: ClassVar[str]

    @classmethod
    def prefix(cls) -> str:
        return cls.name

    @classmethod
    def parse(cls, settings: Mapping[str, Any]) -> Self:
        """Pick this group's keys out of `settings`, and check them."""
        prefix = cls.prefix() + "."
        own = {key.removeprefix(prefix): value for key, value in settings.items() if key.startswith(prefix)}
        for field, value in own.items():
            if field not in cls.model_fields:
                known = ", ".join(prefix + name for name in cls.model_fields) or "`semcont list`"
                raise InputError(f"There is no setting '{prefix}{field}'. Choose from: {known}.", "unknown_setting")
            choices = choices_of(cls.model_fields[field])
            if isinstance(value, str) and value.lower() in choices:
                own[field] = value.lower()
            elif choices and value not in choices:
                words = f"{prefix}{field} cannot be {value!r}: it should be {either(map(repr, choices))}."
                raise InputError(words, "bad_setting", prefix + field)
        try:
            return cls(**own)
        except ValidationError as error:
            first = error.errors()[0]
            field = str(first["loc"][0])
            rule = first["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InputError(
                f"{prefix}{field} cannot be {own[field]!r}: {rule}.", "bad_setting", prefix + field
            ) from None

    def flat(self) -> dict[str, Any]:
        return {f"{self.prefix()}.{field}": value for field, value in self.model_dump(mode="json").items()}
