"""What study.json must hold. It may be damaged or edited, so every value is checked before it is used."""

from typing import Self, get_args

from pydantic import BaseModel, ConfigDict, model_validator

from semcont.questions.study.results import Entry
from semcont.questions.study.truth import CASES
from semcont.store.record import Arguments
from semcont.verdict.label import Label


class Options(Arguments):
    model: str
    explainers: list[str]  # type: ignore[assignment]


class StudyRecord(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    options: Options
    labels: list[str] | None
    positive: int | None
    notes: list[str]
    series: list[Entry]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if len({entry.name for entry in self.series}) < len(self.series):
            raise ValueError("two series have one name")
        self._check_class(self.positive)
        for entry in self.series:
            for index in (entry.target, entry.predicted, entry.truth):
                self._check_class(index)
            if entry.error and entry.target is not None:
                raise ValueError(f"{entry.name} has both a result and an error")
            if entry.case not in (None, *CASES) or not set(entry.verdicts.values()) <= set(get_args(Label)):
                raise ValueError(f"{entry.name} has an unknown case or verdict")
        return self

    def _check_class(self, index: int | None) -> None:
        if index is not None and (index < 0 or (self.labels and index >= len(self.labels))):
            raise ValueError(f"there is no class {index}")
