"""What is said of a gallery. Each sentence is read from its record."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from semcont.core.errors import count
from semcont.engine.catalogue import catalogue
from semcont.models.hubs.names import is_hub
from semcont.questions.choose.words import listed
from semcont.questions.explain.record import Explanation, Gallery
from semcont.report.summary import short_name, with_weights
from semcont.verdict.merit import PROBES

CHECKS = {True: "holds", False: "failed", None: "cannot be checked"}


def model_name(gallery: Gallery) -> str:
    return named(gallery.about.options.model, gallery.about.options.settings)


def named(model: Any, settings: Mapping[str, Any]) -> str:
    name = model if isinstance(model, str) and is_hub(model) else short_name(model)
    return f"{name}{with_weights(settings)}"


def title(gallery: Gallery, explainer: str | None = None) -> str:
    """Of the first explainer, unless another is named."""
    explainers = gallery.about.explainers
    name = explainer or next(iter(explainers))
    return explainers[name].title if name in explainers else name


def _inputs(gallery: Gallery) -> str:
    return count(len(gallery), gallery.noun)


def headline(gallery: Gallery) -> str:
    return f"{title(gallery)} on {_inputs(gallery)}, with {model_name(gallery)}"


def outcome(gallery: Gallery) -> str:
    checks, about = Counter(one.trusted for one in gallery), gallery.about
    sentences = [f"It was stopped, with {about.pending:,} still to do." if about.pending else ""]
    if about.is_checked:
        others = {False: "failed and {} marked", None: "cannot be checked"}
        found = [f"{checks[True]:,} of {count(len(gallery), 'map')} hold{'s' * (checks[True] == 1)}"]
        found += [
            f"{checks[how]:,} {words.format('is' if checks[how] == 1 else 'are')}"
            for how, words in others.items()
            if checks[how]
        ]
        sentences.append(f"{'; '.join(found)}.")
    else:
        sentences.append("The maps were not checked.")
    sentences += _stand_ins(gallery)
    if known := sum(one.truth is not None for one in gallery):
        wrong = sum(one.is_mistake for one in gallery)
        sentences.append(f"By the folders' names, the model is wrong on {wrong:,} of {known:,}.")
    return " ".join(filter(None, sentences))


def _stand_ins(gallery: Gallery) -> list[str]:
    first, *others = gallery.about.explainers
    used = Counter(one.explainer for one in gallery)
    return [
        f"{title(gallery, name)} stands in for {title(gallery, first)} on {used[name]:,}."
        for name in others
        if used[name]
    ]


def is_wide(one: Explanation) -> bool:
    return one.panel.is_wide


def prediction(gallery: Gallery, one: Explanation) -> str:
    """What its map explains; and what the model says, if that is something else."""
    text, top = gallery.terms.text, one.leading[0]
    said = f"{one.label}: {text(one.score)}"
    is_other = gallery.about.has_classes and top.output != one.target
    return f"{said} (the model says {top.label}: {text(top.score)})" if is_other else said


def colours(gallery: Gallery, some: Sequence[Explanation] = ()) -> str:
    """Of all its maps, or of `some`."""
    subject, signs = gallery.terms.subject, {one.is_signed for one in some or gallery}
    sentences = [
        f"Yellow marks what counts most for the {subject}, and purple least." if False in signs else "",
        f"Red speaks for the {subject}, and blue against it." if True in signs else "",
        "Each map has its own scale.",
        "A dark rim is what the model does not see." if any(one.seen for one in some or gallery) else "",
    ]
    return " ".join(filter(None, sentences))


def on_the_check(gallery: Gallery) -> str:
    return gallery.about.is_checked * (
        f"Fidelity, from -1 to 1, is how well a map foretells what hiding parts of its {gallery.noun} does. It is "
        "half of the check; the other is what hiding the map's strongest part does."
    )


def notes(gallery: Gallery) -> list[str]:
    return [*(f"{name} was left out: {why}" for name, why in gallery.left_out.items()), *gallery.about.notes]


def _with_settings(gallery: Gallery, name: str) -> str:
    method = gallery.about.explainers[name]
    ignored = catalogue(gallery.about.options.modality).modality.ignored_settings
    fields = {key.partition(".")[2]: value for key, value in method.settings.items() if value is not None}
    given = [f"{field} {value}" for field, value in fields.items() if field not in ignored]
    return f"{method.title} ({', '.join(given)})" if given else method.title


def methods(gallery: Gallery) -> str:
    about, terms, noun = gallery.about, gallery.terms, gallery.noun
    first, *others = about.explainers
    revision = about.options.settings.get("model.revision")
    version = f"commit {revision}" if revision else f"semcont's digest of the network: {about.signature.network}"
    labels = {one.label for one in gallery}
    subject = f"the predicted {terms.subject}" if about.has_classes else f"the {terms.subject}"
    if len(labels) == 1 and (about.options.target is not None or not about.has_classes):
        subject = f"\u201c{labels.pop()}\u201d"
    elif any(one.against is not None for one in gallery):
        subject = f"the likeliest other {terms.subject}, set against a fixed one"
    sentences = [
        f"We explained {_inputs(gallery)} with {_with_settings(gallery, first)}, on the model {model_name(gallery)} "
        f"({version}), in semcont {about.versions.get('semcont', '')} (seed {about.options.seed}).",
        f"Each map is for {subject}.",
        f"{count(len(about.left_out), 'further input')} could not be used." if about.left_out else "",
        f"Each was checked on its own {noun}, by its fidelity (the correlation of what it foretold with the effect on "
        f"the {terms.score} of {PROBES} pairs of opposite masks, which the explainer never saw) and by how far the "
        f"{terms.score} fell when its strongest part was hidden."
        if about.is_checked
        else "",
        f"Where a map failed, {listed(_with_settings(gallery, name) for name in others)} was tried." if others else "",
        outcome(gallery),
    ]
    return " ".join(filter(None, sentences))
