"""The words that differ between a classifier and a regression, whose outputs are quantities."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    subject: str  # what a map explains
    output: str  # what the model gives for it
    change: str  # of that output, from the reference's
    score: str  # what hiding parts of an input moves
    rival: str  # what else a map is made for, to see that it is about its subject
    axis: str  # of the deletion curves

    @property
    def drivers(self) -> dict[str, str]:
        """By their keys in saved files, which are the same for both kinds."""
        return {"theta": "the variation", "confidence": f"the {self.change}"}


OF_CLASSES = Terms("class", "confidence", "confidence change", "score", "another class", "Log-odds")
OF_VALUES = Terms("value", "value", "value change", "value", "what lowers the value", "Value")


def terms_for(of_values: bool) -> Terms:
    return OF_VALUES if of_values else OF_CLASSES


def value_text(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:z.4g}"
