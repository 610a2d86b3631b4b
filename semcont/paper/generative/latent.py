"""InterFaceGAN (Shen et al., 2020): walk through a generator's latent space, across a linear boundary."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from tqdm import tqdm

from semcont.core.errors import InputError, Note
from semcont.core.paths import MODELS
from semcont.core.series import check_length
from semcont.core.settings import IsFile, Settings
from semcont.modalities.image.canvas import Canvas
from semcont.paper.generative import boundary
from semcont.paper.generative.judge import Generated, Judge

BUNDLED_GENERATOR = MODELS / "generators" / "faces.onnx"
_MAX_SAMPLED_NUMBERS = 2**27


class LatentSettings(Settings):
    name = "latent"
    generator: Annotated[str | None, IsFile] = Field(
        None, description="An ONNX generator that takes a standard normal vector. The bundled one if unset."
    )
    scale: Literal["auto", "unit", "symmetric", "byte"] = Field(
        "auto", description="The generator's black and white: 0 and 1, -1 and 1, or 0 and 255."
    )
    boundary: Annotated[str | None, IsFile] = Field(
        None, description="An earlier series, or an .npy, whose boundary to cross. Fitted from the model if unset."
    )
    hold: Annotated[str | None, IsFile] = Field(
        None, description="The boundary of another attribute, which the walk then runs parallel to."
    )
    samples: int = Field(2000, ge=40, le=500_000, description="How many pictures the model scores to fit a boundary.")
    end: float = Field(4, gt=0, le=50, description="How far to walk, in standard deviations of the latent.")


def walk(settings: LatentSettings, judge_for: Callable[[tuple[int, int]], Judge], steps: int, seed: int) -> Generated:
    """`judge_for` is told the size of the generator's pictures."""
    from semcont.paper.generative.generator import Generator

    generator = Generator(Path(settings.generator or BUNDLED_GENERATOR).expanduser(), settings.scale)
    check_length(steps + 1, Canvas(generator.picture_size, 1))
    normal = boundary.load(Path(settings.boundary).expanduser(), generator.size) if settings.boundary else None
    held = boundary.load(Path(settings.hold).expanduser(), generator.size) if settings.hold else None
    judge, notes = judge_for(generator.picture_size), list(generator.notes)
    # Apart, so that a seed starts from the same picture whether the boundary is fitted or loaded.
    fitting, starting = np.random.default_rng(seed).spawn(2)

    if normal is None:
        if settings.samples > (most := _MAX_SAMPLED_NUMBERS // generator.size):
            raise InputError(
                f"latent.samples may be at most {most} for this generator. Use fewer.",
                "too_many_samples",
                "latent.samples",
            )
        latents = fitting.standard_normal((settings.samples, generator.size), np.float32)
        scores, _ = judge.scores(map(generator, tqdm(latents, desc="Scoring", unit="picture", disable=None)))
        normal, accuracy = boundary.fit(latents, scores)
        notes.append(
            Note(f"The boundary parts {accuracy:.1%} of the clearest held-out samples rightly.", "boundary_accuracy")
        )
        if accuracy < 0.8:
            words = "Warning: that is a weak boundary. Raise latent.samples, or choose another class."
            notes.append(Note(words, "weak_boundary", "latent.samples"))
    direction = normal if held is None else boundary.holding(normal, held)

    # As in InterFaceGAN, every walk is centred on the plane through the origin, wherever its sample fell.
    sample = starting.standard_normal(generator.size)
    start = sample - (sample @ normal) * normal - settings.end / 2 * direction
    thetas = settings.end * (np.arange(steps + 1) / steps)
    path = start + thetas[:, None] * direction
    return Generated(np.stack([generator(at) for at in path]), thetas, notes, {"boundary": normal, "latents": path})
