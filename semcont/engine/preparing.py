"""The start of a run: its frames, its class, the explainers that fit, and the record of all that."""

import logging
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib import metadata

import numpy as np

from semcont.core.digests import digest
from semcont.core.errors import Declined, InputError, Note, brief
from semcont.core.explainer import Explainer
from semcont.core.features import Cut
from semcont.core.locating import Locating
from semcont.core.model import Model
from semcont.core.paths import without_folders
from semcont.core.request import Request, written
from semcont.core.series import Series
from semcont.core.task import Target
from semcont.core.trace import Trace
from semcont.engine import privacy
from semcont.engine.catalogue import known_explainers
from semcont.engine.following import along, places_along
from semcont.engine.planning import Plan
from semcont.engine.requests import named_files
from semcont.engine.target import choose_target
from semcont.explainers.function import named_maps
from semcont.tasks.known import task_of
from semcont.verdict import probes
from semcont.verdict.subject import is_present

log = logging.getLogger(__name__)
_NUDGE = 1e-3  # of theta. Far above float32's rounding, and far below a step
_NOWHERE = Note(
    "The setting target.at has no effect: it is for detectors and segmenters.", "unused_setting", "target.at"
)


@dataclass(frozen=True)
class Prepared:
    trace: Trace  # with no maps yet but those that came with the series
    series: Series
    model: Model  # as it is for this series
    explainers: list[Explainer]  # those that can serve the model, every automatic choice made


def prepare(plan: Plan, model: Model) -> Prepared:
    plan.check_room(model.form)
    series = plan.source.series(model.form)
    plan.check_room(model.form, len(series.frames))
    if file := privacy.private_maps(plan.request):
        series = privacy.with_nameless_maps(series, file)
    model, series = along(model, series, plan.pointing.at)
    log_odds = model.scores(series.frames)
    if model.may_vote and _is_a_staircase(model, series, log_odds):
        series = replace(series, render=None, by_edits=True)
    target = choose_target(plan.request.target, model, series, log_odds)
    if plan.pointing.at and isinstance(model.task, Locating) and target != model.task.first:
        words = (
            f"The point target.at lies on {model.label(model.task.first)}, and not on the target. Give one of the two."
        )
        raise InputError(words, "target_ambiguous", "target.at")

    if series.subject is not None and model.task.terms.are_log_odds and plan.scoring.window is None:
        series = _while_the_class_lasts(series, log_odds, target, model.label(target))

    explainers, failures = resolved(plan, model)
    given, renamed = named_maps(series.maps, explainers, known_explainers())
    if not (explainers or given):
        words = f"The series brings no maps. Give series.maps, or explainers: {', '.join(known_explainers())}."
        raise InputError(words, "no_maps", "series.maps")
    request = privacy.with_codes(_written_out(plan, model, series, explainers, target))
    files = list(named_files(plan.request))
    notes = [
        *model.notes,
        *(map(privacy.nameless, series.notes) if any(map(privacy.is_code, named_files(request))) else series.notes),
        *renamed,
        *(_cautions(plan, model, series, log_odds, target) if model.task.has_classes else []),
        *_on_precision(model, series, log_odds, target),
        *plan.notes,
        *([_NOWHERE] if plan.pointing.at and not model.tied else []),
        *(Note(one.caution, "explainer_caution") for one in explainers.values() if one.caution),
    ]
    trace = Trace(
        modality=plan.modality,
        task=task_of(request.settings),
        frames=series.frames,
        thetas=series.thetas,
        log_odds=log_odds,
        maps=given,
        target=target,
        labels=model.labels,
        failures=dict(failures),
        warnings=[without_folders(note, files) for note in notes],
        request=request,
        axis=series.axis,
        changes_class=series.changes_class,
        device=model.runtime.device,
        versions=library_versions(),
        fingerprints={"model": model.digest, "frames": digest(series.frames)},
        probes=_probes(plan, model, series, log_odds, target) if series.by_edits else None,
        by_edits=series.by_edits,
        subject=series.subject,
        **places_along(model, series.frames, target),
    )
    return Prepared(trace, series, model, [one for name, one in explainers.items() if name not in failures])


def _is_a_staircase(model: Model, series: Series, log_odds: np.ndarray) -> bool:
    """A forest's answer stands still between its steps. Bisection would take each of those for the explainer's jump."""
    if series.render is None:
        return False
    nearby = np.array([series.render(theta * (1 - _NUDGE)) for theta in series.thetas[1:]])
    return (model.scores(nearby) == log_odds[1:]).all(axis=1).mean() > 0.5


def _while_the_class_lasts(series: Series, log_odds: np.ndarray, target: int, label: str) -> Series:
    """Once the model has let go of the subject, a map for it has nothing to show, and is not blamed for that."""
    is_there = is_present(log_odds[:, target]) | (log_odds.argmax(axis=1) == target)
    if is_there[-1]:
        return series
    last = abs(float(series.thetas[max(1, np.flatnonzero(is_there)[-1])]))
    words = f"The model no longer sees {label} past theta {last:.4g}, so steadiness is judged only that far."
    note = Note(f"{words} scoring.window changes this.", "class_gone", "scoring.window")
    return replace(series, window=min(last, series.window or last), notes=(*series.notes, note))


def _probes(plan: Plan, model: Model, series: Series, log_odds: np.ndarray, target: int) -> np.ndarray:
    """The explained class's scores on fixed perturbations of each frame, as verdict/probes.py describes."""
    shown = model.put(probes.shown(plan.modality.map_shape(series.frames[0])).astype(np.float32))
    found: dict[bytes, np.ndarray] = {}  # sentences may repeat

    def of(frame: np.ndarray, own: int) -> np.ndarray:
        if (name := frame.tobytes()) not in found:
            parts = plan.modality.features(model, frame, Cut("points", "mean"))
            found[name] = model.at(frame).stream(lambda rows: parts.showing(shown[rows]), len(shown), [Target(own)])[
                :, 0
            ]
        return found[name]

    follows = plan.explaining.target == "predicted"
    explained = model.task.predicted(log_odds, target).tolist() if follows else [target] * len(log_odds)
    return np.array(list(map(of, series.frames, explained)))


def resolved(plan: Plan, model: Model) -> tuple[dict[str, Explainer], dict[str, Note]]:
    """Each explainer by name, and why any of them cannot serve this model."""
    explainers, failures = dict(plan.explainers), {}
    for name, explainer in plan.explainers.items():
        try:
            if not explainer.fits(plan.modality):
                raise Declined(f"it does not explain {plan.modality.noun}s")
            if reason := explainer.missing():
                raise Declined(reason)
            explainers[name] = explainer.resolved(model)
        except InputError:
            raise
        except Exception as error:
            failures[name] = failure(explainer, error)
    return explainers, failures


def failure(explainer: Explainer, error: Exception) -> Note:
    if isinstance(error, Declined):
        return Note(f"{explainer.title} cannot run: {without_folders(str(error))}.", "explainer_declined")
    log.debug("%s failed", explainer.title, exc_info=error)
    code = "out_of_memory" if isinstance(error, MemoryError) else "explainer_failed"
    return Note(f"{explainer.title} failed: {without_folders(brief(error))}.", code)


def _cautions(plan: Plan, model: Model, series: Series, log_odds: np.ndarray, target: int) -> Iterator[Note]:
    predicted = log_odds.argmax(axis=1)
    first, last = model.label(predicted[0]), model.label(predicted[-1])
    if series.changes_class and predicted[0] == predicted[-1]:
        yield Note(f"The series should change class, but the model sees {first} at both ends.", "class_unchanged")
    elif series.changes_class and predicted[-1] != target and plan.request.target is None:
        yield Note(
            f"The series should end as {model.label(target)}, but the model sees {last} there.",
            "other_destination",
        )
    elif not series.changes_class and (flips := np.flatnonzero(predicted != predicted[0])).size:
        yield Note(
            f"The model's prediction changes from {first} to {model.label(predicted[flips[0]])} "
            f"at theta {series.thetas[flips[0]]:.4g}, so an explanation has reason to change there too.",
            "prediction_flips",
        )


def _on_precision(model: Model, series: Series, log_odds: np.ndarray, target: int) -> Iterator[Note]:
    if (precision := model.precision) != "float32":
        frames = series.frames[:1] if model.tied else series.frames  # a place holds for one frame
        rough = model.stream(lambda rows: model.put_frames(frames[rows]), len(frames), [Target(target)], True)
        error = np.abs(rough - log_odds[: len(frames), [target]]).max()
        rounded, score = "Random samples" if model.settings.compile else "Altered inputs", model.task.terms.axis.lower()
        yield Note(
            f"{rounded} run in {precision}. On these frames it moves the {score} by up to {error:.2g}.",
            "reduced_precision",
        )


def _written_out(plan: Plan, model: Model, series: Series, explainers: dict[str, Explainer], target: int) -> Request:
    """The request with every default and automatic choice in it, so that it repeats in a later release."""
    groups = (
        model.settings,
        *([plan.model.reading] if isinstance(plan.request.labels, str) else []),
        *plan.source.groups,
        plan.explaining,
        *([plan.pointing] if plan.pointing.at else []),
        plan.evidence,
        *explainers.values(),
        plan.scoring.model_copy(update={"window": plan.scoring.window or series.window}),
    )
    sources = ("model", "input", "series", "labels", "like")
    settings = {key: value for group in groups for key, value in group.flat().items()}
    return replace(
        plan.request,
        **{name: written(getattr(plan.request, name)) for name in sources},
        explainers=[name if name in known_explainers() else {"in_memory": name} for name in explainers],
        target=target,
        settings=settings,
    )


@cache
def library_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in ("semcont", "numpy", "scipy", "scikit-image", "pillow", "onnxruntime", "torch", "timm"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
