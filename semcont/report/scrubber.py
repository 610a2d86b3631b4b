"""The data that assets/scrubber.js plays in the browser, so that moving through frames needs no server."""

import base64
from collections.abc import Iterable
from typing import Any, cast

import numpy as np
from PIL import Image

from semcont.core.drawing import Picture
from semcont.core.paths import ASSETS
from semcont.core.picking import spread
from semcont.core.trace import Trace
from semcont.report import drawings, style
from semcont.report.compressing import compressed
from semcont.report.direction import undirected
from semcont.report.pictures import ColourScale, as_bytes
from semcont.report.view import View
from semcont.report.witnesses import marked, witnesses
from semcont.verdict.continuity import Continuity
from semcont.verdict.distances import is_flat, normalise

_MOST_VALUES = 8_000_000  # beyond this, pictures are sent smaller
_MOST_SOUND = 4_000_000  # bytes


def script() -> str:
    return (ASSETS / "scrubber.js").read_text(encoding="utf-8")


def _bytes(values: np.ndarray) -> str:
    return base64.b64encode(as_bytes(values).tobytes()).decode()


def _marks(trace: Trace, scores: Continuity) -> list[dict[str, Any]]:
    return [
        {
            "frame": frame,
            "colour": style.colour(name),
            "says": f"{style.title(name)} jumps at \u03b8 = {jump['thetas'][1]:.4g}",
        }
        for name, jump, frame in marked(trace, scores)
    ]


def _ends(name: str, maps: np.ndarray, shared: bool) -> tuple[list[ColourScale], dict[str, Any]]:
    """Each frame's scale, and what labels an explainer's column."""
    whole = ColourScale.of(name, maps)
    scales = [whole.for_map(one, shared) for one in maps]
    return scales, {
        "title": style.title(name),
        "colour": style.colour(name),
        "signed": whole.signed,
        "flat": [is_flat(one) for one in maps],
        "ends": [scale.ends() for scale in scales],
    }


def _sentences(trace: Trace, view: View) -> dict[str, Any]:
    explainers = []
    for name, maps in trace.maps.items():
        scales, labels = _ends(name, maps, view.shared)
        seen = zip(map(trace.drawing, trace.frames, maps), scales, strict=True)
        cells = [drawings.html(one, f"{style.title(name)}, this frame", scale, view.opacity) for one, scale in seen]
        explainers.append(labels | {"sentences": cells})
    return {
        "explainers": explainers,
        "sentences": [drawings.html(trace.drawing(one), "Input, this frame") for one in trace.frames],
    }


def _pictures(trace: Trace, view: View) -> dict[str, Any]:
    first = cast(Picture, trace.first_drawing)
    height, width, channels = first.pixels.shape
    values = len(trace.frames) * height * width * (channels + 2 * len(trace.maps))
    factor = min(1, 256 / max(height, width), (_MOST_VALUES / values) ** 0.5)
    size = max(1, round(height * factor)), max(1, round(width * factor))

    def small(pictures: Iterable[np.ndarray]) -> list[str]:
        images = (Image.fromarray(as_bytes(one[..., 0] if one.shape[2:] == (1,) else one)) for one in pictures)
        return [compressed(image.resize(size[::-1], Image.Resampling.BOX), 85) for image in images]

    def drawn(maps: Any) -> Any:
        return (trace.drawing(frame, one).values for frame, one in zip(trace.frames, maps, strict=True))

    explainers, how = [], view.scoring(trace).normalisation
    for name, maps in trace.maps.items():
        (scales, labels), reference = _ends(name, maps, view.shared), normalise(maps[0], how)
        reach = max(float(np.abs(normalise(one, how) - reference).max()) for one in maps) or 1  # or no map differs
        differences = (0.5 + one / (2 * reach) for one in drawn(normalise(one, how) - reference for one in maps))
        explainers.append(
            labels | {"maps": small(map(ColourScale.shares, scales, drawn(maps))), "differences": small(differences)}
        )

    def pixels(seen: Picture) -> np.ndarray:
        return seen.pixels if seen.outline is None else np.asarray(drawings.image(seen)) / 255

    frames = (pixels(cast(Picture, trace.drawing_of(number))) for number in range(len(trace.frames)))
    return {
        "height": size[0],
        "width": size[1],
        "frames": small(frames),
        "across": first.across,
        "up": first.up,
        "explainers": explainers,
    }


def _sounds(trace: Trace) -> list[list[str | None]] | None:
    """For the input and then each explainer, a file for each frame. A long series has them for some frames only."""
    if not trace.modality.audible:
        return None
    count, first = len(trace.frames), trace.modality.playback(trace.frames[0], None)
    most = max(2, _MOST_SOUND // len(first) // 2)

    def files(maps: Any, most: int) -> list[str | None]:
        made = {n: trace.modality.playback(trace.frames[n], maps[n]) for n in spread(count, most)}
        return [
            f"data:audio/mpeg;base64,{base64.b64encode(made[n]).decode()}" if n in made else None for n in range(count)
        ]

    return [
        files([None] * count, most),
        *(files(maps, max(2, most // len(trace.maps))) for maps in trace.maps.values()),
    ]


def payload(trace: Trace, scores: Continuity, view: View) -> dict[str, Any]:
    predicted = trace.predicted
    columns = _sentences(trace, view) if trace.first_drawing.is_wide else _pictures(view.shown(trace), view)
    target, outputs = (
        undirected(trace.label(trace.target)),
        [trace.terms.text(one) for one in trace.outputs],
    )
    says = (
        [f"sees {trace.label(i)}" for i in predicted] if trace.task.has_classes else [f"gives {one}" for one in outputs]
    )
    ramp = np.linspace(0, 1, 256)
    return columns | {
        "sounds": _sounds(trace),
        "onSounds": trace.modality.on_playback,
        "jumps": _marks(trace, scores),
        "witnesses": witnesses(trace, scores),
        "thetas": trace.thetas.tolist(),
        "outputs": outputs,
        "target": target,
        "meaning": f"The model's {trace.terms.output} in {target}"
        if trace.task.has_classes
        else "What the model gives",
        "says": list(map(undirected, says)),
        "flips": (np.flatnonzero(np.diff(predicted)) + 1).tolist(),
        "opacity": view.opacity,
        "sequential": _bytes(ColourScale(0, 1, False).colours(ramp)),
        "diverging": _bytes(ColourScale(0, 1, True).colours(ramp)),
    }
