"""What to try next, in terms of the settings that a run has."""

from dataclasses import dataclass
from math import ceil, floor, log10


@dataclass(frozen=True)
class Lever:
    key: str
    value: float
    limit: float  # the furthest from zero that it may go, with the value's sign

    def times(self, factor: float) -> str | None:
        """The setting, rounded up to two digits. None if it can go no further."""
        wanted = abs(self.value) * factor
        unit = 10.0 ** (floor(log10(wanted)) - 1)
        size = min(ceil(wanted / unit - 1e-9) * unit, abs(self.limit))
        if size < 1.2 * abs(self.value):
            return None
        return f"{self.key}={size if self.value > 0 else -size:g}"


@dataclass(frozen=True)
class Profile:
    """What is known of an explainer, and of its series, apart from its maps."""

    title: str
    cost: int = 100  # in model passes a frame
    samples: Lever | None = None
    range: Lever | None = None  # the variation's
    steadier: str | None = None  # a setting that takes jumps of its own making away
    hides: bool = False  # it works by hiding parts of the input

    def more_samples(self, factor: float) -> str:
        if setting := self.samples and self.samples.times(factor):
            return f"Set {setting}."
        return f"Use about {ceil(factor)} times the samples."

    def wider(self, factor: float) -> str:
        if setting := self.range and self.range.times(factor):
            return f"Set {setting}."
        return "Try a stronger variation." if self.range else f"Try a variation about {ceil(factor)} times as strong."
