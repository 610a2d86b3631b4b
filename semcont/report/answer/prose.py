"""What a report says besides the answer: how it was found, and how to follow it."""

from semcont.engine.catalogue import catalogue, known_explainers
from semcont.models.hubs.names import is_hub
from semcont.questions.choose.record import Answer
from semcont.questions.choose.words import listed
from semcont.report import style
from semcont.report.summary import short_name, with_weights
from semcont.verdict.terms import OF_CLASSES


def model_name(answer: Answer) -> str:
    model = answer.request.model
    return model if isinstance(model, str) and is_hub(model) else short_name(model)


def headline(answer: Answer) -> str:
    return f"Which explainer for {model_name(answer)}{with_weights(answer.request.settings)}?"


def firmness(answer: Answer) -> str:
    return f"More time {'is unlikely to' if answer.firm else 'may'} change the choice."


def varied(answer: Answer) -> str:
    """How the inputs were, and what the winner's map then did."""
    return " ".join([variations(answer), *answer.on_subject])


def variations(answer: Answer) -> str:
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


def command(answer: Answer) -> str | None:
    """None if the model or the winner lives only in a Python program."""
    if answer.use not in known_explainers() or not isinstance(answer.request.model, str):
        return None
    modality = catalogue(answer.kind).modality
    return f"semcont explain answer.json --{modality.plural} {modality.example} --out maps"


def python(answer: Answer) -> str:
    modality = catalogue(answer.kind).modality
    again = [] if isinstance(answer.request.model, str) else ["model=model"]
    again += [] if answer.use in known_explainers() else [f"explainers=[{answer.use}]"]
    arguments = ", ".join([repr("answer.json"), f"{modality.plural}={modality.example!r}", *again])
    return f"import semcont\n\nfor one in semcont.explain({arguments}):\n    print(one.label, one.map, one.reason)"
