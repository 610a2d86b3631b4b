"""The trial of `explain`: one input's map and its check, as the files that she takes away."""

import io
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from semcont.core.cache import Cache
from semcont.core.digests import key
from semcont.core.drawing import Drawing, colour_span
from semcont.core.errors import InputError
from semcont.core.explainer import Explainer
from semcont.core.model import Model
from semcont.core.request import Request
from semcont.core.task import Target
from semcont.engine.calls import CachedCalls
from semcont.engine.catalogue import catalogue, known_explainers
from semcont.engine.following import outline_on
from semcont.engine.holding import Mapper
from semcont.engine.input_files import Snapshot
from semcont.engine.preparing import failure
from semcont.engine.target import target_on
from semcont.engine.trial import TrialSteps
from semcont.explainers.gradcam import GradCam
from semcont.questions.choose.record import Panel
from semcont.questions.choose.words import listed
from semcont.store.trial_files import OVERLAYS, RAW, File
from semcont.verdict.holding import Check


class Look(NamedTuple):
    """How a map is coloured and marked."""

    span: tuple[float, float]
    is_signed: bool
    trusted: bool | None
    is_checked: bool


Draw = Callable[[Drawing, Look], tuple[str, bytes]]  # gives a suffix and a file. The faces bring it


class _Found(NamedTuple):
    explainer: Explainer
    values: np.ndarray
    check: Check


@dataclass(frozen=True)
class MapTrial:
    """What a `Trial` evaluates."""

    name: str
    explainers: Sequence[Explainer]
    against: int | str | None
    is_checked: bool
    draw: Draw

    def __call__(self, request: Request, model: Model, cache: Cache | None) -> TrialSteps:
        modality, settings = catalogue(request.modality).modality, request.settings
        reference = modality.reference(request.input, model.form, settings)
        frame, model = reference.frame, model.about(reference.frame)
        if isinstance(first := self.explainers[0], GradCam):  # so that one pass gives the class and its map
            model = model.with_shared_passes(first.layer)
        # Unchecked, a map is made once, and storing it would take as long.
        calls = CachedCalls(model, modality, False, cache if self.is_checked else None)
        scores = calls.scores(frame)
        target = self._target(request.target, model, scores)
        (explainer, values, check), failed = yield from self._best(Mapper(calls, frame, scores, target, request.seed))

        is_signed = explainer.signed if explainer.name in known_explainers() else values.min() < 0 < values.max()
        # The colours span all that the model saw. Else heat on its padding would go, and the rest look hot instead.
        span = colour_span(modality.drawing(frame, values, frame, settings))
        unseen, outline = 0 if is_signed else min(0, values.min()), outline_on(model, frame, target.output)
        raw, drawing = modality.as_given(request.input, reference, values, unseen, settings, outline)
        panel, shown = Panel.of(drawing, "", span), model.task.terms.shown(scores)
        explanation = {
            "target": target.output,
            "against": target.against,
            "label": model.label(target),
            "score": float(shown[target.output]),
            "leading": [
                {"output": one, "label": model.label(one), "score": float(shown[one])}
                for one in model.task.leading(scores)
            ],
            "explainer": explainer.name,
            "failed": [one.name for one in failed],
            "fidelity": check.mark and check.mark.fidelity,
            "merit": check.mark.merit if check.mark and check.mark.fidelity is not None else None,
            "trusted": check.trusted,
            "reason": check.reason + _also_tried(failed, check),
            "span": list(span),
            "is_signed": bool(is_signed),
            "seen": drawing.seen and list(drawing.seen),
            "words": [word.word for word in panel.words],
            "columns": list(drawing.tracks),
            "content": _content(request),
        }
        overlay = self.draw(drawing, Look(span, bool(is_signed), check.trusted, self.is_checked))
        return {
            "explanation": explanation,
            "panel": panel.model_dump(mode="json"),
            "notes": [[note, note.code, *note.settings] for note in reference.notes],
            "contents": {RAW: File(self.name, ".npy", _as_npy(raw)), OVERLAYS: File(self.name, *overlay)},
        }

    def _target(self, wanted: int | str | None, model: Model, scores: np.ndarray) -> Target:
        """Set against the model's own class, it is the next likeliest that is explained."""
        own, against = (None if one is None else target_on(model, one, scores) for one in (wanted, self.against))
        if own is None:
            predicted = model.task.usual(scores)
            own = next((one for one in (predicted, *model.task.leading(scores)) if one != against), predicted)
        check_contrast(own, against, model)
        return Target(own, against=against)

    def _best(self, mapper: Mapper) -> Generator[float, None, tuple[_Found, list[Explainer]]]:
        """The first map that does not fail, else the first of all; and the other explainers whose maps failed."""
        found, problems = list[_Found](), []
        for explainer in self.explainers:
            yield 0.0
            try:
                found.append(_Found(explainer, *(mapper.checked if self.is_checked else mapper.unchecked)(explainer)))
            except InputError:
                raise
            except Exception as error:
                problems.append(failure(explainer, error))
            if found and found[-1].check.trusted is not False:
                break
        if not found:
            raise InputError(" ".join(problems), "no_maps")
        best = found[0] if found[-1].check.trusted is False else found[-1]
        return best, [one.explainer for one in found if one is not best]


def check_contrast(own: int | str | None, against: int | str | None, model: Model) -> None:
    if against is not None and (own == against or model.classes == 1):
        subject = model.task.terms.subject
        raise InputError(f"A {subject} cannot be set against itself. Name another, or none.", "same_class")


def _also_tried(failed: Sequence[Explainer], check: Check) -> str:
    if not failed:
        return ""
    return f" {listed(one.title for one in failed)} failed here{' too' if check.trusted is False else ''}."


def _content(request: Request) -> str:
    found = Snapshot.of(request).content
    return key(list(found.values()) if isinstance(found, dict) else found)[:32]


def _as_npy(values: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, values.astype(np.float32, copy=False))
    return file.getvalue()
