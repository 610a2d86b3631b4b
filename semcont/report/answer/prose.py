"""What a report says besides the answer: how it was found, and how to follow it."""

import shlex
from typing import Any

from semcont.engine.catalogue import catalogue, file_keys, known_explainers
from semcont.models.hubs.names import is_hub
from semcont.questions.choose.record import Answer
from semcont.questions.choose.words import listed
from semcont.report import style
from semcont.report.summary import short_name, with_weights
from semcont.verdict.terms import OF_CLASSES


def _example(answer: Answer) -> tuple[str, str]:
    """An input and a variation, for sample code."""
    modality = catalogue(answer.kind).modality
    return modality.example, modality.augmentations[0][0].name


def model_name(answer: Answer) -> str:
    model = answer.request.model
    return model if isinstance(model, str) and is_hub(model) else short_name(model)


def headline(answer: Answer) -> str:
    return f"Which explainer for {model_name(answer)}{with_weights(answer.request.settings)}?"


def firmness(answer: Answer) -> str:
    return f"More time {'is unlikely to' if answer.firm else 'may'} change the choice."


def varied(answer: Answer) -> str:
    if not answer.series:
        return ""
    asked, known = answer.request, catalogue(answer.kind).variations
    is_chosen = not any(
        f"{name}.end" in asked.settings or (name in known and (known[name].changes_class or not known[name].is_smooth))
        for name in {case.variation for case in answer.series}
    )
    strength = ", each mild enough to keep the model's class" if is_chosen and answer.terms is OF_CLASSES else ""
    return f"The {answer.noun}s were varied by {answer.variations}{strength}."


def reasons(answer: Answer, only_settled: bool = False) -> list[tuple[str, str, str]]:
    """For all but the winner: a colour, titles and a reason. Those that cannot run for one cause share a line."""
    lines, declined = [], dict[str, list[str]]()
    for name, one in answer.explainers.items():
        if (cause := one.reason.removeprefix(f"unknown. {one.title} ")).startswith("cannot run"):
            declined.setdefault(cause, []).append(one.title)
        elif name != answer.use and (one.is_settled or not only_settled):
            lines.append((style.colour(name), one.title, one.reason))
    return lines + [(style.NEUTRAL, listed(titles), cause) for cause, titles in declined.items()]


def notes(answer: Answer) -> list[str]:
    return [*(f"{name} was left out: {why}" for name, why in answer.left_out.items()), *answer.notes]


def _settings(answer: Answer) -> dict[str, Any]:
    """Those that bear on one map by the winner, with files by their names alone."""
    kind = known_explainers().get(answer.use or "")
    groups = ("model", "labels", answer.kind, kind.prefix() if kind else "")
    kept = {key: value for key, value in answer.settings.items() if key.split(".")[0] in groups and value is not None}
    return {key: short_name(value) if key in file_keys() else value for key, value in kept.items()}


def command(answer: Answer) -> str | None:
    """None if the model or the winner lives only in a Python program."""
    asked = answer.request
    if answer.use not in known_explainers() or not isinstance(asked.model, str):
        return None
    new, variation = _example(answer)
    words = ["semcont", "run", "--model", model_name(answer), f"--{answer.kind}", new, "--variation", variation]
    words += ["--steps", "6", "--explainers", str(answer.use), "--out", "explained"]
    words += ["--labels", short_name(asked.labels)] if isinstance(asked.labels, str) else []
    words += [] if asked.target is None else ["--target", f"index:{asked.target}"]
    for key, value in _settings(answer).items():
        words += ["--set", f"{key}={','.join(map(str, value)) if isinstance(value, list) else value}"]
    return shlex.join(words)


def python(answer: Answer) -> str:
    asked = answer.request
    model = repr(model_name(answer)) if isinstance(asked.model, str) else "model"
    explainer = repr(answer.use) if answer.use in known_explainers() else answer.use
    new, variation = _example(answer)
    target = "" if asked.target is None else f" target={asked.target},"
    return (
        "import semcont\n\n"
        f"job = semcont.Experiment(\n    model={model}, {answer.kind}={new!r}, "
        f"variation={variation!r}, steps=1,{target}\n"
        f"    explainers=[{explainer}], settings={_settings(answer)!r},\n)\n"
        f"heatmap = semcont.run(job).maps[{answer.use!r}][0]"
    )
