"""What a seed decides about a drawn face, before anything is painted."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from semcont.modalities.image.drawn.pen import mix, rgb

T = TypeVar("T")

_SKINS = ("#fde0cf", "#f6cdae", "#e9b68e", "#d49a6a", "#b87a4e", "#965c39", "#70422a")
_DARK_HAIR = ("#1d181b", "#2a1e1b", "#3d281e", "#553524")
_LIGHT_HAIR = ("#7a4a2a", "#9a4524", "#c2622c", "#b98a4c", "#dcb56c")
_GREY_HAIR = ("#8e8c90", "#bdbabb", "#e2dfdc")
_DYED_HAIR = ("#7c3f8c", "#c9587f", "#2f6f8f")
CLOTHS = ("#c8483f", "#e08a3c", "#e5b840", "#4d8f62", "#2c8587", "#386cab", "#293a5f", "#7d5aa6", "#d8758f", "#3a3b42")
_SHORT_CUTS = ("short", "short", "quiff", "quiff", "buzz", "curls", "bald", "beanie")
_LONG_CUTS = ("long", "long", "waves", "waves", "bob", "bob", "bun", "ponytail", "afro", "braids", "scarf")


def dice(seed: int, part: str) -> np.random.Generator:
    """Each part of a face has its own randomness, so that none depends on what was drawn before it."""
    return np.random.default_rng([seed, zlib.crc32(part.encode())])


def pick(rng: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


@dataclass(frozen=True)
class Looks:
    """Lengths are in half-widths of a usual head, from the point between its eyes."""

    seed: int
    centre: complex  # of the head, from the picture's, in shares of the shorter side
    unit: complex  # the head's size as a share of that side, turned by its tilt
    turn: float  # how far the features lie to the side
    light: float  # from the left (-1) to the right (1)
    width: float
    jaw: float
    chin: float
    eye_gap: float  # from the middle to each eye
    skin: np.ndarray
    hair: np.ndarray
    cut: str
    beard: str | None
    old: bool
    made_up: bool

    @classmethod
    def of(cls, seed: int) -> "Looks":
        rng = dice(seed, "looks")
        tone = rng.uniform(0, len(_SKINS) - 1)
        old, short = rng.random() < 0.15, rng.random() < 0.47
        natural = _DARK_HAIR + (_LIGHT_HAIR if tone < 3 else ())
        width = rng.uniform(0.88, 1.0)

        def hair_colours() -> tuple[str, ...]:
            if old:
                return _GREY_HAIR
            return _DYED_HAIR if rng.random() < 0.05 else natural

        return cls(
            seed=seed,
            centre=complex(rng.uniform(-0.045, 0.045), rng.uniform(-0.06, 0.01)),
            unit=rng.uniform(0.25, 0.295) * np.exp(1j * np.radians(rng.triangular(-13, 0, 13))),
            turn=rng.uniform(-0.13, 0.13),
            light=rng.uniform(-1, 1),
            width=width,
            jaw=rng.uniform(0.7, 0.84) if short else rng.uniform(0.65, 0.76),
            chin=rng.uniform(1.17, 1.32) if short else rng.uniform(1.13, 1.26),
            eye_gap=width * rng.uniform(0.415, 0.455),
            skin=mix(_SKINS[int(tone)], _SKINS[int(tone) + 1], tone % 1) + rng.uniform(-0.01, 0.01, 3),
            hair=rgb(pick(rng, hair_colours())),
            cut=pick(rng, _SHORT_CUTS if short else _LONG_CUTS),
            beard=pick(rng, (None, None, None, "stubble", "full", "full", "moustache")) if short else None,
            old=old,
            made_up=rng.random() < (0.08 if short else 0.75),
        )

    @property
    def shade(self) -> np.ndarray:
        """Skin in shadow is redder, not only darker."""
        return self.skin * (0.74, 0.58, 0.55)
