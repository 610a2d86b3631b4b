"""From a series' verdict to its gravest fault, with the frames and maps that show it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from semcont.core.trace import Trace
from semcont.engine.bisecting import points_of
from semcont.engine.calls import MapRequest
from semcont.engine.checks import Checks
from semcont.questions.choose.record import Fault, Panel
from semcont.verdict.distances import is_flat
from semcont.verdict.label import CLEAR_OF_NOISE, FAVOURABLE, LOOSE
from semcont.verdict.trust import correlation
from semcont.verdict.verdict import Verdict

Maps = Callable[[MapRequest], list[np.ndarray]]


def panel(trace: Trace, caption: str, frame: np.ndarray, values: np.ndarray) -> Panel:
    low = float(values.min())
    high = low if is_flat(values) else float(values.max())
    return Panel(caption=caption, low=low, high=high, **trace.drawing(frame, values).packed(low, high))


def tests_of(verdict: Verdict) -> dict[str, bool | None]:
    continuous = None if verdict.label == "cannot tell" else verdict.label in FAVOURABLE
    return {"continuous": continuous} | {name: test["passed"] for name, test in verdict.tests.items()}


def gravest(name: str, verdict: Verdict, trace: Trace, checks: Checks, maps: Maps) -> dict[str, Any]:
    """Fields of a `TrialResult`."""
    number = trace.checked_frame
    frame, own = trace.frames[number], trace.maps[name][number]
    classes, seed = checks.targets(number), trace.request.seed
    shown = panel(trace, trace.label(classes[0]), frame, own)

    def found(fault: Fault | None, words: str, gravity: float, *panels: Panel) -> dict[str, Any]:
        return {"fault": fault, "words": words, "gravity": gravity, "panels": list(panels)}

    if verdict.trusted:
        return found(None, "", 0, shown)
    failed = {test: result for test, result in verdict.tests.items() if result["passed"] is False}
    # Noise makes the other tests fail too, and more samples cure them all.
    if test := failed.get("repeatable"):
        again = panel(trace, "another seed", frame, maps(MapRequest(frame, classes[:1], seed + 1))[0])
        return found("repeatable", test["words"], -(test["value"] or 0), shown, again)
    if verdict.label == "not continuous" and verdict.jumps and verdict.jumps[0]["size"] >= (verdict.fall_back or 0):
        jump = verdict.jumps[0]
        sides = _at(name, trace, jump["thetas"])
        return found("jump", _jump_words(trace, jump["thetas"]), jump["size"], *sides)
    if test := failed.get("faithful"):
        return found("faithful", test["words"], -(test["value"] or 0), shown)
    if test := failed.get("about_class"):
        rivals = dict(zip(classes[1:], maps(MapRequest(frame, classes, seed))[1:], strict=True))
        twin = max(rivals, key=lambda other: correlation(own, rivals[other]))
        other = panel(trace, trace.label(twin), frame, rivals[twin])
        return found("about_class", test["words"], test["value"] or 0, shown, other)
    if verdict.label == "not continuous":
        along = _at(name, trace, trace.thetas[np.linspace(0, len(trace.thetas) - 1, 4).round().astype(int)].tolist())
        return found("fall_back", "its map wanders off and comes back", verdict.fall_back or LOOSE, *along)
    if verdict.label == "cannot tell":
        is_noisy = verdict.over_noise is not None and verdict.over_noise < CLEAR_OF_NOISE
        return found("noise" if is_noisy else "untold", _clause(verdict.sentence), 0, shown)
    return found("untold", _clause(verdict.reason), 0, shown)


def _clause(sentences: str) -> str:
    first = sentences.split(". ")[0].rstrip(".")
    return first[0].lower() + first[1:]


def _at(name: str, trace: Trace, thetas: list[float]) -> list[Panel]:
    points = [one for one in points_of(trace, trace.maps[name], trace.findings[name]) if one.theta in thetas]
    return [panel(trace, f"\u03b8 = {one.theta:.4g}", np.asarray(one.frame), one.map) for one in points]


def _jump_words(trace: Trace, thetas: list[float]) -> str:
    variation, step = str(trace.request.variation), abs(thetas[1] - thetas[0])
    if trace.by_edits:
        return "its map jumps at a step that hardly moves the model"
    if (kind := trace.modality.variations.get(variation)) and kind.moves:
        return f"its map jumps when a {trace.modality.noun} is {kind.moves.format(step)}"
    return f"its map jumps within {step / abs(trace.thetas[-1]):.1%} of the {variation}"
